//! The turns of a transcript that the guardian has not taken in yet.

use std::ops::ControlFlow::{Break, Continue};

use crate::base::redact;
use crate::builtin::rules::task::Task;
use crate::builtin::rules::{Rule, Rulebook, Speech};
use crate::model::conversation::{Privacy, Speaker, Turn};
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::OwnersLanguage;

/// Only so many of the newest turns can be the task at hand.
const RECENT_TURNS: usize = 40;
const NAME_CHARS: usize = 40;

pub struct Unread {
    /// Oldest first. One that may not be used is marked as withheld.
    turns: Vec<Turn>,
    in_group: bool,
}

impl Unread {
    /// Reads back to the turn with this bookmark, and includes it, since it may have gone on.
    /// A transcript that cannot be read is a warning on the event.
    pub fn since(bookmark: Option<&str>, event: &mut Event, cx: &Context) -> Self {
        // While notes are off the store keeps everything in memory, so private turns may be used.
        let is_off = cx.store(event).notes_off(&event.session_key).is_off();
        let mut turns = Vec::new();
        let read = cx.read_turns(event, |mut turn| {
            let is_last = bookmark.is_some() && turn.bookmark().as_deref() == bookmark;
            if !turns.is_empty() {
                turn.replies
                    .iter_mut()
                    .for_each(|reply| reply.text = String::new());
            }
            if turn.privacy == Privacy::NotesOff && !is_off {
                turn.privacy = Privacy::Withheld;
                turn.words.clear();
            }
            turns.push(turn);
            if is_last { Break(()) } else { Continue(()) }
        });
        if let Err(problem) = read {
            event.warn(problem);
        }
        let newest = turns
            .iter()
            .find(|turn| turn.by == Speaker::Owner && turn.is_speech());
        if let Some(Err(problem)) = newest.map(|turn| {
            OwnersLanguage::hear(&cx.store(event), &cx.config().agent_of(event), &turn.words)
        }) {
            event.warn(problem);
        }
        turns.reverse();
        Self {
            turns,
            in_group: cx.session(event).in_group,
        }
    }

    pub fn bookmark(&self) -> Option<String> {
        self.turns.iter().rev().find_map(Turn::bookmark)
    }

    /// Gives the lines that the owner said.
    pub fn read_into_book(&self, book: &mut Rulebook) -> Vec<Rule> {
        let mut heard = Vec::new();
        for turn in self
            .turns
            .iter()
            .filter(|turn| turn.by.leads() && turn.is_speech())
        {
            let from = (self.in_group || turn.by != Speaker::Owner)
                .then(|| redact::excerpt(turn.sender.label().unwrap_or("unnamed"), NAME_CHARS));
            let speech = Speech::new(&turn.words, from, turn.time);
            match turn.privacy {
                Privacy::Withheld => book.unhear(&speech),
                _ => heard.extend(book.hear(&speech, None)),
            }
        }
        book.forget_surplus();
        heard
    }

    pub fn read_into_task(&self, task: &mut Task) {
        let mut left = self.turns.iter().filter(|turn| turn.is_speech()).count();
        for turn in &self.turns {
            if turn.privacy != Privacy::Withheld {
                task.take_in(turn, left <= RECENT_TURNS, self.in_group);
            } else if turn.is_speech() {
                // It may have been taken in before it was put off the record.
                let words = redact::excerpt(&turn.words, usize::MAX);
                task.retain(|text| !words.contains(text.split('…').next().unwrap_or(text)));
            }
            left -= usize::from(turn.is_speech());
        }
        if let Some(last) = self
            .turns
            .last()
            .filter(|turn| turn.privacy != Privacy::Withheld)
        {
            task.end_with(last);
        }
    }
}
