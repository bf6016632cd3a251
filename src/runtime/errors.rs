//! Makes `on-error` events of the failures of tools and hooks.

use crate::model::event::{Event, Stage};
use crate::model::hook::Context;
use crate::model::report::Report;

const ORIGIN_FIELDS: [&str; 14] = [
    "host",
    "project",
    "senderId",
    "senderIsOwner",
    "requesterId",
    "channel",
    "commandSource",
    "agentId",
    "workspaceDir",
    "toolName",
    "incognito",
    "runId",
    "turnId",
    "parentSessionKey",
];

/// One event for a failed tool call, and one for each hook that failed on this event.
pub fn raised_by(event: &Event, report: &Report, cx: &Context) -> Vec<Event> {
    let mut errors = Vec::new();
    // A wrapper fails when the call inside it does, which has been told of already.
    if event.stage() == Some(Stage::AfterToolCall)
        && let Some(text) = event.error()
        && !cx.tool_call(event).is_some_and(|call| call.is_wrapper())
    {
        let mut error = error_event(event, "tool", Some(text));
        if let Some(command) = cx.tool_call(event).unwrap_or_default().commands().next() {
            error
                .context
                .set("command", crate::base::redact::mask(command));
        }
        errors.push(error);
    }
    for run in report.hooks.iter().filter(|run| run.status.is_failure()) {
        errors.push(
            error_event(event, "hook", run.reason.clone())
                .with("hook", &*run.name)
                .with("event", event.key()),
        );
    }
    errors
}

fn error_event(cause: &Event, source: &str, text: Option<String>) -> Event {
    let mut error = Event::new(Stage::OnError.key(), &cause.session_key)
        .with("source", source)
        .with("error", text);
    carry_origin(cause, &mut error);
    if let Some(content) = cause.content() {
        error.context.set("content", content);
    }
    // Running a tool or a hook again is never safe to assume.
    error.with("canRetry", false)
}

/// Gives an event the session and the sender of the one that led to it.
pub fn carry_origin(cause: &Event, event: &mut Event) {
    event.session_key.clone_from(&cause.session_key);
    for field in ORIGIN_FIELDS {
        if let Some(value) = cause.context.get(field) {
            event.context.set(field, value.clone());
        }
    }
}
