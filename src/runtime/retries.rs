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
const MAX_EARLIER: usize = 16;

/// What is known about each session's current turn.
#[derive(Default)]
pub struct Retries(Mutex<HashMap<String, (Turn, Instant)>>);

#[derive(Default)]
struct Turn {
    /// Digests of the message that began it, as received and as rewritten.
    messages: Vec<String>,
    /// The same for the last turns in which a tool ran. A message may arrive while one of them goes on.
    earlier_with_tools: Vec<String>,
    /// A digest of the message that failed.
    content: String,
    retries: usize,
    tools_ran: bool,
    /// A retry was granted, so the next `pre-process` may be the same turn again.
    retrying: bool,
}

impl Retries {
    /// Dispatches the event. An `on-error` hook sees `attempt` and `canRetry` in its context.
    pub async fn around(&self, event: &mut Event, generation: &Generation) -> Report {
        let received = event.context.clone();
        let is_turn_error =
            event.stage() == Some(Stage::OnError) && event.context.get("canRetry") != Some(&Value::Bool(false));
        match event.stage() {
            Some(Stage::AfterToolCall) => self.update(event, |turn| turn.tools_ran = true),
            _ if is_turn_error => {
                let (content, host_says) = (
                    digest(event.content().unwrap_or_default()),
                    event.context.get("toolsRan").and_then(Value::as_bool),
                );
                let (retries, tools_ran) = self.update(event, |turn| {
                    let is_earlier = turn.earlier_with_tools.contains(&content) && !turn.messages.contains(&content);
                    if turn.content != content {
                        (turn.content, turn.retries) = (content, 0);
                    }
                    (turn.retries, host_says.unwrap_or(turn.tools_ran || is_earlier))
                });
                event.context.set("attempt", retries + 1);
                event.context.set("canRetry", retries < generation.max_retries && !tools_ran);
            }
            _ => {}
        }
        let report = dispatch::run(&generation.slots, event, &generation.cx).await;
        if event.stage() == Some(Stage::PreProcess) && report.outcome == Outcome::Continue {
            let forms = [received.str("content"), event.content()].map(|form| digest(form.unwrap_or_default()));
            self.update(event, |turn| turn.begin(forms.into()));
        } else if event.stage() == Some(Stage::BeforeToolCall) && report.outcome != Outcome::Block {
            // A call that is cut off has no result, but may have had its effect.
            self.update(event, |turn| turn.tools_ran = true);
        } else if is_turn_error {
            event.context = received;
            let retrying = report.outcome == Outcome::Retry;
            self.update(event, |turn| (turn.retries, turn.retrying) = (turn.retries + usize::from(retrying), retrying));
        }
        report
    }

    fn update<T>(&self, event: &Event, change: impl FnOnce(&mut Turn) -> T) -> T {
        let mut turns = self.0.lock().expect("not poisoned");
        if !turns.contains_key(&event.session_key) && turns.len().is_multiple_of(PRUNE_EVERY) {
            turns.retain(|_, (_, seen)| seen.elapsed() < FORGET_AFTER);
        }
        let (turn, seen) = turns.entry(event.session_key.clone()).or_insert_with(|| (Turn::default(), Instant::now()));
        *seen = Instant::now();
        change(turn)
    }
}

impl Turn {
    fn begin(&mut self, messages: Vec<String>) {
        let before = std::mem::replace(&mut self.messages, messages);
        if std::mem::take(&mut self.tools_ran) {
            self.earlier_with_tools.extend(before);
            self.earlier_with_tools.drain(..self.earlier_with_tools.len().saturating_sub(MAX_EARLIER));
        }
        if !std::mem::take(&mut self.retrying) {
            self.retries = 0;
        }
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
