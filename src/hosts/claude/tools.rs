//! What Claude Code's tools do, and how a call went.

use serde_json::Value;

use crate::claude_protocol::Input;
use crate::conversation::Action;
use crate::event::Event;
use crate::hook::{Adapter, PlainAdapter};

pub fn actions(tool: &str, params: &Value) -> Vec<Action> {
    let text = |names: &[&str]| names.iter().find_map(|name| params[name].as_str());
    let task = || text(&["task_id", "shell_id", "bash_id"]).map(String::from);
    let action = match tool {
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => {
            text(&["file_path", "notebook_path"]).map(|path| Action::Write(path.into()))
        }
        "WebFetch" | "WebSearch" => Some(Action::Fetch),
        "Agent" | "Task" => {
            let parts: Vec<_> = [text(&["description"]), text(&["prompt"])]
                .into_iter()
                .flatten()
                .collect();
            Some(Action::Spawn(parts.join(": ")))
        }
        "TaskOutput" | "BashOutput" => task().map(Action::Poll),
        "TaskStop" | "KillShell" => task().map(Action::Stop),
        "SendMessage" => Some(Action::Send),
        _ => return PlainAdapter.actions(tool, params, None),
    };
    Vec::from_iter(action)
}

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
