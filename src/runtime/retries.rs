//! Bounds retries, and makes `on-error` events of tool and hook failures.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::generation::Generation;
use crate::dispatch::{self, Outcome, Report};
use crate::event::{Event, Stage};
use crate::files::stored::digest;

/// After this long without news, a session's turn is taken to be over.
const FORGET_AFTER: Duration = Duration::from_secs(3600);
const PRUNE_EVERY: usize = 1024;

/// What is known about each session's current turn.
#[derive(Default)]
pub struct Retries(Mutex<HashMap<String, Turn>>);

struct Turn {
    /// A digest of the message that failed.
    content: String,
    retries: usize,
    tools_ran: bool,
    /// A retry was granted, so the next `pre-process` may be the same turn again.
    retrying: bool,
    seen: Instant,
}

impl Retries {
    /// Dispatches the event. An `on-error` hook sees `attempt` and `canRetry` in its context.
    pub async fn around(&self, event: &mut Event, generation: &Generation) -> Report {
        let received = event.context.clone();
        let is_turn_error =
            event.stage() == Some(Stage::OnError) && event.context.get("canRetry") != Some(&Value::Bool(false));
        match event.stage() {
            Some(Stage::PreProcess) => self.start_turn(event),
            Some(Stage::AfterToolCall) => self.update(event, |turn| turn.tools_ran = true),
            _ if is_turn_error => {
                let (content, host_says) = (
                    digest(event.content().unwrap_or_default()),
                    event.context.get("toolsRan").and_then(Value::as_bool),
                );
                let (retries, tools_ran) = self.update(event, |turn| {
                    if turn.content != content {
                        (turn.content, turn.retries) = (content, 0);
                    }
                    (turn.retries, host_says.unwrap_or(turn.tools_ran))
                });
                event.context.set("attempt", retries + 1);
                event.context.set("canRetry", retries < generation.max_retries && !tools_ran);
            }
            _ => {}
        }
        let report = dispatch::run(&generation.slots, event, &generation.cx).await;
        if is_turn_error {
            event.context = received;
            let retrying = report.outcome == Outcome::Retry;
            self.update(event, |turn| (turn.retries, turn.retrying) = (turn.retries + usize::from(retrying), retrying));
        }
        report
    }

    fn start_turn(&self, event: &Event) {
        let mut turns = self.0.lock().expect("not poisoned");
        match turns.get_mut(&event.session_key) {
            Some(turn) if turn.retrying => (turn.retrying, turn.tools_ran) = (false, false),
            _ => drop(turns.remove(&event.session_key)),
        }
    }

    fn update<T>(&self, event: &Event, change: impl FnOnce(&mut Turn) -> T) -> T {
        let mut turns = self.0.lock().expect("not poisoned");
        if !turns.contains_key(&event.session_key) && turns.len().is_multiple_of(PRUNE_EVERY) {
            turns.retain(|_, turn| turn.seen.elapsed() < FORGET_AFTER);
        }
        let fresh =
            || Turn { content: String::new(), retries: 0, tools_ran: false, retrying: false, seen: Instant::now() };
        let turn = turns.entry(event.session_key.clone()).or_insert_with(fresh);
        turn.seen = Instant::now();
        change(turn)
    }
}

/// An `on-error` event for a failed tool call, and one for each hook that failed on this event.
pub fn errors_in(event: &Event, report: &Report) -> Vec<Event> {
    let error = |source: &str, text: Value| {
        let mut error = Event::new(Stage::OnError.key(), &event.session_key).with("source", source).with("error", text);
        for field in ["content", "senderId", "agentId", "workspaceDir", "toolName"] {
            event.context.get(field).inspect(|value| error.context.set(field, (*value).clone()));
        }
        // Running a tool or a hook again is never safe to assume.
        error.with("canRetry", false)
    };
    let tool_error = event
        .context
        .get("error")
        .filter(|text| event.stage() == Some(Stage::AfterToolCall) && !text.is_null() && **text != "");
    let failed_hooks = report.hooks.iter().filter(|run| run.status.is_failure());
    let of_hooks = failed_hooks
        .map(|run| error("hook", run.reason.clone().into()).with("hook", &*run.name).with("event", event.key()));
    tool_error.map(|text| error("tool", text.clone())).into_iter().chain(of_hooks).collect()
}
