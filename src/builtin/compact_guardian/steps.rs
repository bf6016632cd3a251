//! Boils a transcript down to the steps that bear on rules and on the task.

use std::ops::ControlFlow::{Break, Continue};

use chrono::{DateTime, Utc};

use super::identifiers::Identifiers;
use super::speech::{Listener, Speech};
use super::{approvals, task};
use crate::conversation::{Action, Entry, ToolCall, ToolStatus};
use crate::event::Event;
use crate::hook::Context;

/// Entries older than this many are not searched for questions and identifiers.
const RECENT_ENTRIES: usize = 200;
/// Of replies older than this, only the ends are searched.
const LATEST_ENTRIES: usize = 40;

pub enum Step {
    Said(Speech),
    /// The agent asked for a go-ahead.
    Asked(approvals::Approval),
    /// A call's id, and what it does.
    Called(String, Vec<Action>),
    Returned(String, ToolStatus),
    /// The host reported the end of the subagent, command or approval with this id.
    Ended(String),
}

#[derive(Default)]
pub struct History {
    /// Oldest first.
    pub steps: Vec<Step>,
    /// Oldest first.
    pub identifiers: Vec<String>,
    /// The time of the newest message.
    pub newest: Option<DateTime<Utc>>,
}

impl History {
    /// Reads the event's conversation; a stored one only back to `read_until`. A transcript that
    /// cannot be read is a warning, since what is known already must still be restored.
    pub fn read(event: &mut Event, cx: &Context, read_until: Option<DateTime<Utc>>) -> Self {
        let read_until = read_until.filter(|_| !event.context.contains("conversation"));
        let listener = Listener::new(cx.session(event).in_group);
        let mut reader = Reader { listener, identifiers: Identifiers::default(), steps: Vec::new(), age: 0 };
        let mut newest = None;
        let reading = cx.read_back(event, |entry, time| {
            // A user message bears the time that it was sent, which is before it waited in a queue.
            if matches!(entry, Entry::Replied { .. } | Entry::Called(_)) {
                if time.is_some() && time < read_until {
                    return Break(());
                }
                newest = newest.max(time);
            }
            reader.read(entry);
            Continue(())
        });
        match reading {
            Ok(Some(_)) => {}
            Ok(None) => event.note("the event leads to no transcript"),
            Err(problem) => event.warn(problem),
        }
        reader.steps.reverse();
        Self { steps: reader.steps, identifiers: reader.identifiers.oldest_first(), newest }
    }
}

/// Takes entries newest first.
struct Reader {
    listener: Listener,
    identifiers: Identifiers,
    steps: Vec<Step>,
    age: usize,
}

impl Reader {
    fn read(&mut self, entry: Entry) {
        self.age += 1;
        let is_recent = self.age <= RECENT_ENTRIES;
        match entry {
            Entry::Said { by, sender, words, .. } if by.is_person() && !words.is_empty() => {
                if is_recent && by.leads() {
                    self.identifiers.collect(&words);
                }
                self.steps.push(Step::Said(self.listener.hear(by, &sender, &words)));
            }
            Entry::Replied { text, .. } if is_recent => {
                self.identifiers.collect(&text);
                let asked = task::from_masked(&text, |reply| approvals::asked_in(reply, self.age <= LATEST_ENTRIES));
                self.steps.extend(asked.map(Step::Asked));
            }
            Entry::Called(ToolCall { id, actions, .. }) => {
                for action in actions.iter().rev().filter(|_| is_recent) {
                    match action {
                        Action::Shell(text) | Action::Spawn(text) => self.identifiers.collect(text),
                        Action::Write(path) | Action::Delete(path) => self.identifiers.collect(&path.to_string_lossy()),
                        _ => {}
                    }
                }
                self.steps.push(Step::Called(id, actions));
            }
            Entry::Returned { id, status } => self.steps.push(Step::Returned(id, status)),
            Entry::Ended { id } => self.steps.push(Step::Ended(task::excerpt(&id, 200))),
            _ => {}
        }
    }
}
