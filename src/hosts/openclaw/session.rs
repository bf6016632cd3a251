//! What OpenClaw's session keys and session entries say.

use serde_json::Value;

use super::owners::{OPERATOR_CHANNEL, Owners};
use super::speech::Origin;
use crate::conversation::{Session, Speaker};
use crate::event::{Event, Stage, agent_of};

/// These read the event as OpenClaw writes it. A hook that is to work on any host asks
/// [`Context::session`](crate::Context::session).
impl Event {
    /// Whether people other than the owner may be in this conversation.
    pub fn in_group(&self) -> bool {
        let is_shared = |chat_type: Option<&str>| matches!(chat_type, Some("group" | "channel"));
        key_has(self, &["group", "channel"])
            || self.session_key.ends_with("@g.us")
            || self.context.get("isGroup") == Some(&Value::Bool(true))
            || is_shared(self.context.str("chatType"))
            || is_shared(self.session_entry()["chatType"].as_str())
    }

    /// Whether the session is a subagent's.
    pub fn in_subagent(&self) -> bool {
        key_has(self, &["subagent"])
    }

    /// The host's record of the session; on a reset, of the one that ended. `null` if there is none.
    pub fn session_entry(&self) -> &Value {
        let entry = |field| self.context.get(field).filter(|entry| entry.is_object());
        entry("previousSessionEntry")
            .or_else(|| entry("sessionEntry"))
            .unwrap_or(&Value::Null)
    }

    /// The id of the session's transcript.
    pub fn session_id(&self) -> Option<&str> {
        self.session_entry()["sessionId"]
            .as_str()
            .or_else(|| self.context.str("sessionId"))
    }
}

pub fn of(event: &Event, owners: &Owners) -> Session {
    let is_marked_incognito = event.context.get("incognito") == Some(&Value::Bool(true));
    Session {
        id: event.session_id().map(Into::into),
        speaker: speaker(event, owners),
        has_owner: !matches!(owners, Owners::Nobody(_)),
        in_group: event.in_group(),
        in_subagent: event.in_subagent(),
        is_scheduled: key_has(event, &["cron"]),
        incognito: is_marked_incognito
            || key_parts(event).any(|part| part.to_lowercase().starts_with("incognito-")),
    }
}

/// What a person who is not the owner counts as in the event's session.
pub fn other_person(event: &Event, owners: &Owners) -> Speaker {
    let is_own_session = key_has(event, &["direct", "dm"]) && !event.in_group();
    if is_own_session && matches!(owners, Owners::Nobody(_) | Owners::Unknown) {
        Speaker::Peer
    } else {
        Speaker::Guest
    }
}

fn speaker(event: &Event, owners: &Owners) -> Speaker {
    let sender = event.sender_id();
    let provenance = event
        .context
        .get("inputProvenance")
        .and_then(|provenance| provenance["kind"].as_str());
    if let Some(speaker) = Origin::from_provenance(provenance).and_then(Origin::automatic_speaker) {
        return speaker;
    }
    if event.is_upkeep() || event.context.str("trigger") == Some("cron") {
        return Speaker::Host;
    }
    // The Control UI names no sender, and its user can write in any session. Runs have a trigger.
    let is_typed = event.stage() == Some(Stage::PreProcess)
        && event.channel() == Some(OPERATOR_CHANNEL)
        && !event.context.contains("trigger");
    if sender.is_none() && !is_typed {
        let kind = key_parts(event).next().unwrap_or_default();
        if kind == "subagent" {
            return Speaker::Agent;
        }
        if ["cron", "boot", "clawhooks"].contains(&kind) {
            return Speaker::Host;
        }
        // Anyone can type such a prefix, so it never takes a message past a guard.
        let may_trust_text = matches!(
            event.stage(),
            Some(Stage::BeforeAgentReply | Stage::BeforePromptBuild)
        );
        if may_trust_text
            && let Some(speaker) =
                Origin::of_text(event.content().unwrap_or_default()).automatic_speaker()
        {
            return speaker;
        }
    }
    let mark = event.context.get("senderIsOwner").and_then(Value::as_bool);
    if owners.sent(mark, sender.as_deref(), event.channel(), event.in_group()) {
        Speaker::Owner
    } else {
        other_person(event, owners)
    }
}

fn key_has(event: &Event, wanted: &[&str]) -> bool {
    key_parts(event).any(|part| {
        wanted
            .iter()
            .any(|wanted| part.eq_ignore_ascii_case(wanted))
    })
}

/// The parts of the session key, the agent's id aside.
fn key_parts(event: &Event) -> impl Iterator<Item = &str> {
    let agent_parts = if agent_of(&event.session_key).is_some() {
        2
    } else {
        0
    };
    event.session_key.split(':').skip(agent_parts)
}
