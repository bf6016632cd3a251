//! Reads tool results, and the host's notices that background work has ended.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::message::Message;
use crate::base::{json, text};
use crate::model::conversation::ToolStatus;

/// A tool's status is in the first or the last bytes of its output, so no more of it is searched.
const STATUS_BYTES: usize = 600;
/// The notice that OpenClaw puts before outside text ends within this many bytes.
const OUTSIDE_NOTICE_BYTES: usize = 2000;

/// What a tool reported beside its text. A wrapper has its inner call's in `result`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Details {
    status: Value,
    child_session_key: Option<String>,
    session_id: Option<String>,
    run_id: Option<String>,
    approval_id: Option<String>,
    exit_code: Option<i64>,
    external_content: Value,
    result: Value,
}

/// What a result says of its call.
pub struct Outcome {
    pub status: Option<ToolStatus>,
    /// It holds text from outside, such as a web page.
    pub tainted: bool,
}

/// A call that a Code Mode cell or a `tool_call` made, stored together with its result.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Nested {
    #[serde(default)]
    pub tool_call_id: String,
    pub parent_tool_call_id: Option<String>,
    pub tool_name: String,
    #[serde(default)]
    pub input: Value,
    #[serde(default)]
    result: Value,
    #[serde(default)]
    is_error: Value,
}

impl Nested {
    pub fn of(message: &Message) -> Option<Self> {
        let details = message
            .details
            .filter(|_| message.custom_type == "openclaw.nested-tool.v1")?;
        json::parse(details.get()).ok()
    }

    pub fn outcome(&self) -> Outcome {
        let details = Details::deserialize(&self.result["details"]).unwrap_or_default();
        judge(
            details,
            self.is_error == true,
            &self.result["content"].to_string(),
        )
    }
}

pub fn outcome(message: &Message) -> Outcome {
    let mut details: Details = message
        .details
        .and_then(|details| json::parse(details.get()).ok())
        .unwrap_or_default();
    if details.result["details"].is_object() {
        details = Details::deserialize(&details.result["details"]).unwrap_or_default();
    }
    let outcome = judge(
        details,
        message.is_error == true,
        message.content.map_or("", RawValue::get),
    );
    Outcome {
        tainted: outcome.tainted || message.is_tainted(),
        ..outcome
    }
}

/// `content` is undecoded JSON.
fn judge(details: Details, is_error: bool, content: &str) -> Outcome {
    let start = &content[..content.floor_char_boundary(OUTSIDE_NOTICE_BYTES)];
    let tainted = details.external_content["untrusted"] == true
        || start.contains("<<<EXTERNAL_UNTRUSTED_CONTENT");
    let status = match details.status.as_str() {
        _ if is_error => Some(ToolStatus::Failed),
        Some("accepted") => details
            .child_session_key
            .or(details.run_id)
            .map(ToolStatus::Running),
        Some("running") => details.session_id.map(ToolStatus::Running),
        Some("approval-pending") => details.approval_id.map(ToolStatus::AwaitsApproval),
        Some("completed" | "killed") => Some(ToolStatus::Exited(details.exit_code)),
        Some("error" | "failed" | "forbidden" | "blocked") => Some(ToolStatus::Failed),
        _ => status_in_text(content),
    };
    Outcome { status, tainted }
}

/// Some hosts drop `details`. This searches the undecoded JSON, in which quotes are escaped.
fn status_in_text(content: &str) -> Option<ToolStatus> {
    regex!(
        START = {
            let started =
                r#"(?:Command still running \(session |childSessionKey\\": ?\\")([\w:.-]+)"#;
            let held = r"Approval required \(id (?:[\w-]+, full )?([\w-]+)";
            format!(r#"(?-u){started}|{held}|status\\": ?\\"(?:error|forbidden)"#)
        }
    );
    let Some(found) = START.captures(&content[..content.floor_char_boundary(STATUS_BYTES)]) else {
        let ending = text::ending(content, STATUS_BYTES);
        return (ending.contains("Process exited") || ending.contains("Process stopped"))
            .then_some(ToolStatus::Exited(None));
    };
    Some(match (found.get(1), found.get(2)) {
        (Some(id), _) => ToolStatus::Running(id.as_str().into()),
        (_, Some(id)) => ToolStatus::AwaitsApproval(id.as_str().into()),
        _ => ToolStatus::Failed,
    })
}

/// The ids of the work and the approvals that a message from outside the agent reports as over.
pub fn ended(message: &Message) -> Vec<String> {
    regex!(
        NOTICE = {
            let subagent = r"source: subagent(?:\\r)?\\nsession_key: ([\w:.-]+)";
            let command = r"Exec (?:completed|failed|finished|denied) \((?:[\w=-]+ id=)?([\w-]+)";
            format!(r"(?-u){subagent}|{command}|/approve ([\w-]+) (?:allow|deny)")
        }
    );
    let content = message.content.map_or("", RawValue::get);
    if !["source: subagent", "Exec ", "/approve "]
        .iter()
        .any(|sign| content.contains(sign))
    {
        return Vec::from_iter(message.announced_subagent().map(Into::into));
    }
    let notices = NOTICE.captures_iter(content);
    let ids = notices.filter_map(|notice| Some(notice.iter().skip(1).flatten().next()?.as_str()));
    ids.chain(message.announced_subagent())
        .map(Into::into)
        .collect()
}
