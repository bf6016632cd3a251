//! One OpenClaw message. Its content is decoded only on demand, as most bytes are tool output.

use std::ops::ControlFlow;

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::base::json;
use crate::model::conversation::Sender;

/// Who a message is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    #[serde(alias = "User", alias = "USER")]
    User,
    #[serde(alias = "Assistant", alias = "ASSISTANT")]
    Assistant,
    #[serde(alias = "tool")]
    ToolResult,
    /// Summaries, runtime context and whatever else a host keeps.
    #[serde(other)]
    Other,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Message<'a> {
    pub role: Role,
    /// A string, or an array of blocks such as `text` and `toolCall`.
    #[serde(borrow)]
    pub content: Option<&'a RawValue>,
    /// On a tool result: the call that it answers, and what the tool reported beside its text.
    #[serde(default)]
    pub tool_call_id: Value,
    #[serde(borrow)]
    pub details: Option<&'a RawValue>,
    #[serde(default)]
    pub is_error: Value,
    #[serde(default)]
    pub timestamp: Value,
    #[serde(borrow)]
    model: Option<&'a RawValue>,
    #[serde(default)]
    pub custom_type: Value,
    #[serde(default)]
    idempotency_key: Value,
    #[serde(default)]
    provenance: Value,
    #[serde(default, rename = "__openclaw")]
    marks: Marks,
}

/// What OpenClaw knows about a message's origin.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Marks {
    sender_is_owner: Value,
    sender_name: Value,
    sender_id: Value,
    sender_identity: Value,
    run_id: Value,
    turn_tainted: Value,
    result_content_source: Value,
}

impl Message<'_> {
    /// All text blocks, as stored.
    pub fn text(&self) -> String {
        let content = self
            .content
            .and_then(|content| json::parse(content.get()).ok());
        match content {
            Some(Value::String(text)) => text,
            Some(Value::Array(blocks)) => {
                let is_text = |block: &&Value| {
                    matches!(
                        block["type"].as_str(),
                        Some("text" | "input_text" | "output_text")
                    )
                };
                blocks
                    .iter()
                    .filter(is_text)
                    .filter_map(|block| block["text"].as_str())
                    .collect::<Vec<_>>()
                    .join("\n")
            }
            _ => String::new(),
        }
    }

    /// OpenClaw's word on whether the owner wrote this user message.
    pub fn owner_mark(&self) -> Option<bool> {
        self.marks.sender_is_owner.as_bool()
    }

    pub fn sender(&self) -> Sender {
        Sender {
            id: json::id(&self.marks.sender_id),
            channel: self.channel().map(Into::into),
            name: self.marks.sender_name.as_str().map(Into::into),
        }
    }

    /// The channel on which the sender has that id.
    pub fn channel(&self) -> Option<&str> {
        self.marks.sender_identity["pluginId"].as_str()
    }

    /// Whether OpenClaw marks it as shaped by outside content, such as a fetched page.
    pub fn is_tainted(&self) -> bool {
        self.marks.turn_tainted == true || self.marks.result_content_source == "network"
    }

    /// Whether it only records the delivery of a text: a reply that may be stored as well, or a hook's message.
    pub fn is_delivery_mirror(&self) -> bool {
        self.model
            .is_some_and(|model| model.get() == "\"delivery-mirror\"")
    }

    /// The session of the subagent whose result this is, or passes on. 2026.9.6 stores no turn for
    /// the result, only the reply to it, whose run is `announce:v1:SESSION:RUN`.
    pub fn announced_subagent(&self) -> Option<&str> {
        let run = self
            .marks
            .run_id
            .as_str()
            .or(self.idempotency_key.as_str())
            .unwrap_or_default();
        if let Some(rest) = run.strip_prefix("announce:") {
            let session_and_run = rest
                .trim_start_matches("v1:")
                .trim_end_matches(":text-direct");
            return Some(
                session_and_run
                    .rsplit_once(':')
                    .map_or(session_and_run, |(session, _)| session),
            );
        }
        self.provenance["sourceSessionKey"]
            .as_str()
            .filter(|_| self.provenance["sourceTool"] != "sessions_send")
    }

    pub fn provenance(&self) -> Option<&str> {
        self.provenance["kind"].as_str()
    }

    /// The id, the tool and the arguments of each call in an assistant message.
    pub fn tool_calls(&self) -> Vec<(String, String, Value)> {
        let content = self.content.map_or("", RawValue::get);
        if !content.starts_with('[') || !content.contains("\"tool") {
            return Vec::new();
        }
        let blocks: Vec<Block> = json::parse(content).unwrap_or_default();
        let calls = blocks
            .into_iter()
            .filter(|block| block.kind.starts_with("tool"));
        calls
            .filter_map(|block| Some((block.id.unwrap_or_default(), block.name?, block.arguments)))
            .collect()
    }
}

#[derive(Deserialize)]
struct Block {
    #[serde(rename = "type", default)]
    kind: String,
    id: Option<String>,
    name: Option<String>,
    #[serde(default, alias = "input")]
    arguments: Value,
}

/// What a transcript holds besides settings and bookkeeping.
pub enum StoredLine<'a> {
    Message(&'a Message<'a>),
    Compaction(Option<DateTime<Utc>>),
    Reset(Option<DateTime<Utc>>),
}

/// Takes each stored line, newest first; `None` is one that cannot be decoded.
pub type LineVisitor<'a> = &'a mut dyn FnMut(Option<&str>) -> ControlFlow<()>;

/// The longest line that is read. A longer one counts as damaged.
pub const MAX_ENTRY_BYTES: usize = 64 << 20;
