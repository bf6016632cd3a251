//! Groups entries into turns, and holds back those that are off the record or were forgotten.

use chrono::{DateTime, Utc};

use super::rules::{Topics, wording};
use crate::conversation::Entry;
use crate::event::Event;
use crate::hook::Context;
use crate::notes::{self, Forgotten};

/// Takes entries newest first. It gives each turn out one turn late, since "the next message is off the
/// record" is read after that message.
pub struct PrivacyFilter {
    forgotten: Forgotten,
    /// The entries of the turn whose start has not been reached yet.
    turn: Vec<Entry>,
    later_turn: Option<Vec<Entry>>,
    /// Whether the later turn said "don't save what I just said".
    is_taken_back: bool,
}

impl PrivacyFilter {
    pub fn new(event: &mut Event, cx: &Context) -> Self {
        let forgotten = Forgotten::load(cx.config().places()).unwrap_or_else(|problem| {
            event.warn(problem);
            Forgotten::default()
        });
        Self {
            forgotten,
            turn: Vec::new(),
            later_turn: None,
            is_taken_back: false,
        }
    }

    pub fn add(&mut self, mut entry: Entry, time: Option<DateTime<Utc>>) -> Option<Vec<Entry>> {
        let words = match &mut entry {
            Entry::Said { words, .. } => words,
            Entry::Replied { text, .. } if self.forgotten.covers(text, time) => return None,
            other => {
                // Only a call's actions are read, and its arguments may be a whole file.
                if let Entry::Called(call) = other {
                    call.params.take();
                }
                self.turn.push(entry);
                return None;
            }
        };
        let is_off_the_record = notes::is_off_the_record(words) && !withdraws_a_rule(words);
        let is_private =
            is_off_the_record || self.is_taken_back || self.forgotten.covers(words, time);
        self.is_taken_back = is_off_the_record && notes::takes_back_previous(words);
        if is_off_the_record && notes::announces_next(words) {
            self.later_turn = None;
        }
        self.turn.push(entry);
        let turn = std::mem::take(&mut self.turn);
        std::mem::replace(&mut self.later_turn, (!is_private).then_some(turn))
    }

    /// The turns that are left, newest first.
    pub fn finish(self) -> impl Iterator<Item = Vec<Entry>> {
        self.later_turn.into_iter().chain([self.turn])
    }
}

/// "Forget what I said about emojis" is about a rule, and asks for no privacy.
fn withdraws_a_rule(words: &str) -> bool {
    words.len() < 100 && wording::asks_to_forget(words) && !Topics::of(words).is_empty()
}
