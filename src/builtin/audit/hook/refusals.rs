//! OpenClaw reports a refused call again, as one that failed. The log tells of it once.

use std::collections::VecDeque;

use crate::model::event::{Event, Stage};
use crate::model::hook::{Decision, Observation};
use crate::model::report::Outcome;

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
            self.0.push_front(call.call_key());
            self.0.truncate(MAX_REFUSALS);
        }
    }

    /// Whether this `after_tool_call` only repeats a refusal.
    pub fn take(&mut self, call: &Event) -> bool {
        !call.has_run() && self.forget(call)
    }

    fn forget(&mut self, call: &Event) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let key = call.call_key();
        let index = self.0.iter().position(|refused| *refused == key);
        index.and_then(|index| self.0.remove(index)).is_some()
    }
}
