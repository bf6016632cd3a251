//! One OpenClaw message. Its content is decoded only on demand, as most bytes are tool output.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::json;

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
    turn_tainted: Value,
    result_content_source: Value,
}

impl Message<'_> {
    /// All text blocks, as stored.
    pub fn text(&self) -> String {
        let content = self.content.and_then(|content| json::parse(content.get()).ok());
        match content {
            Some(Value::String(text)) => text,
            Some(Value::Array(blocks)) => {
                let is_text =
                    |block: &&Value| matches!(block["type"].as_str(), Some("text" | "input_text" | "output_text"));
                blocks.iter().filter(is_text).filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
            }
            _ => String::new(),
        }
    }

    /// Whether the owner wrote this user message. An unmarked one is theirs, except in a group.
    pub fn is_owners(&self, in_group: bool) -> bool {
        self.marks.sender_is_owner.as_bool().unwrap_or(!in_group)
    }

    /// The sender's name, else their id.
    pub fn sender(&self) -> Option<&str> {
        self.marks.sender_name.as_str().or(self.marks.sender_id.as_str())
    }

    /// Whether OpenClaw marks it as shaped by outside content, such as a fetched page.
    pub fn is_tainted(&self) -> bool {
        self.marks.turn_tainted == true || self.marks.result_content_source == "network"
    }

    /// Whether it only records the delivery of a reply, which may be stored as well.
    pub fn is_delivery_mirror(&self) -> bool {
        self.model.is_some_and(|model| model.get() == "\"delivery-mirror\"")
    }

    /// The session of the subagent whose result this is.
    pub fn announced_subagent(&self) -> Option<&str> {
        self.provenance["sourceSessionKey"].as_str().filter(|_| self.provenance["sourceTool"] != "sessions_send")
    }

    pub(super) fn provenance(&self) -> Option<&str> {
        self.provenance["kind"].as_str()
    }
}
