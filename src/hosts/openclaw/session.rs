//! What OpenClaw's session keys and session entries say.

use serde_json::Value;

use super::owners::{OPERATOR_CHANNEL, Owners};
use super::speech::Origin;
use crate::model::conversation::{Session, Speaker};
use crate::model::event::{Event, SessionKey, Stage};

/// Whether people other than the owner may be in the event's conversation.
pub fn in_group(event: &Event) -> bool {
    let is_shared = |chat_type: Option<&str>| matches!(chat_type, Some("group" | "channel"));
    // What a subagent asks or finds goes to the chat that started it.
    SessionKey(event.chat_key()).has(&["group", "channel"])
        || event.chat_key().ends_with("@g.us")
        || event.context.get("isGroup") == Some(&Value::Bool(true))
        || is_shared(event.context.str("chatType"))
        || is_shared(entry(event)["chatType"].as_str())
}

pub fn in_subagent(event: &Event) -> bool {
    key_has(event, &["subagent"])
}

/// OpenClaw's record of the session; on a reset, of the one that ended. `null` if there is none.
pub fn entry(event: &Event) -> &Value {
    let field = |name| event.context.get(name).filter(|entry| entry.is_object());
    field("previousSessionEntry")
        .or_else(|| field("sessionEntry"))
        .unwrap_or(&Value::Null)
}

/// The id of the session's transcript.
pub fn transcript_id(event: &Event) -> Option<&str> {
    entry(event)["sessionId"]
        .as_str()
        .or_else(|| event.context.str("sessionId"))
}

pub fn of(event: &Event, owners: &Owners) -> Session {
    let is_marked_incognito = event.context.get("incognito") == Some(&Value::Bool(true));
    Session {
        id: transcript_id(event).map(Into::into),
        speaker: speaker(event, owners),
        has_owner: !matches!(owners, Owners::Nobody(_)),
        in_group: in_group(event),
        in_subagent: in_subagent(event),
        in_project: false,
        is_scripted: false,
        tells_people_apart: *owners != Owners::Unknown
            || event.context.get("senderIsOwner") == Some(&Value::Bool(true)),
        is_scheduled: key_has(event, &["cron"]),
        incognito: is_marked_incognito
            || SessionKey(&event.session_key)
                .parts()
                .any(|part| part.to_lowercase().starts_with("incognito-")),
    }
}

/// What a person who is not the owner counts as in the event's session.
pub fn other_person(event: &Event, owners: &Owners) -> Speaker {
    let is_own_session = key_has(event, &["direct", "dm"]) && !in_group(event);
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
        let kind = SessionKey(&event.session_key)
            .parts()
            .next()
            .unwrap_or_default();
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
    if owners.sent(mark, sender.as_deref(), event.channel(), in_group(event)) {
        Speaker::Owner
    } else {
        other_person(event, owners)
    }
}

fn key_has(event: &Event, kinds: &[&str]) -> bool {
    SessionKey(&event.session_key).has(kinds)
}
