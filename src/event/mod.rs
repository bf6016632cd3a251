//! Events, and what hooks add to them.

mod fields;
mod keys;

use chrono::{DateTime, SecondsFormat, Utc};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

pub use fields::Fields;
pub use keys::Stage;
pub(crate) use keys::{EVENTS, EVERY_EVENT, FAMILIES, is_known, unknown};

/// Something that happened in the host, in OpenClaw's shape.
///
/// ```
/// let event = clawhooks::Event::new("session:compact:before", "agent:main:main").with("messageCount", 42);
/// assert_eq!((event.kind.as_str(), event.action.as_str()), ("session", "compact:before"));
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    /// The family, such as `command`, or the name of a stage. It is `type` in JSON.
    #[serde(rename = "type")]
    pub kind: String,
    /// What follows the key's first colon. Empty for a stage.
    #[serde(default, deserialize_with = "null_as_default")]
    pub action: String,
    /// The conversation's key. Events with the same key are handled in order.
    #[serde(default, deserialize_with = "null_as_default")]
    pub session_key: String,
    /// When it happened.
    #[serde(default = "Utc::now", serialize_with = "write_time", deserialize_with = "read_time")]
    pub timestamp: DateTime<Utc>,
    /// The event's data. Unknown fields pass through.
    #[serde(default, deserialize_with = "null_as_default")]
    pub context: Fields,
    /// Text for the person.
    #[serde(default, deserialize_with = "null_as_default")]
    pub messages: Vec<String>,
    #[serde(skip)]
    pub(crate) injections: Vec<Injection>,
    #[serde(skip)]
    pub(crate) notes: Vec<String>,
    #[serde(skip)]
    pub(crate) warnings: Vec<String>,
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
        }
    }

    /// Accepts an event whose `type` holds the whole key.
    pub(crate) fn split_key(mut self) -> Self {
        if let Some((kind, action)) = self.kind.split_once(':').filter(|_| self.action.is_empty()) {
            (self.kind, self.action) = (kind.into(), action.into());
        }
        self
    }

    /// Adds a context field.
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.context.set(field, value);
        self
    }

    /// The whole key, such as `command:new`.
    pub fn key(&self) -> String {
        if self.action.is_empty() { self.kind.clone() } else { format!("{}:{}", self.kind, self.action) }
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
        match self.context.get("senderId")? {
            Value::String(id) => Some(id.clone()),
            Value::Number(id) => Some(id.to_string()),
            _ => None,
        }
    }

    /// The agent, from the context or else from a session key of the form `agent:<id>:…`.
    pub fn agent_id(&self) -> Option<&str> {
        self.context.str("agentId").filter(|id| !id.is_empty()).or_else(|| agent_of(&self.session_key))
    }

    /// Whether people other than the owner may be in this conversation.
    pub fn in_group(&self) -> bool {
        let shared = |chat_type: Option<&str>| matches!(chat_type, Some("group" | "channel"));
        self.key_has(&["group", "channel"])
            || self.session_key.ends_with("@g.us")
            || self.context.get("isGroup") == Some(&Value::Bool(true))
            || shared(self.context.str("chatType"))
            || shared(self.session_entry()["chatType"].as_str())
    }

    /// Whether the session is a subagent's.
    pub fn in_subagent(&self) -> bool {
        self.key_has(&["subagent"])
    }

    /// Whether the host started this run for upkeep, such as a heartbeat. Text that is shown only
    /// once must wait for a real turn.
    pub fn is_upkeep(&self) -> bool {
        matches!(self.context.str("trigger"), Some("heartbeat" | "memory"))
    }

    /// Whether the session key has one of these parts, the agent's id aside.
    pub(crate) fn key_has(&self, parts: &[&str]) -> bool {
        let agent_parts = if agent_of(&self.session_key).is_some() { 2 } else { 0 };
        self.session_key.split(':').skip(agent_parts).any(|part| parts.iter().any(|p| part.eq_ignore_ascii_case(p)))
    }

    /// The host's record of the session; on a reset, of the one that ended. `null` if there is none.
    pub fn session_entry(&self) -> &Value {
        let entry = |field| self.context.get(field).filter(|entry| entry.is_object());
        entry("previousSessionEntry").or_else(|| entry("sessionEntry")).unwrap_or(&Value::Null)
    }

    /// The id of the session's transcript.
    pub fn session_id(&self) -> Option<&str> {
        self.session_entry()["sessionId"].as_str().or_else(|| self.context.str("sessionId"))
    }

    /// Gives the model some text: now on `before_prompt_build`, otherwise in the session's next prompt.
    pub fn inject(&mut self, text: impl Into<String>) {
        self.injections.push(Injection { hook: String::new(), text: text.into(), lasting: false });
    }

    /// On `before_prompt_build`, gives the model text that the hook repeats on every prompt.
    pub fn inject_lasting(&mut self, text: impl Into<String>) {
        self.injections.push(Injection { hook: String::new(), text: text.into(), lasting: true });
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

/// The agent in a session key of the form `agent:<id>:…`.
pub(crate) fn agent_of(session_key: &str) -> Option<&str> {
    Some(session_key.strip_prefix("agent:")?.split_once(':')?.0)
}

/// A time as JavaScript's `toISOString` writes it.
pub(crate) fn iso_time(time: &DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Millis, true)
}

/// Reads RFC 3339 text or milliseconds since 1970.
pub(crate) fn time_of(value: &Value) -> Option<DateTime<Utc>> {
    match value {
        Value::String(text) => text.parse().ok(),
        other => DateTime::from_timestamp_millis(other.as_f64()? as i64),
    }
}

fn write_time<S: Serializer>(time: &DateTime<Utc>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&iso_time(time))
}

fn read_time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<DateTime<Utc>, D::Error> {
    Option::<Value>::deserialize(deserializer)?
        .map_or_else(|| Some(Utc::now()), |value| time_of(&value))
        .ok_or_else(|| serde::de::Error::custom("`timestamp` must be RFC 3339 text or milliseconds since 1970"))
}

fn null_as_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(deserializer: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}
