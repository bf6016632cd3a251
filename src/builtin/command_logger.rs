//! command-logger: writes commands and tool calls to the audit log.

use serde_json::Value;

use crate::audit::Record;
use crate::config::Settings;
use crate::event::{Event, Stage};
use crate::hook::{Flow, Hook, hook_fn};
use crate::manifest::Manifest;

pub fn new(manifest: Manifest, _: &mut Settings) -> impl Hook + use<> {
    hook_fn(manifest, |event, cx| {
        cx.audit(|| match event.stage() {
            Some(Stage::AfterToolCall) => tool_call(event),
            _ => Record::of(event, &event.action),
        })?;
        Ok(Flow::Continue)
    })
}

fn tool_call(event: &Event) -> Record {
    let error = event.context.get("error").and_then(error_text);
    Record::of(event, "tool_call")
        .with_tool(event)
        .with("outcome", if error.is_some() { "error" } else { "ok" })
        .with_text("error", event, error.as_deref())
        .with("durationMs", event.context.get("durationMs").filter(|duration| duration.is_number()).cloned())
}

/// Hosts give an error as text or as an object, and its absence in several ways.
fn error_text(error: &Value) -> Option<String> {
    match error.as_str().or(error["message"].as_str()) {
        Some(text) => (!text.is_empty() || error.is_object()).then(|| text.into()),
        None => (!matches!(error, Value::Null | Value::Bool(false))).then(|| error.to_string()),
    }
}
