//! Reads a conversation from its end, out of the event, a JSONL file or OpenClaw's SQLite store.

mod branch;
mod entries;
pub mod history;
mod jsonl;
mod location;
mod message;
mod results;
#[cfg(feature = "sqlite")]
mod sqlite;

use entries::EntryReader;
use location::Location;
use message::{Message, StoredLine};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::owners::Owners;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::hosts::openclaw::session;
use crate::model::config::Config;
use crate::model::conversation::{Reading, Visitor};
use crate::model::event::Event;

/// Reads the active branch of the event's conversation, back to the reset before it.
pub fn read_back(event: &Event, config: &Config, visit: Visitor) -> Result<Option<Reading>> {
    let mut reader = EntryReader::new(event, Owners::of(config), visit);
    let handover = event
        .context
        .get("previousSessionMemory")
        .unwrap_or(&Value::Null);
    let inline = event
        .context
        .json("conversation")
        .filter(|json| json.get() != "null");
    let read = match inline {
        Some(conversation) => read_inline(conversation, &mut reader).map(Some),
        None => read_stored(event, config, &mut reader),
    };

    // After an upgrade of OpenClaw the store may be one that we cannot read.
    if !reader.has_speech
        && inline.is_none()
        && let Some(excerpt) = handover["content"].as_str()
    {
        read_handover(excerpt, &mut reader)?;
        if reader.has_speech {
            let cause = read.err().map(|problem| problem.message);
            let cause = cause
                .as_deref()
                .unwrap_or("OpenClaw's transcript store does not have this conversation");
            let fix = "if OpenClaw was just upgraded, upgrade clawhooks too";
            let class = handover["originClass"].as_str();
            return Ok(Some(Reading {
                distrusted: class.map_or(session::in_group(event), |class| {
                    !matches!(class, "agent" | "owner")
                }),
                warning: Some(format!(
                    "{cause}, so only what the event handed over was read\nhint: {fix}"
                )),
                ..Reading::default()
            }));
        }
    }
    let distrusted = handover["originClass"] == "untrusted" && !reader.explains_distrust();
    Ok(read?.map(|damaged| Reading {
        damaged,
        distrusted,
        ..Reading::default()
    }))
}

/// Gives the number of damaged entries, or `None` if there is no transcript.
fn read_stored(event: &Event, config: &Config, reader: &mut EntryReader) -> Result<Option<usize>> {
    let location = Location::of(event, config);
    let named = location::named_file(event);
    let mut file = named.map_or(Ok(None), |name| location.file(name))?;
    #[cfg(feature = "sqlite")]
    if file.is_none() {
        for store in location.stores() {
            if let Some(session) = sqlite::SessionRow::open(&store, event)? {
                return branch::walk(
                    event,
                    &mut |lines| session.read_back(lines),
                    &mut |stored| reader.take(stored),
                )
                .map(Some);
            }
        }
    }
    // Compaction events name only the session, and a JSONL transcript is named after it.
    if let Some(id) =
        session::transcript_id(event).filter(|id| named.is_none() && !id.contains('/'))
    {
        file = location.file(&format!("{id}.jsonl"))?;
    }
    let Some(file) = file else { return Ok(None) };
    branch::walk(
        event,
        &mut |lines| jsonl::read_back(&file, lines),
        &mut |stored| reader.take(stored),
    )
    .map(Some)
}

/// Gives the number of damaged messages. One bad message costs no other.
fn read_inline(conversation: &RawValue, reader: &mut EntryReader) -> Result<usize> {
    let items: Vec<&RawValue> = serde_json::from_str(conversation.get()).map_err(|_| {
        Diagnostic::new("`context.conversation` is not an array")
            .fix("send an array of {role, content}")
    })?;
    let mut damaged = 0;
    for item in items.iter().rev() {
        match serde_json::from_str::<Message>(item.get()) {
            Ok(message) if reader.take(StoredLine::Message(&message)).is_break() => break,
            Ok(_) => {}
            Err(_) => damaged += 1,
        }
    }
    Ok(damaged)
}

/// Reads OpenClaw's own excerpt, in which each line is `role: "text"` and no sender is marked.
fn read_handover(excerpt: &str, reader: &mut EntryReader) -> Result<()> {
    let mut messages = Vec::new();
    for line in excerpt.lines() {
        let (role, written) = line
            .split_once(": ")
            .filter(|(role, _)| ["user", "assistant"].contains(role))
            .unwrap_or(("user", line));
        let content = crate::base::json::parse(written).unwrap_or_else(|_| written.to_owned());
        // An excerpt with nothing but a hook's message in it is that of an empty conversation.
        if role == "user" || excerpt.contains("user: ") {
            messages.push(
                json!({"role": role, "content": content, "__openclaw": {"senderIsOwner": true}}),
            );
        }
    }
    read_inline(
        &serde_json::value::to_raw_value(&messages).map_err(Diagnostic::new)?,
        reader,
    )?;

    Ok(())
}
