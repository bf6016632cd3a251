//! What Claude Code's tools do, and how a call went.

use serde_json::Value;

use crate::model::claude_protocol::Input;
use crate::model::event::Event;

/// The id under which a result says that the work goes on.
pub fn background_id(result: &Value) -> Option<&str> {
    result["backgroundTaskId"].as_str().or(result["agentId"]
        .as_str()
        .filter(|_| result["isAsync"] == true))
}

/// A failed command's error starts with its exit code.
pub fn exit_code(error: &str) -> Option<i64> {
    error
        .strip_prefix("Exit code ")?
        .lines()
        .next()?
        .parse()
        .ok()
}

pub fn add_result(input: &Input, event: &mut Event) {
    let response = input.get("tool_response");
    event
        .context
        .set("durationMs", input.get("duration_ms").clone());
    event.context.set(
        "output",
        response["stdout"]
            .as_str()
            .or(response["file"]["content"].as_str())
            .or(response.as_str()),
    );
    if let Some(error) = input.text("error") {
        event.context.set("error", error);
        event.context.set("exitCode", exit_code(error));
    } else if background_id(response).is_some() {
        event.context.set("background", "running");
    }
}
