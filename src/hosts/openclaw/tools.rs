//! What OpenClaw's tools do beyond the table of tools: wrappers, cells and background work.

use serde_json::Value;

use crate::model::conversation::Action;
use crate::model::effects::patch;
use crate::model::effects::shell::arguments::command_in;
use crate::model::effects::tools;

/// With Tool Search, the model reaches most tools as `tool_call {id, args}`.
pub const WRAPPER: &str = "tool_call";

/// The `toolKind` of a Code Mode cell.
pub const CELL: &str = "code_mode_exec";

pub fn actions(tool: &str, params: &Value, tool_kind: Option<&str>) -> Vec<Action> {
    if is_code(tool, params, tool_kind) {
        return vec![Action::Code];
    }
    let mut actions = tools::actions(tool, params);
    match tool {
        "apply_patch" => actions.extend(in_changes(&params["changes"])),
        "process" | "subagents" | "terminal" => actions.extend(on_background_work(params)),
        _ => {}
    }
    actions.iter_mut().for_each(strip_mention);
    // `exec` can run on a paired machine.
    if params["host"] == "node" {
        actions.push(Action::Elsewhere);
    }
    actions
}

/// OpenClaw takes a leading `@` off a tool's path.
fn strip_mention(action: &mut Action) {
    let paths = match action {
        Action::Write(path) | Action::Delete(path) | Action::Read(path) => vec![path],
        Action::Move(from, to) => vec![from, to],
        _ => return,
    };
    for path in paths {
        if let Some(rest) = path.to_str().and_then(|text| text.strip_prefix('@')) {
            *path = rest.into();
        }
    }
}

/// The tool and the arguments inside a `tool_call`. An id may be `openclaw:core:NAME`.
pub fn unwrap(params: &Value) -> Option<(&str, &Value)> {
    Some((params["id"].as_str()?.rsplit(':').next()?, &params["args"]))
}

/// A Code Mode cell is still named `exec`. A live call has its `toolKind`, and a stored one has `code` alone.
/// The model chooses the arguments, so a `command` is never excused by them.
fn is_code(tool: &str, params: &Value, tool_kind: Option<&str>) -> bool {
    let is_cell = match tool_kind {
        Some(kind) => kind == CELL,
        None => tool == "exec" && params["code"].is_string() && params["command"].is_null(),
    };
    is_cell || [WRAPPER, "tool_search_code"].contains(&tool)
}

fn on_background_work(params: &Value) -> Vec<Action> {
    let mut actions = Vec::new();
    for name in ["data", "text", "literal"] {
        actions.extend(command_in(&params[name]).map(Action::Type));
    }
    actions.extend(sent_keys(params).map(Action::Type));
    if let Some(id) = ["sessionId", "target", "taskId"]
        .into_iter()
        .find_map(|name| params[name].as_str())
    {
        match params["action"].as_str() {
            Some("kill" | "remove" | "cancel") => actions.push(Action::Stop(id.into())),
            None | Some("poll" | "log") => actions.push(Action::Poll(id.into())),
            Some(_) => {}
        }
    }
    actions
}

/// `send-keys` types `hex` bytes, and then `keys`. A key that is no key's name is typed as it stands.
fn sent_keys(params: &Value) -> Option<String> {
    let items = |name| {
        params[name]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
    };
    let bytes: Vec<u8> = items("hex")
        .filter_map(|byte| u8::from_str_radix(byte.trim_start_matches("0x"), 16).ok())
        .collect();
    let mut typed = String::from_utf8_lossy(&bytes).into_owned();
    for key in items("keys") {
        typed.push_str(match key.to_lowercase().as_str() {
            "enter" | "return" | "c-m" | "c-c" => "\n",
            "space" => " ",
            _ => key,
        });
    }
    (!typed.trim().is_empty()).then_some(typed)
}

/// Codex stores a patch as a list of `{path, kind}`.
fn in_changes(changes: &Value) -> Vec<Action> {
    let read = |item: &Value| {
        Some(patch::action(
            item["kind"] == "delete" || item["kind"]["type"] == "delete",
            item["path"].as_str()?,
        ))
    };
    changes
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(read)
        .collect()
}
