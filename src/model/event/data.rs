//! The event itself.

use std::any::Any;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::attachments::Attachments;
use super::call_cache::CallCache;
use super::fields::Fields;
use super::keys::Stage;
use super::session_key::SessionKey;
use super::time;
use crate::base::json;
use crate::model::conversation::Entry;

/// Something that happened in the host.
///
/// ```
/// let event = clawhooks::Event::new("session:compact:before", "agent:main:main").with("messageCount", 42);
/// assert_eq!((event.kind.as_str(), event.action.as_str()), ("session", "compact:before"));
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", from = "WireEvent")]
pub struct Event {
    /// The family, such as `command`, or the name of a stage. It is `type` in JSON.
    #[serde(rename = "type")]
    pub kind: String,
    /// What follows the key's first colon. Empty for a stage.
    pub action: String,
    /// The conversation's key. Events with the same key are handled in order.
    pub session_key: String,
    /// When it happened.
    #[serde(serialize_with = "time::write")]
    pub timestamp: DateTime<Utc>,
    /// The event's data. Unknown fields pass through.
    pub context: Fields,
    /// Text for the person.
    pub messages: Vec<String>,
    #[serde(skip)]
    pub(crate) injections: Vec<Injection>,
    #[serde(skip)]
    pub(crate) notes: Vec<String>,
    #[serde(skip)]
    pub(crate) warnings: Vec<String>,
    /// The conversation, where a Rust host gave it with the event. Oldest first.
    #[serde(skip)]
    pub(crate) conversation: Option<Arc<[Entry]>>,
    /// The message was held, and its sender has said yes.
    #[serde(skip)]
    pub(crate) confirmed: bool,
    #[serde(skip)]
    pub(crate) raised: Vec<Event>,
    #[serde(skip)]
    pub(crate) attachments: Attachments,
    #[serde(skip)]
    pub(crate) call: CallCache,
}

/// An event as hosts write it: any field but `type` may be absent or `null`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireEvent {
    #[serde(rename = "type")]
    kind: String,
    action: Option<String>,
    session_key: Option<String>,
    #[serde(default = "Utc::now", deserialize_with = "time::read")]
    timestamp: DateTime<Utc>,
    context: Option<Fields>,
    messages: Option<Vec<String>>,
}

impl From<WireEvent> for Event {
    fn from(wire: WireEvent) -> Self {
        // `type` may hold the whole key.
        let mut event = Self::new(&wire.kind, wire.session_key.unwrap_or_default());
        if let Some(action) = wire.action.filter(|action| !action.is_empty()) {
            event.kind = wire.kind;
            event.action = action;
        }
        event.timestamp = wire.timestamp;
        event.context = wire.context.unwrap_or_default();
        event.messages = wire.messages.unwrap_or_default();
        event
    }
}

/// Text for the model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Injection {
    /// The hook that gave it.
    pub hook: String,
    /// The text.
    pub text: String,
    /// It comes back unchanged on every prompt, so it belongs where the host's prompt cache covers it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lasting: bool,
    /// It waits for the person whose session it is.
    #[serde(skip)]
    pub(crate) personal: bool,
}

impl Event {
    /// An event that happens now. The key splits at its first colon.
    pub fn new(key: &str, session_key: impl Into<String>) -> Self {
        let (kind, action) = key.split_once(':').unwrap_or((key, ""));
        Self {
            kind: kind.into(),
            action: action.into(),
            session_key: session_key.into(),
            timestamp: Utc::now(),
            context: Fields::default(),
            messages: Vec::new(),
            injections: Vec::new(),
            notes: Vec::new(),
            warnings: Vec::new(),
            conversation: None,
            confirmed: false,
            raised: Vec::new(),
            attachments: Attachments::default(),
            call: CallCache::default(),
        }
    }

    /// Has the runtime dispatch `event` once this one's hooks have run, in the same session and with
    /// the same sender. What its own hooks raise is dropped.
    pub fn raise(&mut self, event: Event) {
        self.raised.push(event);
    }

    /// Adds a context field.
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.context.set(field, value);
        self
    }

    /// Gives the event its conversation, oldest first, in place of any transcript of the host's.
    pub fn with_conversation(mut self, entries: impl IntoIterator<Item = Entry>) -> Self {
        self.conversation = Some(entries.into_iter().collect());
        self
    }

    /// A copy with only those of its context fields that are named.
    pub(crate) fn with_only(&self, fields: &[&str]) -> Self {
        let mut copy = Self::new(&self.key(), &self.session_key);
        copy.timestamp = self.timestamp;
        for (name, value) in fields
            .iter()
            .filter_map(|name| Some((name, self.context.get(name)?)))
        {
            copy.context.set(name, value.clone());
        }
        copy
    }

    /// The key of the session in which a person can answer. A subagent has no chat, so it uses its parent's.
    pub fn chat_key(&self) -> &str {
        self.context
            .str("parentSessionKey")
            .or(self.context.str("spawnedBy"))
            .unwrap_or(&self.session_key)
    }

    /// Adds text for the person, unless it is there already.
    pub fn tell(&mut self, text: String) {
        if !self.messages.contains(&text) {
            self.messages.push(text);
        }
    }

    /// The whole key, such as `command:new`.
    pub fn key(&self) -> String {
        if self.action.is_empty() {
            self.kind.clone()
        } else {
            format!("{}:{}", self.kind, self.action)
        }
    }

    /// Whether the event has exactly this key.
    pub fn is(&self, key: &str) -> bool {
        key.split_once(':').unwrap_or((key, "")) == (self.kind.as_str(), self.action.as_str())
    }

    /// The stage, if the event is one.
    pub fn stage(&self) -> Option<Stage> {
        Stage::from_key(&self.kind)
    }

    /// Whether a conversation ends here: `/new`, `/reset` or an automatic reset.
    pub fn ends_conversation(&self) -> bool {
        self.is("command:new") || self.is("command:reset") || self.is("session:auto-reset")
    }

    /// The message text of a stage or of a `message` event.
    pub fn content(&self) -> Option<&str> {
        self.context.str("content")
    }

    /// Who sent the message or command. Hosts write it as a string or as a number.
    pub fn sender_id(&self) -> Option<String> {
        json::id(self.context.get("senderId")?)
    }

    /// The channel that the message or command came through.
    pub fn channel(&self) -> Option<&str> {
        ["commandSource", "channel", "channelId"]
            .into_iter()
            .find_map(|field| self.context.str(field))
    }

    /// For a message that starts with a slash: the command's name, and what follows it.
    pub fn chat_command(&self) -> Option<(&str, &str)> {
        let is_message = matches!(
            self.stage(),
            Some(Stage::PreProcess | Stage::BeforeAgentReply)
        );
        // The person has a command of their own with this name, which wins.
        if !is_message || self.context.get("isOwnCommand") == Some(&Value::Bool(true)) {
            return None;
        }
        let line = self.content()?.trim().strip_prefix('/')?;
        let (name, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        // In a group, Telegram adds the bot's name.
        Some((name.split('@').next()?, arguments.trim()))
    }

    /// Why a tool call or a turn failed, if it did. Hosts give an error as text, as an object or as
    /// an `exitCode`, and its absence in several ways.
    pub fn error(&self) -> Option<String> {
        match self.context.get("error") {
            Some(Value::String(text)) if !text.is_empty() => Some(text.clone()),
            None | Some(Value::Null | Value::Bool(false) | Value::String(_)) => {
                let code = self.context.get("exitCode")?.as_i64()?;
                (code != 0).then(|| format!("exit code {code}"))
            }
            Some(error) => Some(
                error["message"]
                    .as_str()
                    .map_or_else(|| error.to_string(), Into::into),
            ),
        }
    }

    /// Names a tool call in the same way before it and after it.
    pub fn call_key(&self) -> String {
        let params = || self.context.json("params").map(|params| params.get());
        let id = self
            .context
            .str("toolCallId")
            .or_else(params)
            .unwrap_or_default();
        crate::base::text::digest(format!(
            "{} {} {id}",
            self.session_key,
            self.context.str("toolName").unwrap_or_default()
        ))
    }

    /// Leaves a value for the later hooks and the observers. Scripts and hosts do not see it.
    ///
    /// ```
    /// struct Ticket(u32);
    ///
    /// let mut event = clawhooks::Event::new_conversation("chat");
    /// event.attach(Ticket(7));
    /// assert_eq!(event.attached::<Ticket>().map(|ticket| ticket.0), Some(7));
    /// ```
    pub fn attach<T: Any + Send + Sync>(&mut self, value: T) {
        self.attachments.add(value);
    }

    /// The last value of this type that a hook has left.
    pub fn attached<T: Any>(&self) -> Option<&T> {
        self.attachments.last()
    }

    /// On `after_tool_call`: whether the call ran. OpenClaw also reports a refused one, as an error.
    pub fn has_run(&self) -> bool {
        (self.error().is_none() && !self.was_skipped())
            || self
                .context
                .get("exitCode")
                .is_some_and(|code| code.is_number())
    }

    /// Whether the host dropped the call unstarted, as OpenClaw does when a message arrives meanwhile.
    pub fn was_skipped(&self) -> bool {
        let says_so =
            |field| self.context.str(field) == Some("Skipped to process an incoming message.");
        self.context.get("skipped") == Some(&Value::Bool(true))
            || says_so("error")
            || says_so("output")
    }

    /// The agent, from the context or else from a session key of the form `agent:<id>:…`.
    pub fn agent_id(&self) -> Option<&str> {
        self.context
            .str("agentId")
            .filter(|id| !id.is_empty())
            .or_else(|| SessionKey(&self.session_key).agent())
    }

    /// Whether the host started this run for upkeep, such as a heartbeat. Text that is shown only
    /// once must wait for a real turn.
    pub fn is_upkeep(&self) -> bool {
        matches!(self.context.str("trigger"), Some("heartbeat" | "memory"))
    }

    /// Gives the model some text: now on `before_prompt_build` and, where the host can, on `after_tool_call`; otherwise in the session's next prompt.
    pub fn inject(&mut self, text: impl Into<String>) {
        self.injections.push(Injection {
            hook: String::new(),
            text: text.into(),
            lasting: false,
            personal: false,
        });
    }

    /// On `before_prompt_build`, gives the model text that the hook repeats on every prompt.
    pub fn inject_lasting(&mut self, text: impl Into<String>) {
        self.injections.push(Injection {
            hook: String::new(),
            text: text.into(),
            lasting: true,
            personal: false,
        });
    }

    /// Like [`inject`](Self::inject), for text that holds the owner's words. In a direct session that
    /// several people share, it waits for the owner's next message.
    pub fn inject_personal(&mut self, text: impl Into<String>) {
        self.injections.push(Injection {
            hook: String::new(),
            text: text.into(),
            lasting: false,
            personal: true,
        });
    }

    /// What hooks have given the model so far.
    pub fn injections(&self) -> &[Injection] {
        &self.injections
    }

    /// The problems that the running hook has told of.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Tells the report what the running hook did.
    pub fn note(&mut self, text: impl ToString) {
        self.notes.push(text.to_string());
    }

    /// Tells the report, the log and `clawhooks status` of a problem that the running hook got past.
    pub fn warn(&mut self, text: impl ToString) {
        self.warnings.push(text.to_string());
    }
}
