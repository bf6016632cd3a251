//! One message or tool call that waits for a "yes".

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::last_message::LastMessage;
use crate::base::redact;
use crate::base::text::digest;
use crate::model::conversation::ToolCall;
use crate::model::event::{Event, Fields, Stage};

pub const WAIT: Duration = Duration::from_secs(300);
/// What the audit log needs of the event, once its question is answered.
const KEPT_FIELDS: [&str; 20] = [
    "jobId",
    "jobName",
    "trigger",
    "isScripted",
    "senderIsOwner",
    "host",
    "project",
    "senderId",
    "channel",
    "channelId",
    "agentId",
    "incognito",
    "toolName",
    "toolCallId",
    "params",
    "runId",
    "turnId",
    "requesterId",
    "spawnedBy",
    "parentSessionKey",
];
const MAX_KEPT_FIELD_BYTES: usize = 256 << 10;
/// Arguments that a model words anew each time, and that do not change what a call does.
const COSMETIC_PARAMS: [&str; 5] = [
    "title",
    "description",
    "yieldMs",
    "timeout",
    "timeoutSeconds",
];

const SHOWN_CHARS: usize = 200;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hold {
    /// The message or the tool call, with its secrets masked.
    pub asked: Event,
    /// The hook that asked.
    pub hook: String,
    /// A digest of the exact message, or of the exact call and its folder.
    pub digest: String,
    /// It has had its "yes". A call may now be made once, and so may a command that a message spelled out.
    pub is_confirmed: bool,
    /// The start of the question that was put, masked.
    #[serde(default)]
    pub question: String,
    /// What the agent has said since, if the host has told us.
    #[serde(default)]
    pub(super) last_message: Option<LastMessage>,
    /// A digest of the person's last message, if that was neither yes nor no.
    #[serde(default)]
    pub(super) passed_over_by: Option<String>,
}

impl Hold {
    /// What may be stored of the event.
    pub fn masked(event: &Event) -> Event {
        let mut asked = Event::new(&event.key(), &event.session_key);
        asked.timestamp = event.timestamp;
        asked.context = masked_fields(event);
        if let Some(content) = event.content() {
            asked.context.set("content", redact::mask(content));
        }
        asked
    }

    pub fn new(event: &Event, hook: String, digest: String, question: &str) -> Self {
        let question = crate::base::text::clip(&redact::mask(question), 5 * SHOWN_CHARS).into();
        Self {
            asked: Self::masked(event),
            hook,
            digest,
            is_confirmed: false,
            question,
            last_message: None,
            passed_over_by: None,
        }
    }

    pub fn is_message(&self) -> bool {
        self.asked.stage() == Some(Stage::PreProcess)
    }

    pub fn is_late(&self, now: &Event) -> bool {
        (now.timestamp - self.asked.timestamp)
            .abs()
            .to_std()
            .is_ok_and(|waited| waited > WAIT)
    }

    pub(super) fn bearing_of(&self, agents_message: &str) -> LastMessage {
        LastMessage::of(agents_message, &self.subject(), &self.question)
    }

    /// What is held, in one short line. A question about a call starts with the call.
    pub fn subject(&self) -> String {
        let message = self.asked.content().filter(|_| self.is_message());
        let call = self.question.split("\n\n").next().unwrap_or_default();
        crate::base::text::one_line(&redact::excerpt(message.unwrap_or(call), SHOWN_CHARS)).into()
    }
}

/// A "yes" is for this call in this folder.
pub fn call_digest(call: &ToolCall, folder: &Path) -> String {
    let mut params = call.params.clone();
    if let Some(members) = params
        .as_object_mut()
        .filter(|_| call.commands().next().is_some())
    {
        members.retain(|name, _| !COSMETIC_PARAMS.contains(&name.as_str()));
    }
    params.sort_all_objects();
    digest(format!("{} {params} {}", call.name, folder.display()))
}

fn masked_fields(event: &Event) -> Fields {
    let mut fields = Fields::default();
    for name in KEPT_FIELDS {
        if event
            .context
            .json(name)
            .is_some_and(|json| json.get().len() <= MAX_KEPT_FIELD_BYTES)
        {
            let mut value: Value = event.context.get(name).cloned().unwrap_or_default();
            redact::mask_json(&mut value);
            fields.set(name, value);
        }
    }
    fields
}
