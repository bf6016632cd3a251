//! What waits for a "yes" in one session, and what each answer does to it.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::hold::Hold;
use super::last_message::LastMessage;
use super::spelled_out::{asks_by_keyword, spells_out};
use crate::base::language::{Answer, Phrase};
use crate::base::text;
use crate::model::conversation::{Reply, Session, ToolCall};
use crate::model::event::{ConfirmedByKeyword, Event, Stage};
use crate::model::store::Stored;

#[derive(Default, Serialize, Deserialize)]
pub struct Waiting {
    /// Oldest first.
    pub holds: Vec<Hold>,
}

impl Stored for Waiting {
    const NAME: &str = "holds";
    const VERSION: u32 = 1;
    const KEPT_FOR: Option<Duration> = Some(Duration::from_secs(3600));

    fn forget(&mut self, is_forgotten: &dyn Fn(&str) -> bool) -> usize {
        self.holds
            .extract_if(.., |hold| {
                is_forgotten(hold.asked.content().unwrap_or(&hold.question))
            })
            .count()
    }
}

/// A person's message, while something waits.
pub struct PersonsTurn<'a> {
    pub event: &'a Event,
    pub session: &'a Session,
    pub words: &'a str,
    /// The agent's newest reply in the transcript.
    pub last_reply: Option<Reply>,
}

/// What a person's message did to one hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Settlement {
    Confirmed,
    Refused,
    /// Its time ran out, or a "yes" went to a newer hold.
    Lapsed,
    /// The "yes" was to another question of the agent's.
    Superseded,
    /// The message was neither yes nor no, so the hold stays.
    StillHeld,
}

impl Waiting {
    /// Applies a person's message, and gives the holds that it bears on. One "yes" confirms the newest alone.
    pub fn answer(&mut self, turn: &PersonsTurn) -> Vec<(Hold, Settlement)> {
        let answer = Answer::of(turn.words);
        let mut settled: Vec<(Hold, Settlement)> = Vec::new();
        let mut kept = Vec::new();
        while let Some(mut hold) = self.holds.pop() {
            // The same message passes `pre-process` and then the prompt.
            let is_seen_again = hold.passed_over_by == Some(text::digest(turn.words))
                && turn.event.stage() != Some(Stage::PreProcess);
            if !turn.may_answer(&hold) || is_seen_again {
                kept.push(hold);
                continue;
            }
            if hold.is_confirmed {
                if answer.is_yes() && !hold.is_message() && !hold.is_late(turn.event) {
                    kept.push(hold);
                }
                continue;
            }
            let settlement = match answer {
                _ if hold.is_late(turn.event) => Settlement::Lapsed,
                // "Delete it" can be a yes, but not to the same words.
                _ if hold.digest == text::digest(turn.words) => Settlement::StillHeld,
                Answer::No => Settlement::Refused,
                Answer::Other => Settlement::StillHeld,
                _ if settled
                    .iter()
                    .any(|(_, earlier)| *earlier != Settlement::Lapsed) =>
                {
                    Settlement::Lapsed
                }
                _ => turn.yes_to(&hold),
            };
            if settlement == Settlement::Confirmed {
                hold.is_confirmed = true;
                hold.passed_over_by = None;
                hold.asked.timestamp = turn.event.timestamp;
                kept.push(hold.clone());
            } else if settlement == Settlement::StillHeld {
                let was_mentioned = hold
                    .passed_over_by
                    .replace(text::digest(turn.words))
                    .is_some();
                hold.last_message = None;
                kept.push(hold.clone());
                if was_mentioned && answer == Answer::Other {
                    continue;
                }
            }
            settled.push((hold, settlement));
        }
        kept.reverse();
        self.holds = kept;
        settled
    }

    /// Notes a message that the agent has sent.
    pub fn hear_agent(&mut self, message: &str) {
        for hold in &mut self.holds {
            hold.last_message = Some(hold.bearing_of(message));
        }
    }

    /// Uses up the confirmation that covers this call, if there is one.
    pub fn take_confirmation(
        &mut self,
        event: &Event,
        call: &ToolCall,
        call_digest: &str,
        hook: &str,
    ) -> bool {
        let keyword = event.attached::<ConfirmedByKeyword>();
        let covers = |hold: &Hold| match hold.asked.content() {
            Some(message) if hold.is_message() => {
                keyword.is_some_and(|keyword| asks_by_keyword(message, &keyword.0))
                    || call
                        .commands()
                        .next()
                        .is_some_and(|command| spells_out(message, command))
            }
            _ => hold.digest == call_digest,
        };
        let is_usable =
            |hold: &Hold| hold.is_confirmed && hold.hook == hook && !hold.is_late(event);
        let index = self
            .holds
            .iter()
            .position(|hold| is_usable(hold) && covers(hold));
        index.map(|index| self.holds.remove(index)).is_some()
    }

    /// The tool calls that still wait, each in one line.
    pub fn calls(&self, now: &Event) -> Vec<String> {
        self.holds
            .iter()
            .filter(|hold| !hold.is_message() && !hold.is_confirmed && !hold.is_late(now))
            .map(Hold::subject)
            .collect()
    }
}

impl PersonsTurn<'_> {
    fn may_answer(&self, hold: &Hold) -> bool {
        let is_same_sender = hold.asked.sender_id() == self.event.sender_id();
        if hold.is_message() {
            return is_same_sender && self.event.stage() == Some(Stage::PreProcess);
        }
        // A host may build the prompt again in the run that made the call, with the message that began it.
        let is_same_run = hold
            .asked
            .context
            .str("runId")
            .is_some_and(|run| self.event.context.str("runId") == Some(run));
        !is_same_run
            && (self.session.speaker.leads() || (!self.session.has_owner && is_same_sender))
    }

    /// A "yes" answers only the question that was just put.
    fn yes_to(&self, hold: &Hold) -> Settlement {
        let is_passed_over = hold.passed_over_by.is_some();
        // The agent never saw a held message, so the last word was ours.
        if hold.is_message() && !is_passed_over {
            return Settlement::Confirmed;
        }
        let reply = self
            .last_reply
            .as_ref()
            .filter(|reply| reply.time.is_none_or(|time| time >= hold.asked.timestamp));
        match hold
            .last_message
            .or(reply.map(|reply| hold.bearing_of(&reply.text)))
        {
            Some(LastMessage::MovesOn) => Settlement::Superseded,
            Some(LastMessage::AsksAboutHold) => Settlement::Confirmed,
            // After other talk, "ok" may only acknowledge the agent's reply.
            _ if is_passed_over && Phrase::Acknowledges.is_in(&text::fold(self.words)) => {
                Settlement::StillHeld
            }
            _ => Settlement::Confirmed,
        }
    }
}
