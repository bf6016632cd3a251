//! Builds and reads the common events without spelling their keys and fields.

use serde_json::Value;

use super::data::Event;
use super::keys::Stage;

/// An event by its kind, with that kind's main fields. A missing text reads as empty.
///
/// ```
/// use clawhooks::{Event, View};
///
/// let event = Event::message("agent:main:main", "hello");
/// assert_eq!(event.view(), View::Message("hello"));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum View<'a> {
    /// `pre-process`, with the person's message.
    Message(&'a str),
    /// `before_agent_reply`, with the person's message.
    BeforeReply(&'a str),
    /// `before_prompt_build`, with the person's message.
    Prompt(&'a str),
    /// `before_tool_call`, with the tool's name and its arguments.
    BeforeToolCall(&'a str, &'a Value),
    /// `after_tool_call`, likewise. [`Event::error`] says whether it failed.
    AfterToolCall(&'a str, &'a Value),
    /// `before_agent_finalize`, with the agent's last message.
    BeforeFinish(&'a str),
    /// `post-process`, with the outgoing text.
    Reply(&'a str),
    /// `on-error`. [`Event::error`] has the error.
    Error,
    /// `session:compact:before`
    BeforeCompaction,
    /// `session:compact:after`
    AfterCompaction,
    /// `/new`, `/reset` or an automatic reset.
    ConversationEnded,
    /// Any other event.
    Other,
}

impl Event {
    /// `pre-process`: a person's message has come in.
    pub fn message(session_key: impl Into<String>, content: &str) -> Self {
        Self::new(Stage::PreProcess.key(), session_key).with("content", content)
    }

    /// `before_agent_reply`: the agent is about to answer this message.
    pub fn before_reply(session_key: impl Into<String>, content: &str) -> Self {
        Self::new(Stage::BeforeAgentReply.key(), session_key).with("content", content)
    }

    /// `before_prompt_build`: the model is about to be asked about this message.
    pub fn prompt(session_key: impl Into<String>, content: &str) -> Self {
        Self::new(Stage::BeforePromptBuild.key(), session_key).with("content", content)
    }

    /// `before_tool_call`
    pub fn before_tool_call(session_key: impl Into<String>, tool: &str, params: Value) -> Self {
        Self::new(Stage::BeforeToolCall.key(), session_key)
            .with("toolName", tool)
            .with("params", params)
    }

    /// `after_tool_call`, with the call's error if it failed.
    pub fn after_tool_call(
        session_key: impl Into<String>,
        tool: &str,
        params: Value,
        error: Option<&str>,
    ) -> Self {
        let event = Self::new(Stage::AfterToolCall.key(), session_key);
        event
            .with("toolName", tool)
            .with("params", params)
            .with("error", error)
    }

    /// `before_agent_finalize`: the agent is about to end its turn with this message.
    pub fn before_finish(session_key: impl Into<String>, content: &str) -> Self {
        Self::new(Stage::BeforeAgentFinalize.key(), session_key).with("content", content)
    }

    /// `post-process`: this text is about to be sent.
    pub fn reply(session_key: impl Into<String>, content: &str) -> Self {
        Self::new(Stage::PostProcess.key(), session_key).with("content", content)
    }

    /// `on-error`: the model failed on this message.
    pub fn model_error(session_key: impl Into<String>, content: &str, error: &str) -> Self {
        let event = Self::new(Stage::OnError.key(), session_key);
        event
            .with("source", "model")
            .with("content", content)
            .with("error", error)
    }

    /// `session:compact:before`
    pub fn before_compaction(session_key: impl Into<String>) -> Self {
        Self::new("session:compact:before", session_key)
    }

    /// `session:compact:after`
    pub fn after_compaction(session_key: impl Into<String>) -> Self {
        Self::new("session:compact:after", session_key)
    }

    /// `command:new`: the person has ended the conversation, to start another.
    pub fn new_conversation(session_key: impl Into<String>) -> Self {
        Self::new("command:new", session_key)
    }

    /// Says who sent the message or command, and whether they are the owner.
    pub fn sent_by(self, sender_id: &str, is_owner: bool) -> Self {
        self.with("senderId", sender_id)
            .with("senderIsOwner", is_owner)
    }

    /// The event by its kind.
    pub fn view(&self) -> View<'_> {
        let content = || self.content().unwrap_or_default();
        let tool = || self.context.str("toolName").unwrap_or_default();
        let params = || self.context.get("params").unwrap_or(&Value::Null);
        match self.stage() {
            Some(Stage::PreProcess) => View::Message(content()),
            Some(Stage::BeforeAgentReply) => View::BeforeReply(content()),
            Some(Stage::BeforePromptBuild) => View::Prompt(content()),
            Some(Stage::BeforeToolCall) => View::BeforeToolCall(tool(), params()),
            Some(Stage::AfterToolCall) => View::AfterToolCall(tool(), params()),
            Some(Stage::BeforeAgentFinalize) => View::BeforeFinish(content()),
            Some(Stage::PostProcess) => View::Reply(content()),
            Some(Stage::OnError) => View::Error,
            None if self.is("session:compact:before") => View::BeforeCompaction,
            None if self.is("session:compact:after") => View::AfterCompaction,
            None if self.ends_conversation() => View::ConversationEnded,
            None => View::Other,
        }
    }
}
