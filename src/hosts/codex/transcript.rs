//! What the lines of a Codex rollout mean. Its messages in the user's role hold much that is not the
//! person's, so words are taken from its `UserMessage` items alone.

use std::io::{BufRead, BufReader, Read};
use std::ops::ControlFlow::{Break, Continue};
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::tools;
use crate::claude_protocol::Input;
use crate::conversation::{Entry, Speaker, ToolCall, ToolStatus};
use crate::event::Event;
use crate::hosts::coding::transcript::{Format, texts};
use crate::{files, json, platform};

pub const FORMAT: Format = Format {
    types: &["event_msg", "response_item", "compacted"],
    opening_types: &["session_meta"],
    entries,
};

const MAX_LINE_BYTES: usize = 16 << 20;
/// How long, and how far back, a command's exit code is looked for.
const RESULT_WAIT: Duration = Duration::from_millis(500);
const RESULT_LINES: usize = 200;

fn entries(line: &Value) -> Vec<Entry> {
    let payload = &line["payload"];
    let entry = match payload["type"].as_str() {
        _ if line["type"] == "compacted" => Some(Entry::Compacted),
        Some("item_completed") => item(&payload["item"]),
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
        Some("web_search_call") => call(&json!({"name": "web_search"}), None),
        _ => None,
    };
    Vec::from_iter(entry)
}

fn item(item: &Value) -> Option<Entry> {
    let text = || texts(&item["content"]).join("\n");
    let status = match item["type"].as_str()? {
        "UserMessage" => return Some(Entry::said(Speaker::Owner, text())),
        "AgentMessage" => return Some(Entry::replied(text())),
        "CommandExecution" if item["exit_code"].is_i64() => {
            ToolStatus::Exited(item["exit_code"].as_i64())
        }
        "CommandExecution" | "FileChange" if item["status"] != "completed" => ToolStatus::Failed,
        _ => return None,
    };
    Some(Entry::Returned {
        id: item["id"].as_str()?.into(),
        status,
    })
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
pub fn is_subagents(path: &str) -> bool {
    let mut first = String::new();
    let Ok(file) = platform::open_for_reading(Path::new(path)) else {
        return false;
    };
    let _ = BufReader::new(file.take(MAX_LINE_BYTES as u64)).read_line(&mut first);
    json::parse::<Value>(&first).is_ok_and(|line| line["payload"]["parent_thread_id"].is_string())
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
