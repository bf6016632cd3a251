//! What the lines of a Codex rollout mean. Its messages in the user's role hold much that is not the
//! person's, so words are taken from its events alone.

use std::io::{BufRead, BufReader, Read};
use std::ops::ControlFlow::{Break, Continue};
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::base::{files, json, platform};
use crate::hosts::coding::transcript::{Format, Prompt, texts};
use crate::model::claude_protocol::Input;
use crate::model::conversation::{Action, Entry, Speaker, ToolCall, ToolStatus};
use crate::model::effects::{patch, tools};
use crate::model::event::Event;

pub const FORMAT: Format = Format {
    types: &["event_msg", "response_item", "compacted"],
    opening_types: &["session_meta"],
    entries,
    is_subagents,
};

const MAX_LINE_BYTES: usize = 16 << 20;
/// How long, and how far back, a command's exit code is looked for.
const RESULT_WAIT: Duration = Duration::from_millis(500);
const RESULT_LINES: usize = 200;

/// The person's words follow the last of these headings, after what the IDE or the app has added.
const REQUEST_HEADINGS: [&str; 2] = ["\n## My request for Codex:", "\n## My request:"];
const PLAN_OPENINGS: [&str; 2] = [
    "PLEASE IMPLEMENT THIS PLAN:",
    "A previous agent produced the plan below",
];

pub fn unwrap(text: &str) -> Prompt {
    if PLAN_OPENINGS
        .iter()
        .any(|opening| text.starts_with(opening))
    {
        return Prompt::new(Speaker::Owner, "Implement the plan.", text);
    }
    let request = REQUEST_HEADINGS
        .iter()
        .find_map(|heading| text.rsplit_once(heading))
        .filter(|_| text.trim_start().starts_with("# "));
    let (context, words) = request.unwrap_or(("", text));
    // A list of open tabs comes with every message, and carries nobody's words.
    let has_content = context.contains("## Active selection")
        || context.lines().any(|line| {
            line.starts_with("# ")
                && !line.starts_with("# Context from my IDE")
                && !line.starts_with("# Files mentioned")
        });
    Prompt::new(
        Speaker::Owner,
        words,
        if has_content { context } else { "" },
    )
}

fn entries(line: &Value) -> Vec<Entry> {
    let payload = &line["payload"];
    let message = || payload["message"].as_str();
    let entry = match payload["type"].as_str() {
        _ if line["type"] == "compacted" => Some(Entry::Compacted),
        Some("item_completed") => return item(&payload["item"]),
        // Older releases have these four in place of items.
        Some("user_message") => message().map(|text| unwrap(text).into_entry()),
        Some("agent_message") => message().map(Entry::replied),
        Some("patch_apply_end") => {
            return file_changes(
                &payload["call_id"],
                &payload["changes"],
                payload["success"] == true,
            );
        }
        Some("web_search_call" | "web_search_end") => call(&json!({"name": "web_search"}), None),
        Some("thread_rolled_back") => payload["num_turns"]
            .as_u64()
            .map(|turns| Entry::Rewound(turns as usize)),
        Some("function_call") => call(
            payload,
            payload["arguments"]
                .as_str()
                .and_then(|text| json::parse(text).ok()),
        ),
        Some("custom_tool_call") => call(
            payload,
            Some(json!({"command": payload["input"]})).filter(|_| payload["name"] == "apply_patch"),
        ),
        Some("function_call_output") => answers(&payload["output"]),
        _ => None,
    };
    Vec::from_iter(entry)
}

/// What the person answered to the model's questions.
fn answers(output: &Value) -> Option<Entry> {
    let output: Value = json::parse(
        output
            .as_str()
            .filter(|text| text.starts_with(r#"{"answers":{"#))?,
    )
    .ok()?;
    let answers = output["answers"]
        .as_object()?
        .values()
        .filter_map(|question| question["answers"].as_array())
        .flatten();
    let words = answers
        .filter_map(Value::as_str)
        .map(|answer| answer.trim_start_matches("user_note: "))
        .collect::<Vec<_>>()
        .join("\n");
    (!words.is_empty()).then(|| Entry::said(Speaker::Owner, words))
}

/// In Code Mode the model's one call is a script, and only these items show what that did.
fn item(item: &Value) -> Vec<Entry> {
    let text = || texts(&item["content"]).join("\n");
    let is_done = item["status"] == "completed";
    match item["type"].as_str().unwrap_or_default() {
        "UserMessage" => vec![unwrap(&text()).into_entry()],
        "AgentMessage" => vec![Entry::replied(text())],
        "FileChange" => file_changes(&item["id"], &item["changes"], is_done),
        "CommandExecution" => {
            let command = item["command"]
                .as_array()
                .and_then(|words| words.last())
                .unwrap_or(&item["command"]);
            let status = item["exit_code"]
                .as_i64()
                .map(|code| ToolStatus::Exited(Some(code)));
            let params = json!({"command": command, "workdir": item["cwd"].as_str().map(|cwd| cwd.trim_start_matches("file://"))});
            let actions = Vec::from_iter(
                command
                    .as_str()
                    .map(|command| Action::Shell(command.into())),
            );
            finished(
                &item["id"],
                ("Bash", params, actions),
                status.or((!is_done).then_some(ToolStatus::Failed)),
            )
        }
        "WebSearch" => vec![Entry::OutsideText],
        "McpToolCall" => {
            let name = format!(
                "mcp__{}__{}",
                item["server"].as_str().unwrap_or_default(),
                item["tool"].as_str().unwrap_or_default()
            );
            let actions = tools::actions(&name, &item["arguments"]);
            finished(
                &item["id"],
                (&name, item["arguments"].clone(), actions),
                None,
            )
        }
        _ => Vec::new(),
    }
}

/// They are written out as the patch that would make them.
fn file_changes(id: &Value, changes: &Value, is_done: bool) -> Vec<Entry> {
    let (mut patch, mut actions) = (String::new(), Vec::new());
    for (path, change) in changes.as_object().into_iter().flatten() {
        actions.push(patch::action(change["type"] == "delete", path));
        if change["type"] == "add" {
            patch += &format!("*** Add File: {path}\n");
            patch.extend(
                change["content"]
                    .as_str()
                    .unwrap_or_default()
                    .lines()
                    .map(|line| format!("+{line}\n")),
            );
        } else {
            patch += &format!(
                "*** Update File: {path}\n{}\n",
                change["unified_diff"].as_str().unwrap_or_default()
            );
        }
    }
    finished(
        id,
        ("apply_patch", json!({"input": patch}), actions),
        (!is_done).then_some(ToolStatus::Failed),
    )
}

/// Outside Code Mode the model's own call has the same id, and then only the result is new.
fn finished(
    id: &Value,
    (name, params, actions): (&str, Value, Vec<Action>),
    status: Option<ToolStatus>,
) -> Vec<Entry> {
    let id = id.as_str().unwrap_or_default().to_owned();
    let is_from_script = !id.starts_with("call") && !actions.is_empty();
    let called = is_from_script.then(|| {
        Entry::Called(ToolCall {
            id: id.clone(),
            name: name.into(),
            params,
            actions,
        })
    });
    called
        .into_iter()
        .chain(status.map(|status| Entry::Returned { id, status }))
        .collect()
}

fn call(payload: &Value, params: Option<Value>) -> Option<Entry> {
    let (name, params) = (payload["name"].as_str()?, params.unwrap_or_default());
    let id = payload["call_id"].as_str().unwrap_or_default().into();
    Some(Entry::Called(ToolCall {
        id,
        name: name.into(),
        actions: tools::actions(name, &params),
        params,
    }))
}

/// In a subagent's file, the "user" is its parent.
fn is_subagents(path: &Path) -> bool {
    let about = about_session(path);
    about["parent_thread_id"].is_string() || about["source"]["subagent"].is_object()
}

pub fn is_scripted(input: &Input) -> bool {
    input
        .transcript_path
        .as_ref()
        .is_some_and(|path| about_session(path.as_ref())["source"] == "exec")
}

/// What a rollout's first line says, or `null`.
fn about_session(path: &Path) -> Value {
    let mut first = String::new();
    if let Ok(file) = platform::open_for_reading(path) {
        let _ = BufReader::new(file.take(MAX_LINE_BYTES as u64)).read_line(&mut first);
    }
    json::parse::<Value>(&first)
        .unwrap_or_default()
        .get_mut("payload")
        .map(Value::take)
        .unwrap_or_default()
}

/// A failed command looks like any other to a hook. Only the transcript has its exit code.
pub fn add_result(input: &Input, event: &mut Event) {
    event.context.set("output", input.text("tool_response"));
    let (Some("Bash"), Some(path), Some(id)) = (
        input.text("tool_name"),
        &input.transcript_path,
        input.text("tool_use_id"),
    ) else {
        return;
    };
    let started = Instant::now();
    let mut code = exit_code(Path::new(path), id);
    while code.is_none() && started.elapsed() < RESULT_WAIT {
        std::thread::sleep(Duration::from_millis(10));
        code = exit_code(Path::new(path), id);
    }
    match code {
        Some(code) => event.context.set("exitCode", code),
        // As far as we can tell, it has not ended. To call it a success would be a guess.
        None => event.context.set("background", "running"),
    }
}

fn exit_code(path: &Path, call_id: &str) -> Option<i64> {
    let mut code = None;
    let mut lines = 0;
    let search = files::lines_back(
        platform::open_for_reading(path).ok()?,
        MAX_LINE_BYTES,
        |line| {
            let line = String::from_utf8_lossy(line.unwrap_or_default());
            if line.contains(call_id)
                && let Ok(line) = json::parse::<Value>(&line)
                && line["payload"]["item"]["id"] == call_id
            {
                code = line["payload"]["item"]["exit_code"].as_i64();
            }
            lines += 1;
            if code.is_some() || lines >= RESULT_LINES {
                Break(())
            } else {
                Continue(())
            }
        },
    );
    search.ok().and(code)
}
