//! Makes `on-error` events of the failures of tools and hooks.

use crate::event::{Event, Stage};
use crate::hook::Context;
use crate::report::Report;

const CARRIED_FIELDS: [&str; 8] =
    ["content", "senderId", "senderIsOwner", "channel", "agentId", "workspaceDir", "toolName", "incognito"];

/// One event for a failed tool call, and one for each hook that failed on this event.
pub fn raised_by(event: &Event, report: &Report, cx: &Context) -> Vec<Event> {
    let mut errors = Vec::new();
    // A wrapper fails when the call inside it does, which has been told of already.
    if event.stage() == Some(Stage::AfterToolCall)
        && let Some(text) = event.error()
        && !cx.tool_call(event).is_some_and(|call| call.is_wrapper())
    {
        errors.push(error_event(event, "tool", Some(text)));
    }
    for run in report.hooks.iter().filter(|run| run.status.is_failure()) {
        errors.push(error_event(event, "hook", run.reason.clone()).with("hook", &*run.name).with("event", event.key()));
    }
    errors
}

fn error_event(cause: &Event, source: &str, text: Option<String>) -> Event {
    let mut error = Event::new(Stage::OnError.key(), &cause.session_key).with("source", source).with("error", text);
    for field in CARRIED_FIELDS {
        if let Some(value) = cause.context.get(field) {
            error.context.set(field, value.clone());
        }
    }
    // Running a tool or a hook again is never safe to assume.
    error.with("canRetry", false)
}
