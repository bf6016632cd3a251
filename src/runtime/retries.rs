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
const MAX_REMEMBERED: usize = 128;

/// What is known about each session's current turn.
#[derive(Default)]
pub struct Retries(Mutex<HashMap<String, (Turn, Instant)>>);

/// A message may arrive while the turn of an earlier one goes on, so several are remembered.
#[derive(Default)]
struct Turn {
    /// Digests of the message that began it, as received and as rewritten.
    messages: Vec<String>,
    tools_ran: bool,
    /// An error or a reply has shown that it is over.
    is_over: bool,
    /// A retry was granted, so the next `pre-process` may be the same turn again.
    retrying: bool,
    /// The messages of earlier turns in which a tool ran, and whose end was not seen.
    earlier_with_tools: Vec<String>,
    /// The message of each retry that was granted.
    retried: Vec<String>,
}

impl Retries {
    /// Dispatches the event. An `on-error` hook sees `attempt` and `canRetry` in its context.
    pub async fn around(&self, event: &mut Event, generation: &Generation) -> Report {
        let received = event.context.clone();
        let is_turn_error =
            event.stage() == Some(Stage::OnError) && event.context.get("canRetry") != Some(&Value::Bool(false));
        let content = is_turn_error.then(|| digest(event.content().unwrap_or_default()));
        if let Some(content) = &content {
            let host_says = event.context.get("toolsRan").and_then(Value::as_bool);
            let (retries, tools_ran) = self.update(event, |turn| {
                let retries = turn.retried.iter().filter(|message| *message == content).count();
                (retries, host_says.unwrap_or(turn.tools_ran || turn.earlier_with_tools.contains(content)))
            });
            event.context.set("attempt", retries + 1);
            event.context.set("canRetry", retries < generation.max_retries.min(MAX_REMEMBERED) && !tools_ran);
        }
        let report = dispatch::run(&generation.slots, event, &generation.cx).await;
        match (event.stage(), content) {
            (Some(Stage::PreProcess), _) if report.outcome == Outcome::Continue => {
                let forms = [received.str("content"), event.content()].map(|form| digest(form.unwrap_or_default()));
                self.update(event, |turn| turn.begin(forms.into()));
            }
            // A call that is cut off has no result, but may have had its effect.
            (Some(Stage::BeforeToolCall | Stage::AfterToolCall), _) if report.outcome != Outcome::Block => {
                self.update(event, |turn| (turn.tools_ran, turn.is_over) = (true, false));
            }
            (Some(Stage::PostProcess), _) => self.update(event, |turn| turn.is_over = true),
            (_, Some(content)) => {
                event.context = received;
                self.update(event, |turn| {
                    (turn.is_over, turn.retrying) = (true, report.outcome == Outcome::Retry);
                    remember(&mut turn.retried, turn.retrying.then_some(content));
                });
            }
            _ => {}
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
        if self.tools_ran && !self.is_over {
            remember(&mut self.earlier_with_tools, before);
        }
        if !self.retrying {
            self.retried.retain(|message| !self.messages.contains(message));
        }
        (self.tools_ran, self.is_over, self.retrying) = (false, false, false);
    }
}

fn remember(list: &mut Vec<String>, messages: impl IntoIterator<Item = String>) {
    list.extend(messages);
    list.drain(..list.len().saturating_sub(MAX_REMEMBERED));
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
