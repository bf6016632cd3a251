//! The audit records of what the dispatcher decided.

use crate::audit::Record;
use crate::diagnostic::Result;
use crate::dispatch::{Outcome, Report};
use crate::event::{Event, Stage};
use crate::hook::Context;

/// Logs each failed hook, and a block or a hold.
pub fn write(event: &Event, report: &Report, cx: &Context) -> Result<()> {
    for run in report.hooks.iter().filter(|run| run.status.is_failure()) {
        cx.audit(|| {
            let record = Record::of(event, "hook_failure").with("hook", &*run.name).with("event", event.key());
            let record = record.with("tool", event.context.str("toolName")).with("outcome", run.status.to_string());
            record.with_text("error", event, run.reason.as_deref())
        })?;
    }
    let action = match report.outcome {
        Outcome::Block => "block",
        Outcome::Confirm => "hold",
        _ => return Ok(()),
    };
    cx.audit(|| {
        let record = Record::of(event, action).with("stage", event.key()).with("hook", report.decided_by.clone());
        // The reason given for a message may quote it, and chat text is never logged.
        match event.stage() {
            Some(Stage::BeforeToolCall) => record.with_tool(event).with_text("reason", event, report.text.as_deref()),
            _ => record,
        }
    })
}

/// Logs the answer to a question about a tool call. The context has `toolName`, `params` and `decision`.
pub fn write_approval(event: &Event, cx: &Context) -> Result<()> {
    let action = match event.context.str("decision") {
        Some("allow-once" | "allow-always") => "confirm",
        Some("timeout") => "expire",
        _ => "cancel",
    };
    cx.audit(|| Record::of(event, action).with("stage", Stage::BeforeToolCall.key()).with_tool(event))
}
