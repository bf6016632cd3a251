//! What session-memory keeps for each session, under `<state>/clawhooks/notes/`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::config::Places;
use crate::event::Event;
use crate::files::SessionFiles;
use crate::files::stored::Stored;
use crate::hook::Context;
use crate::notes::Audience;

pub const PROMPTS_DIR: &str = "notes/prompts";
/// A handoff that has waited longer is not given.
pub const PROMPTS_KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

/// How far a session's conversation has been saved.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Progress {
    pub conversation: Identity,
    pub has_ended: bool,
    /// The note in the workspace.
    pub note: Option<PathBuf>,
    /// The note with what is not the owner's.
    pub held: Option<PathBuf>,
    /// How often each message has been dealt with, by its fingerprint. So an edit to the note stands.
    pub seen: BTreeMap<String, u32>,
    pub last_save: Option<LastSave>,
}

/// Tells one conversation of a session from the next, as far as the host does.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Identity {
    pub session_id: Option<String>,
    pub reset_at: Option<DateTime<Utc>>,
    /// The time and fingerprint of the first message.
    pub first: Option<(DateTime<Utc>, String)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct LastSave {
    pub time: DateTime<Utc>,
    pub file: Option<PathBuf>,
    /// Why there is no file.
    pub problem: Option<String>,
}

/// What the model has been given in the present conversation.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Prompts {
    pub handoff: Option<Handoff>,
    /// The fingerprints of recalled passages.
    pub given: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Handoff {
    pub text: String,
    /// The note that it was made from.
    pub note: PathBuf,
    pub audience: Audience,
    /// In how many turns the model has had it.
    pub turns: usize,
}

impl Stored for Progress {
    const VERSION: u32 = 1;
}

impl Stored for Prompts {
    const VERSION: u32 = 1;
}

impl Progress {
    /// A note is changed only while this folder is locked.
    pub fn files(places: &Places) -> SessionFiles {
        SessionFiles::on_disk(places.own("notes/progress"))
    }

    /// A reset that we never heard of also ends a conversation, and an event may come twice or late.
    pub fn is_of(&self, other: &Identity) -> bool {
        let ours = &self.conversation;
        if self.has_ended {
            return ours.first.is_some() && ours.first == other.first;
        }
        let has_other_id = ours.session_id.is_some()
            && other.session_id.is_some()
            && ours.session_id != other.session_id;
        let starts_later = other
            .first
            .as_ref()
            .is_some_and(|first| Some(first) != ours.first.as_ref());
        // Some hosts give a transcript a new id when they compact it.
        let was_reset = other.reset_at.is_some() && other.reset_at != ours.reset_at;
        !((was_reset && starts_later) || (has_other_id && (starts_later || other.first.is_none())))
    }
}

impl Prompts {
    pub fn files(event: &Event, cx: &Context) -> SessionFiles {
        cx.session_files(event, PROMPTS_DIR)
    }
}
