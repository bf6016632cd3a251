//! What the lines of Claude Code's transcript mean. Most lines in the user's role are not the person's.

use serde_json::Value;

use super::{prompt, tools};
use crate::hosts::coding::transcript::{Format, tagged, texts};
use crate::model::conversation::{Entry, Speaker, ToolCall, ToolStatus};
use crate::model::effects;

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
    is_subagents: |_| false,
};

/// How the texts start that Claude Code itself puts into a user line.
const HOST_TEXTS: [&str; 5] = [
    "<local-command-",
    "<bash-",
    "<system-reminder>",
    "<ide_",
    "[Request interrupted",
];

/// The commands whose arguments are no request: Claude Code's own, and ours.
const SETTING_COMMANDS: &str = "add-dir agents clear color compact config context copy cost effort export fast help hooks ide login loop \
    mcp memory model output-style permissions plugin plugins rename resume rewind sandbox skills status theme usage audit notes rules";
/// A refusal has this before what the person typed.
const REFUSAL_WORDS: &str = "the user said:\n";

fn entries(line: &Value) -> Vec<Entry> {
    // A scheduled prompt is marked as meta too, and starts a turn that is not the person's.
    if line["type"] == "user" && line["isSidechain"] != true && is_automatic(line) {
        return turn(&line["message"]["content"], true);
    }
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
        Some("user") if blocks().any(|block| block["type"] == "tool_result") => {
            let details = &line["toolUseResult"];
            blocks()
                .flat_map(|block| {
                    result(block, details)
                        .into_iter()
                        .chain(persons_words(block, details))
                })
                .collect()
        }
        Some("user") => turn(content, false),
        // What was typed during a turn.
        Some("attachment") if attachment["type"] == "queued_command" => turn(
            &attachment["prompt"],
            attachment["commandMode"] != "prompt"
                || attachment["isMeta"] == true
                || is_automatic(attachment),
        ),
        Some("system") if line["subtype"] == "compact_boundary" => vec![Entry::Compacted],
        _ => Vec::new(),
    }
}

fn is_automatic(line: &Value) -> bool {
    let has_other_source = line["promptSource"].as_str().is_some_and(|source| {
        source == "system" || source.ends_with("_wakeup") || source == "poll_event"
    });
    has_other_source
        || line["origin"]["kind"]
            .as_str()
            .is_some_and(|kind| kind != "human")
}

fn turn(content: &Value, is_automatic: bool) -> Vec<Entry> {
    let mut parts = texts(content);
    let is_only_media = parts.is_empty() && content.is_array();
    parts.retain(|text| {
        !HOST_TEXTS
            .iter()
            .any(|start| text.trim_start().starts_with(start))
    });
    let text = parts.join("\n");
    let said = prompt::unwrap(&text);
    if is_automatic || !said.by.is_person() {
        let ended = tagged(&text, "task-id").map(|id| Entry::Ended { id: id.into() });
        let by = if said.by == Speaker::Agent {
            Speaker::Agent
        } else {
            Speaker::Host
        };
        return [Entry::said(by, "")].into_iter().chain(ended).collect();
    }
    if text.starts_with("<command-") {
        let name = tagged(&text, "command-name")
            .unwrap_or_default()
            .trim_start_matches('/');
        return match tagged(&text, "command-args").filter(|words| !words.is_empty()) {
            Some(words)
                if !SETTING_COMMANDS
                    .split_whitespace()
                    .any(|known| known == name) =>
            {
                vec![prompt::unwrap(words).into_entry()]
            }
            _ => vec![Entry::Commanded { by: Speaker::Owner }],
        };
    }
    if text.is_empty() && !is_only_media {
        Vec::new()
    } else {
        vec![said.into_entry()]
    }
}

/// What the person typed when they refused a call, or answered the model's questions.
fn persons_words(block: &Value, details: &Value) -> Vec<Entry> {
    if let Some(answers) = details["answers"]
        .as_object()
        .filter(|_| details["questions"].is_array())
    {
        let exchange = |(question, answer): (&String, &Value)| {
            Some([
                Entry::replied(question),
                Entry::said(Speaker::Owner, answer.as_str()?.trim()),
            ])
        };
        return answers.iter().filter_map(exchange).flatten().collect();
    }
    let refusal = texts(&block["content"])
        .into_iter()
        .find(|text| block["is_error"] == true && text.starts_with("The user doesn't want to"));
    let words = refusal
        .and_then(|text| text.split_once(REFUSAL_WORDS))
        .map(|(_, words)| words);
    // Claude Code puts sentences of its own there too.
    let words = words
        .filter(|words| !words.starts_with("The user "))
        .and_then(|words| words.split("\n\nNote: The user's next message").next());
    Vec::from_iter(words.map(|words| prompt::unwrap(words).into_entry()))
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
    let actions = effects::tools::actions(name, params);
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
    } else if let Some(id) = details["task"]["id"].as_str() {
        ToolStatus::Created(id.into())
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
