//! Reads a conversation from its end, out of the event, a JSONL file or OpenClaw's SQLite store.

mod branch;
mod jsonl;
mod message;
mod noise;
#[cfg(feature = "sqlite")]
mod sqlite;

use std::ops::ControlFlow;
use std::path::Path;

use chrono::{DateTime, Utc};
use serde_json::value::RawValue;

pub use message::{Message, Role};
pub use noise::{Utterance, is_silent_reply};

use crate::diagnostic::{Diagnostic, Result};
use crate::event::Event;

/// The longest transcript entry that is read. A longer one counts as damaged.
const MAX_ENTRY_BYTES: usize = 64 << 20;

/// Takes each stored entry, newest first; `None` is one that cannot be decoded.
type EntryVisitor<'a> = &'a mut dyn FnMut(Option<&str>) -> ControlFlow<()>;

/// What a finished read has to say.
#[derive(Debug, Default)]
pub struct Reading {
    /// How many entries could not be read and were passed over.
    pub damaged: usize,
    /// The time of the reset that began the conversation, if the read got that far.
    pub reset_at: Option<DateTime<Utc>>,
}

/// Shows `visit` the messages of the event's conversation, newest first, until it breaks.
///
/// On a reset this is the conversation that ended, and otherwise the current one. Either way it is
/// the active branch, back to the reset before it. `None` means that the event leads to no transcript.
pub fn read_back(
    event: &Event,
    state_dir: &Path,
    agent_id: &str,
    mut visit: impl FnMut(&Message) -> ControlFlow<()>,
) -> Result<Option<Reading>> {
    if let Some(conversation) = event.context.json("conversation").filter(|json| json.get() != "null") {
        return read_inline(conversation, &mut visit).map(Some);
    }
    let named = event.session_entry()["sessionFile"].as_str().or_else(|| event.context.str("sessionFile"));
    // Since 2026.9 `sessionFile` is a label such as `sqlite:…` or the session key, not a path.
    let named = named.filter(|file| !file.starts_with("sqlite:") && (file.contains(".jsonl") || file.starts_with('/')));
    let agent_dir = state_dir.join("agents").join(agent_id);
    let store_index = event.context.str("storePath").map(Path::new);
    let sessions_dir = store_index.and_then(Path::parent).map_or_else(|| agent_dir.join("sessions"), Path::to_owned);

    let find_file = |name: &str| jsonl::find(&crate::files::user_path(name, &sessions_dir));
    let mut file = named.map_or(Ok(None), find_file)?;
    #[cfg(feature = "sqlite")]
    if file.is_none() {
        let agent_dirs = sessions_dir.parent().into_iter().chain([agent_dir.as_path()]);
        if let Some(path) = agent_dirs.map(|dir| dir.join("agent/openclaw-agent.sqlite")).find(|path| path.exists())
            && let Some(session) = sqlite::Session::open(&path, event)?
        {
            return branch::walk(event, &mut |entries| session.read_back(entries), &mut visit).map(Some);
        }
    }
    // Compaction events name only the session, and a JSONL transcript is named after it.
    if let Some(id) = event.session_id().filter(|id| named.is_none() && !id.contains('/')) {
        file = find_file(&format!("{id}.jsonl"))?;
    }
    file.map(|path| branch::walk(event, &mut |entries| jsonl::read_back(&path, entries), &mut visit)).transpose()
}

fn read_inline(conversation: &RawValue, visit: &mut dyn FnMut(&Message) -> ControlFlow<()>) -> Result<Reading> {
    if let Ok(messages) = serde_json::from_str::<Vec<Message>>(conversation.get()) {
        let _ = messages.iter().rev().try_for_each(visit);
        return Ok(Reading::default());
    }
    // Slower, but one bad message costs no other.
    let items: Vec<&RawValue> = serde_json::from_str(conversation.get()).map_err(|_| {
        Diagnostic::new("`context.conversation` is not an array").fix("send an array of {role, content}")
    })?;
    let messages: Vec<Message> = items.iter().filter_map(|item| serde_json::from_str(item.get()).ok()).collect();
    let _ = messages.iter().rev().try_for_each(visit);
    Ok(Reading { damaged: items.len() - messages.len(), reset_at: None })
}
