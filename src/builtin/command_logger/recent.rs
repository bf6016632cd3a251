//! What the logger remembers for a moment, to tie one event to another.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::slash::SlashCommand;
use crate::event::{Event, Stage};
use crate::files::stored::digest;
use crate::hook::{Decision, Observation};
use crate::report::Outcome;

const MAX_REFUSALS: usize = 256;
/// A host settles a question this soon after the `/approve` that answers it.
const APPROVAL_DELAY: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Recent {
    /// OpenClaw reports a refused call again, as one that failed.
    refusals: VecDeque<String>,
    /// The owners' `/approve` commands. OpenClaw does not tell a plugin who answered.
    answers: Vec<Answer>,
}

struct Answer {
    sender: String,
    decision: Decision,
    at: Instant,
}

impl Recent {
    pub fn note(&mut self, seen: Observation<'_>) {
        let (call, is_refused) = match seen {
            Observation::Dispatched(event, report) if event.stage() == Some(Stage::BeforeToolCall) => {
                (event, report.outcome == Outcome::Block)
            }
            Observation::Answered(event, decision) => (event, decision != Decision::Confirmed),
            Observation::Dispatched(..) => return,
        };
        self.forget_refusal(call);
        if is_refused {
            self.refusals.push_front(call_key(call));
            self.refusals.truncate(MAX_REFUSALS);
        }
    }

    /// Whether this `after_tool_call` only repeats a refusal.
    pub fn take_refusal(&mut self, call: &Event) -> bool {
        let has_run = call.error().is_none() || call.context.get("exitCode").is_some_and(|code| code.is_number());
        !has_run && self.forget_refusal(call)
    }

    fn forget_refusal(&mut self, call: &Event) -> bool {
        if self.refusals.is_empty() {
            return false;
        }
        let key = call_key(call);
        let index = self.refusals.iter().position(|refused| *refused == key);
        index.and_then(|index| self.refusals.remove(index)).is_some()
    }

    pub fn note_command(&mut self, command: &SlashCommand) {
        let decision = match (command.name.as_str(), command.choice.as_deref()) {
            ("approve", Some("deny")) => Decision::Cancelled,
            ("approve", Some(_)) => Decision::Confirmed,
            _ => return,
        };
        self.answers.retain(|answer| answer.at.elapsed() < APPROVAL_DELAY);
        if let Some(sender) = command.event.sender_id() {
            self.answers.push(Answer { sender, decision, at: Instant::now() });
        }
    }

    /// Who just gave this answer, if only one person can have.
    pub fn take_approver(&mut self, decision: Decision) -> Option<String> {
        self.answers.retain(|answer| answer.at.elapsed() < APPROVAL_DELAY);
        let first = self.answers.iter().position(|answer| answer.decision == decision)?;
        let is_rival = |answer: &Answer| answer.decision == decision && answer.sender != self.answers[first].sender;
        if self.answers.iter().any(is_rival) { None } else { Some(self.answers.remove(first).sender) }
    }
}

fn call_key(call: &Event) -> String {
    let params = || call.context.json("params").map(|params| params.get());
    let id = call.context.str("toolCallId").or_else(params).unwrap_or_default();
    digest(format!("{} {} {id}", call.session_key, call.context.str("toolName").unwrap_or_default()))
}
