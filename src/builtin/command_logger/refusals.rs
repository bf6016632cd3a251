//! OpenClaw reports a refused call again, as one that failed. The log tells of it once.

use std::collections::VecDeque;

use crate::event::{Event, Stage};
use crate::hook::{Decision, Observation};
use crate::report::Outcome;
use crate::text::digest;

const MAX_REFUSALS: usize = 256;

#[derive(Default)]
pub struct Refusals(VecDeque<String>);

impl Refusals {
    pub fn note(&mut self, seen: Observation<'_>) {
        let (call, is_refused) = match seen {
            Observation::Dispatched(event, report)
                if event.stage() == Some(Stage::BeforeToolCall) =>
            {
                (event, report.outcome == Outcome::Block)
            }
            Observation::Answered(event, decision) => (event, decision != Decision::Confirmed),
            Observation::Dispatched(..) => return,
        };
        self.forget(call);
        if is_refused {
            self.0.push_front(call_key(call));
            self.0.truncate(MAX_REFUSALS);
        }
    }

    /// Whether this `after_tool_call` only repeats a refusal.
    pub fn take(&mut self, call: &Event) -> bool {
        let has_run = call.error().is_none()
            || call
                .context
                .get("exitCode")
                .is_some_and(|code| code.is_number());
        !has_run && self.forget(call)
    }

    fn forget(&mut self, call: &Event) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let key = call_key(call);
        let index = self.0.iter().position(|refused| *refused == key);
        index.and_then(|index| self.0.remove(index)).is_some()
    }
}

fn call_key(call: &Event) -> String {
    let params = || call.context.json("params").map(|params| params.get());
    let id = call
        .context
        .str("toolCallId")
        .or_else(params)
        .unwrap_or_default();
    digest(format!(
        "{} {} {id}",
        call.session_key,
        call.context.str("toolName").unwrap_or_default()
    ))
}
