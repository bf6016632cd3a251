//! Boils a transcript down to the steps that bear on rules and on the task.

use std::cmp::Reverse;
use std::ops::ControlFlow::{Break, Continue};

use chrono::{DateTime, Utc};

use super::identifiers::Identifiers;
use super::speech::{self, Heard, Listener, Speech};
use super::tools::{self, Call, Outcome};
use super::{approvals, scoring, task};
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
        let (reading, said) = scoring::alongside(|score| {
            cx.read_back(event, |message| {
                let time = time_of(&message.timestamp);
                // A user message bears the time that it was sent, which is before it waited in a queue.
                if message.role == Role::Assistant {
                    if time.is_some() && time < read_until {
                        return Break(());
                    }
                    newest = newest.max(time);
                }
                if let Some(heard) = reader.read(message) {
                    score(reader.messages, heard);
                }
                Continue(())
            })
        });
        reader.steps.extend(said.into_iter().map(|(age, speech)| (age, Step::Said(speech))));
        match reading {
            Ok(Some(_)) => {}
            Ok(None) => event.note("the event leads to no transcript"),
            Err(problem) => event.warn(problem),
        }
        reader.steps.sort_by_key(|(age, _)| Reverse(*age));
        let steps = reader.steps.into_iter().map(|(_, step)| step).collect();
        Self { steps, identifiers: reader.identifiers.oldest_first(), newest }
    }
}

/// Takes messages newest first.
#[derive(Default)]
struct Reader {
    listener: Listener,
    identifiers: Identifiers,
    /// Each with the number of its message, counted from the newest.
    steps: Vec<(usize, Step)>,
    messages: usize,
}

impl Reader {
    /// Notes the message's steps. A person's turn is given back, to be scored.
    fn read(&mut self, message: &Message) -> Option<Heard> {
        self.messages += 1;
        let (age, is_recent) = (self.messages, self.messages <= RECENT_MESSAGES);
        let mut note = |step| self.steps.push((age, step));
        match message.role {
            Role::Assistant => {
                let (calls, mut asked) = (tools::calls(message), None);
                if is_recent && !message.is_delivery_mirror() {
                    let reply = message.reply();
                    self.identifiers.collect(&reply);
                    calls.iter().rev().for_each(|call| self.identifiers.collect(&call.subject));
                    asked = task::from_masked(&reply, |reply| approvals::asked_in(reply, age <= LATEST_MESSAGES));
                }
                calls.into_iter().map(Step::Called).chain(asked.map(Step::Asked)).for_each(note);
                None
            }
            Role::ToolResult => {
                note(Step::Returned(tools::outcome(message)?));
                None
            }
            Role::User | Role::Other => {
                tools::ended(message).iter().for_each(|id| note(Step::Ended(task::excerpt(id, 200))));
                let words = speech::words_of(message)?;
                if is_recent && self.listener.is_owners(message) {
                    self.identifiers.collect(&words);
                }
                Some(self.listener.hear(message, words))
            }
        }
    }
}
