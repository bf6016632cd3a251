//! What OpenClaw's tools do, by their names and arguments.

use serde_json::Value;

use crate::conversation::Action;
use crate::hook::shell_command;
use crate::hosts::patch;

/// With Tool Search, the model reaches most tools as `tool_call {id, args}`.
pub const WRAPPER: &str = "tool_call";

/// The `toolKind` of a Code Mode cell.
pub const CELL: &str = "code_mode_exec";

/// How the names start of the tools that read the web. One that is given a link counts too.
const WEB_TOOLS: [&str; 6] = [
    "web_",
    "x_search",
    "browser",
    "firecrawl_",
    "tavily_",
    "exa_",
];

pub fn actions(tool: &str, params: &Value, tool_kind: Option<&str>) -> Vec<Action> {
    let text = |names: &[&str]| names.iter().find_map(|name| params[name].as_str());
    if is_code(tool, params, tool_kind) {
        return vec![Action::Code];
    }
    match tool {
        "write" | "edit" => Vec::from_iter(
            text(&["path", "file_path", "filePath"]).map(|path| Action::Write(path.into())),
        ),
        "apply_patch" => {
            let patch = text(&["input", "patch", "command"])
                .map(Into::into)
                .or_else(|| shell_command(&params["command"]));
            [
                patch::actions(&patch.unwrap_or_default()),
                in_changes(&params["changes"]),
            ]
            .concat()
        }
        "sessions_spawn" => {
            let parts: Vec<_> = [text(&["label"]), text(&["task"])]
                .into_iter()
                .flatten()
                .collect();
            vec![Action::Spawn(parts.join(": "))]
        }
        "process" | "subagents" | "terminal" => on_background_work(params),
        "message" | "sessions_send" | "tts" => vec![Action::Send],
        _ if reads_the_web(tool, params) => [commands(params), vec![Action::Fetch]].concat(),
        _ => commands(params),
    }
}

fn reads_the_web(tool: &str, params: &Value) -> bool {
    let is_link = |value: &Value| value.as_str().is_some_and(|text| text.starts_with("http"));
    let has_link = |name: &&str| {
        is_link(&params[name])
            || params[name]
                .as_array()
                .is_some_and(|items| items.iter().any(is_link))
    };
    WEB_TOOLS.iter().any(|start| tool.starts_with(start))
        || ["url", "urls", "pdf", "pdfs", "image", "images"]
            .iter()
            .any(has_link)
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

fn commands(params: &Value) -> Vec<Action> {
    ["command", "cmd"]
        .into_iter()
        .filter_map(|name| shell_command(&params[name]))
        .map(Action::Shell)
        .collect()
}

fn on_background_work(params: &Value) -> Vec<Action> {
    let mut actions = commands(params);
    for name in ["data", "text", "literal"] {
        actions.extend(shell_command(&params[name]).map(Action::Type));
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
        Some(patch::change(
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
