//! Boils a transcript down to the steps that bear on rules and on the task.

use std::ops::ControlFlow::{Break, Continue};

use chrono::{DateTime, Utc};

use super::identifiers::Identifiers;
use super::speech::{self, Listener, Speech};
use super::tools::{self, Call, Outcome};
use super::{approvals, task};
use crate::event::{Event, time_of};
use crate::hook::Context;
use crate::transcript::{Message, Role};

/// Replies older than this many messages are not searched for questions and identifiers.
const RECENT_MESSAGES: usize = 200;
/// Of replies older than this, only the ends are searched.
const LATEST_MESSAGES: usize = 40;

pub enum Step {
    Said(Speech),
    /// The agent asked for a go-ahead.
    Asked(approvals::Approval),
    Called(Call),
    Returned(Outcome),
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
        let mut reader = Reader { listener: Listener::new(event), ..Reader::default() };
        let mut newest = None;
        let reading = cx.read_back(event, |message| {
            let time = time_of(&message.timestamp);
            // A user message bears the time that it was sent, which is before it waited in a queue.
            if message.role == Role::Assistant {
                if time.is_some() && time < read_until {
                    return Break(());
                }
                newest = newest.max(time);
            }
            reader.read(message);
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

/// Takes messages newest first.
#[derive(Default)]
struct Reader {
    listener: Listener,
    identifiers: Identifiers,
    steps: Vec<Step>,
    messages: usize,
}

impl Reader {
    fn read(&mut self, message: &Message) {
        self.messages += 1;
        let is_recent = self.messages <= RECENT_MESSAGES;
        match message.role {
            Role::Assistant => {
                if is_recent && !message.is_delivery_mirror() {
                    let reply = message.reply();
                    self.identifiers.collect(&reply);
                    let is_latest = self.messages <= LATEST_MESSAGES;
                    let asked = task::from_masked(&reply, |reply| approvals::asked_in(reply, is_latest));
                    self.steps.extend(asked.map(Step::Asked));
                }
                for call in tools::calls(message).into_iter().rev() {
                    if is_recent {
                        self.identifiers.collect(&call.subject);
                    }
                    self.steps.push(Step::Called(call));
                }
            }
            Role::ToolResult => self.steps.extend(tools::outcome(message).map(Step::Returned)),
            Role::User | Role::Other => {
                if let Some(words) = speech::words_of(message) {
                    if is_recent && self.listener.is_owners(message) {
                        self.identifiers.collect(&words);
                    }
                    self.steps.push(Step::Said(self.listener.hear(message, &words)));
                }
                self.steps.extend(tools::ended(message).into_iter().map(|id| Step::Ended(task::excerpt(&id, 200))));
            }
        }
    }
}
