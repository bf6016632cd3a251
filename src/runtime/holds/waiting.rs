//! What waits for a "yes" in one session, as it is stored.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::words;
use crate::conversation::{Session, ToolCall};
use crate::event::{Event, Fields, Stage};
use crate::files::stored::{Stored, digest};
use crate::hook::Decision;
use crate::redact;

pub const WAIT: Duration = Duration::from_secs(300);
/// What the audit log needs of the event, once its question is answered.
const KEPT_FIELDS: [&str; 15] = [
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

#[derive(Default, Serialize, Deserialize)]
pub struct Waiting {
    pub holds: Vec<Hold>,
}

impl Stored for Waiting {
    const VERSION: u32 = 1;
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hold {
    /// The message or the tool call, with its secrets masked.
    pub asked: Event,
    /// The hook that asked.
    pub hook: String,
    /// Of the message's or the call's exact text.
    pub digest: String,
    /// It has had its "yes". A call may now be made once, and so may a command that a message spelled out.
    pub is_confirmed: bool,
}

/// A person's turn.
pub struct Reply<'a> {
    pub event: &'a Event,
    pub session: &'a Session,
    pub is_yes: bool,
}

impl Hold {
    pub fn new(event: &Event, hook: String, digest: String) -> Self {
        let mut asked = Event::new(&event.key(), &event.session_key);
        asked.timestamp = event.timestamp;
        asked.context = masked_fields(event);
        if let Some(content) = event.content() {
            asked.context.set("content", redact::mask(content));
        }
        Self {
            asked,
            hook,
            digest,
            is_confirmed: false,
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

    fn is_answered_by(&self, Reply { event, session, .. }: &Reply) -> bool {
        let is_same_sender = self.asked.sender_id() == event.sender_id();
        if self.is_message() {
            return is_same_sender && event.stage() == Some(Stage::PreProcess);
        }
        // A host may build the prompt again in the run that made the call, with the message that began it.
        let is_same_run = self
            .asked
            .context
            .str("runId")
            .is_some_and(|run| event.context.str("runId") == Some(run));
        !is_same_run && (session.speaker.leads() || (!session.has_owner && is_same_sender))
    }
}

impl Waiting {
    /// Applies a person's turn, and gives the holds that it settles. One "yes" confirms the newest alone.
    pub fn answer(&mut self, reply: &Reply) -> Vec<(Hold, Decision)> {
        let mut settled = Vec::new();
        let mut kept = Vec::new();
        let mut has_yes = reply.is_yes;
        while let Some(mut hold) = self.holds.pop() {
            if !hold.is_answered_by(reply) {
                kept.push(hold);
            } else if hold.is_confirmed {
                // The same "yes" passes `pre-process` and then the prompt.
                if reply.is_yes && !hold.is_message() && !hold.is_late(reply.event) {
                    kept.push(hold);
                }
            } else if hold.is_late(reply.event) {
                settled.push((hold, Decision::Expired));
            } else if has_yes {
                has_yes = false;
                hold.is_confirmed = true;
                hold.asked.timestamp = reply.event.timestamp;
                kept.push(hold.clone());
                settled.push((hold, Decision::Confirmed));
            } else {
                settled.push((hold, Decision::Cancelled));
            }
        }
        kept.reverse();
        self.holds = kept;
        settled
    }

    /// Uses up the confirmation that covers this call, if there is one.
    pub fn take_confirmation(&mut self, event: &Event, call: &ToolCall, hook: &str) -> bool {
        let call_digest = call_digest(call);
        let covers = |hold: &Hold| match (
            hold.asked.content().filter(|_| hold.is_message()),
            call.commands().next(),
        ) {
            (Some(message), Some(command)) => words::spells_out(message, command),
            _ => hold.digest == call_digest,
        };
        let is_usable =
            |hold: &Hold| hold.is_confirmed && hold.hook == hook && !hold.is_late(event);
        let index = self
            .holds
            .iter()
            .position(|hold| is_usable(hold) && covers(hold));
        index.map(|index| self.holds.remove(index)).is_some()
    }
}

pub fn call_digest(call: &ToolCall) -> String {
    let mut params = call.params.clone();
    if let Some(members) = params
        .as_object_mut()
        .filter(|_| call.commands().next().is_some())
    {
        members.retain(|name, _| !COSMETIC_PARAMS.contains(&name.as_str()));
    }
    params.sort_all_objects();
    digest(format!("{} {params}", call.name))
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
