//! Boils a transcript down to the steps that bear on rules and on the task.

use std::ops::ControlFlow::{Break, Continue};

use super::approvals::{self, Approval};
use super::bookmark::Bookmarks;
use super::excerpt::{excerpt, from_masked};
use super::identifiers::Identifiers;
use super::privacy::PrivacyFilter;
use super::speech::{Speech, TurnReader};
use crate::conversation::{Action, Entry, ToolCall, ToolStatus};
use crate::event::Event;
use crate::hook::Context;
use crate::text::is_chinese;

/// Entries older than this many are not searched for questions and identifiers.
const RECENT_ENTRIES: usize = 200;
/// Of replies older than this, only the ends are searched.
const LATEST_ENTRIES: usize = 40;
/// So many of the owner's latest turns say which language they write.
const LANGUAGE_TURNS: usize = 5;

pub enum Step {
    Said(Box<Speech>),
    /// The agent asked for a go-ahead.
    Asked(Approval),
    /// A call's id, and what it does.
    Called(String, Vec<Action>),
    Returned(String, ToolStatus),
    /// The host reported the end of the subagent, command or approval with this id.
    Ended(String),
}

pub struct History {
    /// Oldest first.
    pub steps: Vec<Step>,
    /// Oldest first.
    pub identifiers: Vec<String>,
    /// Where the next reading of the stored transcript may stop.
    pub bookmark: Option<String>,
    /// Whether the owner writes Chinese, if they wrote anything.
    pub is_chinese: Option<bool>,
}

impl History {
    /// Reads the event's conversation; a stored one only back to `bookmark`. A transcript that
    /// cannot be read is a warning, since what is known already must still be restored.
    pub fn read(event: &mut Event, cx: &Context, bookmark: Option<&str>) -> Self {
        let is_stored = !event.context.contains("conversation");
        let mut reader = Reader::new(cx.session(event).in_group);
        let mut filter = PrivacyFilter::new(event, cx);
        let mut bookmarks = Bookmarks::default();
        let mut is_at_bookmark = false;
        let reading = cx.read_back(event, |entry, time| {
            is_at_bookmark |= is_stored && bookmarks.reaches(&entry, time, bookmark);
            // A call's result may be newer than the bookmark, and only its turn says whether it is private.
            let starts_turn = matches!(entry, Entry::Said { .. } | Entry::Commanded { .. });
            if let Some(turn) = filter.add(entry, time) {
                reader.read_turn(turn);
            }
            if is_at_bookmark && starts_turn {
                Break(())
            } else {
                Continue(())
            }
        });
        match reading {
            Ok(Some(_)) => {}
            Ok(None) => event.note("the event leads to no transcript"),
            Err(problem) => event.warn(problem),
        }
        for turn in filter.finish() {
            reader.read_turn(turn);
        }
        reader.steps.reverse();
        let chinese_turns = reader
            .languages
            .iter()
            .filter(|is_chinese| **is_chinese)
            .count();
        Self {
            steps: reader.steps,
            identifiers: reader.identifiers.oldest_first(),
            bookmark: bookmarks.newest,
            is_chinese: (!reader.languages.is_empty())
                .then_some(chinese_turns * 2 >= reader.languages.len()),
        }
    }
}

/// Takes entries newest first.
struct Reader {
    turns: TurnReader,
    identifiers: Identifiers,
    steps: Vec<Step>,
    /// Whether each of the owner's latest turns is in Chinese.
    languages: Vec<bool>,
    age: usize,
}

impl Reader {
    fn new(in_group: bool) -> Self {
        let turns = TurnReader::new(in_group);
        Self {
            turns,
            identifiers: Identifiers::default(),
            steps: Vec::new(),
            languages: Vec::new(),
            age: 0,
        }
    }

    fn read_turn(&mut self, turn: Vec<Entry>) {
        let led_to_work = turn.iter().any(|entry| matches!(entry, Entry::Called(_)));
        let is_command = turn
            .iter()
            .any(|entry| matches!(entry, Entry::Commanded { .. }));
        for entry in turn {
            // The answer to `/status` or `/audit` is not part of the work.
            if is_command && !led_to_work && matches!(entry, Entry::Replied { .. }) {
                continue;
            }
            self.read(entry, led_to_work);
        }
    }

    fn read(&mut self, entry: Entry, led_to_work: bool) {
        self.age += 1;
        let is_recent = self.age <= RECENT_ENTRIES;
        match entry {
            Entry::Said {
                by, sender, words, ..
            } if by.is_person() && !words.is_empty() => {
                if by.leads() && is_recent {
                    self.identifiers.collect(&words);
                }
                if by.leads() && self.languages.len() < LANGUAGE_TURNS {
                    self.languages.push(is_chinese(&words));
                }
                if let Some(speech) = self.turns.read(by, &sender, &words, led_to_work) {
                    self.steps.push(Step::Said(speech.into()));
                }
            }
            Entry::Replied { text, .. } if is_recent => {
                self.identifiers.collect(&text);
                if let Some(approval) = from_masked(&text, |reply| {
                    approvals::asked_in(reply, self.age <= LATEST_ENTRIES)
                }) {
                    self.steps.push(Step::Asked(approval));
                }
            }
            Entry::Called(ToolCall { id, actions, .. }) => {
                for action in actions.iter().rev().filter(|_| is_recent) {
                    match action {
                        Action::Shell(text) | Action::Spawn(text) => self.identifiers.collect(text),
                        Action::Write(path) | Action::Delete(path) => {
                            self.identifiers.collect(&path.to_string_lossy())
                        }
                        _ => {}
                    }
                }
                self.steps.push(Step::Called(id, actions));
            }
            Entry::Returned { id, status } => self.steps.push(Step::Returned(id, status)),
            Entry::Ended { id } => self.steps.push(Step::Ended(excerpt(&id, 200))),
            _ => {}
        }
    }
}
