//! What Codex's tools do. Hooks and the transcript name them differently.

use serde_json::Value;

use crate::conversation::Action;
use crate::hook::{Adapter, PlainAdapter};
use crate::hosts::patch;

pub fn actions(tool: &str, params: &Value) -> Vec<Action> {
    let text = |name: &str| params[name].as_str().unwrap_or_default();
    match tool {
        "apply_patch" => patch::actions(params["command"].as_str().unwrap_or(text("input"))),
        "write_stdin" if !text("chars").is_empty() => vec![Action::Type(text("chars").into())],
        "spawn_agent" => vec![Action::Spawn(text("message").into())],
        "send_input" | "send_message" => vec![Action::Send],
        "web_search" => vec![Action::Fetch],
        _ => PlainAdapter.actions(tool, params, None),
    }
}
