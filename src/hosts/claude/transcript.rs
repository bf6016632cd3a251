//! What the lines of Claude Code's transcript mean. Most lines in the user's role are not the person's.

use serde_json::Value;

use super::tools;
use crate::conversation::{Entry, Speaker, ToolCall, ToolStatus};
use crate::hosts::coding::transcript::{Format, tagged, texts};

pub const FORMAT: Format = Format {
    types: &["user", "assistant", "attachment", "system"],
    opening_types: &[
        "api-request-route",
        "queue-operation",
        "file-history-snapshot",
        "permission-mode",
        "summary",
    ],
    entries,
};

/// How the texts start that Claude Code itself puts into a user line.
const HOST_TEXTS: [&str; 5] = [
    "<local-command-",
    "<bash-",
    "<system-reminder>",
    "<ide_",
    "[Request interrupted",
];

pub fn is_task_notice(text: &str) -> bool {
    text.trim_start().starts_with("<task-notification>")
}

fn entries(line: &Value) -> Vec<Entry> {
    if [
        "isSidechain",
        "isMeta",
        "isCompactSummary",
        "isApiErrorMessage",
    ]
    .iter()
    .any(|mark| line[mark] == true)
    {
        return Vec::new();
    }
    let content = &line["message"]["content"];
    let blocks = || content.as_array().into_iter().flatten();
    let attachment = &line["attachment"];
    match line["type"].as_str() {
        Some("assistant") => blocks().filter_map(from_model).collect(),
        Some("user") if blocks().any(|block| block["type"] == "tool_result") => blocks()
            .filter_map(|block| result(block, &line["toolUseResult"]))
            .collect(),
        Some("user") => turn(content, line["promptSource"] == "system"),
        // What was typed during a turn.
        Some("attachment") if attachment["type"] == "queued_command" => turn(
            &attachment["prompt"],
            attachment["commandMode"] != "prompt" || attachment["isMeta"] == true,
        ),
        Some("system") if line["subtype"] == "compact_boundary" => vec![Entry::Compacted],
        _ => Vec::new(),
    }
}

fn turn(content: &Value, is_from_host: bool) -> Vec<Entry> {
    let mut parts = texts(content);
    let is_only_media = parts.is_empty() && content.is_array();
    parts.retain(|text| {
        !HOST_TEXTS
            .iter()
            .any(|start| text.trim_start().starts_with(start))
    });
    let text = parts.join("\n");
    if is_from_host || is_task_notice(&text) {
        let ended = tagged(&text, "task-id").map(|id| Entry::Ended { id: id.into() });
        return [Entry::said(Speaker::Host, "")]
            .into_iter()
            .chain(ended)
            .collect();
    }
    if text.starts_with("<command-") {
        return match tagged(&text, "command-args").filter(|words| !words.is_empty()) {
            Some(words) if tagged(&text, "command-name") != Some("/compact") => {
                vec![Entry::said(Speaker::Owner, words)]
            }
            _ => vec![Entry::Commanded { by: Speaker::Owner }],
        };
    }
    if text.is_empty() && !is_only_media {
        Vec::new()
    } else {
        vec![Entry::said(Speaker::Owner, text)]
    }
}

fn from_model(block: &Value) -> Option<Entry> {
    if block["type"] == "text" {
        return Some(Entry::replied(block["text"].as_str()?));
    }
    let (id, name, params) = (
        block["id"].as_str()?,
        block["name"].as_str()?,
        &block["input"],
    );
    let actions = tools::actions(name, params);
    Some(Entry::Called(ToolCall {
        id: id.into(),
        name: name.into(),
        params: params.clone(),
        actions,
    }))
}

fn result(block: &Value, details: &Value) -> Option<Entry> {
    let status = if let Some(task) = tools::background_id(details) {
        ToolStatus::Running(task.into())
    } else if block["is_error"] == true {
        let code = texts(&block["content"])
            .first()
            .and_then(|error| tools::exit_code(error));
        code.map_or(ToolStatus::Failed, |code| ToolStatus::Exited(Some(code)))
    } else if details["stdout"].is_string() {
        ToolStatus::Exited(Some(0))
    } else {
        return None;
    };
    Some(Entry::Returned {
        id: block["tool_use_id"].as_str()?.into(),
        status,
    })
}
