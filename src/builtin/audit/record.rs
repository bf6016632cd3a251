//! A record before it is chained.

use serde::Serialize;
use serde_json::Value;

use super::arguments;
use crate::base::{json, redact, text};
use crate::model::consent::Job;
use crate::model::conversation::Speaker;
use crate::model::event::{Event, SessionKey, iso_time};
use crate::model::hook::Context;

const MAX_NAME_CHARS: usize = 512;
const MAX_TEXT_CHARS: usize = 2000;

/// The fields that say where a record belongs, and the context fields that each is taken from.
const LINKS: [(&str, &[&str]); 5] = [
    ("host", &["host"]),
    ("project", &["project"]),
    ("turnId", &["turnId", "runId"]),
    ("callId", &["toolCallId"]),
    ("parentSessionKey", &["spawnedBy", "parentSessionKey"]),
];

/// What OpenClaw writes for a sender or source that it does not know.
pub const UNKNOWN: &str = "unknown";

/// One line of the log: OpenClaw's five fields, then any others. It is JSON without the closing brace.
pub struct Record(Vec<u8>);

impl Record {
    /// A record of `action` in the event's session.
    pub fn of(event: &Event, action: &str) -> Self {
        let source = event.channel();
        let mut record = Self(Vec::with_capacity(256));
        record.push("timestamp", &iso_time(&event.timestamp));
        record.push_name("action", action);
        record.push_name("sessionKey", &event.session_key);
        // A subagent has no sender, but someone's request led to it.
        let sender = event
            .sender_id()
            .or_else(|| json::id(event.context.get("requesterId")?));
        record.push_name("senderId", sender.as_deref().unwrap_or(UNKNOWN));
        record.push_name("source", source.unwrap_or(UNKNOWN));
        if let Some(agent) = event
            .agent_id()
            .filter(|agent| Some(*agent) != SessionKey(&event.session_key).agent())
        {
            record.push_name("agentId", agent);
        }
        for (field, sources) in LINKS {
            if let Some(id) = sources.iter().find_map(|source| event.context.str(source)) {
                record.push_name(field, id);
            }
        }
        record
    }

    /// Adds a field, unless its value is null. Long text is cut.
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        match value.into() {
            Value::Null => {}
            Value::String(long) => self.push(field, &text::clip(&long, MAX_TEXT_CHARS)),
            value => self.push(field, &value),
        }
        self
    }

    /// Adds the tool that the event is about, if any, what may be kept of its arguments, and the job or guest that it is for.
    pub fn with_tool(self, event: &Event, cx: &Context) -> Self {
        let session = cx.session(event);
        let job = Job::of(event, &session).map(|job| serde_json::json!(job));
        self.with("job", job)
            .with("guest", (session.speaker == Speaker::Guest).then_some(true))
            .with("tool", event.context.str("toolName"))
            .with("args", arguments::loggable(event, cx))
    }

    /// Adds an error or a reason, without secrets and without the chat text that it may quote.
    pub fn with_text(self, field: &str, event: &Event, cx: &Context, text: Option<&str>) -> Self {
        // Masking comes first, because the label that shows a secret may be part of the chat text.
        self.with(
            field,
            text.map(|text| arguments::without_chat(&redact::mask(text), event, cx)),
        )
    }

    pub(super) fn unclosed(&self) -> &[u8] {
        &self.0
    }

    fn push_name(&mut self, field: &str, name: &str) {
        // Counting characters is only worth its time where there could be too many.
        self.push(
            field,
            &if name.len() > MAX_NAME_CHARS {
                text::clip(name, MAX_NAME_CHARS)
            } else {
                name.into()
            },
        );
    }

    fn push(&mut self, field: &str, value: &impl Serialize) {
        self.0.push(if self.0.is_empty() { b'{' } else { b',' });
        self.0.extend_from_slice(b"\"");
        self.0.extend_from_slice(field.as_bytes());
        self.0.extend_from_slice(b"\":");
        let start = self.0.len();
        serde_json::to_writer(&mut self.0, value).expect("text and JSON values serialize");
        if !is_plain(&self.0[start..]) {
            let json = self.0.split_off(start);
            self.0
                .extend_from_slice(text::one_line(&String::from_utf8_lossy(&json)).as_bytes());
        }
    }
}

/// Whether this is all printable ASCII. JSON lets other characters stand that could drive a terminal.
pub fn is_plain(json: &[u8]) -> bool {
    json.iter()
        .fold(true, |plain, byte| plain & matches!(byte, b' '..=b'~'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_when_its_label_is_chat_text() {
        let event =
            Event::new("on-error", "agent:main:main").with("content", "log in with the password");
        let cx = Context::new(crate::Config::new(crate::Places::new("unused")));
        let error = "could not log in with the password: Xk7dummyQ92vLp";
        let record = Record::of(&event, "error").with_text("error", &event, &cx, Some(error));
        let line = String::from_utf8_lossy(record.unclosed());
        assert!(
            line.contains("could not [chat text not logged]") && !line.contains("Xk7dummy"),
            "{line}"
        );
    }
}
