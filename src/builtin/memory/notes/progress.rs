//! What is kept about each session's notes: how far it is saved, and what the model has been given.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::audience::Audience;
use crate::base::diagnostic::Result;
use crate::base::files::file_name;
use crate::model::store::{Store, Stored};

pub const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

/// How far a session's conversation has been saved.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Progress {
    pub conversation: ConversationId,
    pub has_ended: bool,
    /// The note in the workspace.
    pub note: Option<PathBuf>,
    /// The note with what is not the owner's.
    pub held: Option<PathBuf>,
    /// How often each message has been dealt with, by its fingerprint. So an edit to the note stands.
    pub seen: BTreeMap<String, u32>,
    pub last_save: Option<LastSave>,
    /// Set only while no save is under way.
    pub bookmark: Option<Bookmark>,
}

/// The last turn that a save has seen. The next save reads back only to it, and includes it, since it may have gone on.
#[derive(Clone, Serialize, Deserialize)]
pub struct Bookmark {
    pub turn: String,
    /// For each message from that turn on, how often it had been said before the turn.
    pub said_before: BTreeMap<String, u32>,
}

/// Tells one conversation of a session from the next, as far as the host does.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ConversationId {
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

/// A save holds this record's lock, and shares its folder's. Forgetting takes the folder's for itself.
impl Stored for Progress {
    const NAME: &str = "notes/progress";
    const VERSION: u32 = 1;
    // The note has reached the disk first, and what it holds counts as saved.
    const IS_DISPOSABLE: bool = true;
    const KEPT_FOR: Option<Duration> = Some(KEPT_FOR);

    /// A forgetting that was killed may have left the name of a note that is gone.
    fn forget(&mut self, is_forgotten: &dyn Fn(&str) -> bool) -> usize {
        let last_file = self.last_save.as_mut().map(|last| &mut last.file);
        let is_stale = |path: &mut PathBuf| !path.exists() && is_forgotten(file_name(path));
        let paths = [&mut self.note, &mut self.held]
            .into_iter()
            .chain(last_file);
        paths.filter_map(|path| path.take_if(is_stale)).count()
    }
}

/// When the session began as a copy of another.
#[derive(Serialize, Deserialize)]
pub struct ForkedAt {
    pub time: DateTime<Utc>,
}

impl Stored for ForkedAt {
    const NAME: &str = "notes/forks";
    const VERSION: u32 = 1;
}

impl Stored for Prompts {
    const NAME: &str = "notes/prompts";
    const VERSION: u32 = 1;
    const IS_DISPOSABLE: bool = true;
    const KEPT_FOR: Option<Duration> = Some(KEPT_FOR);

    fn forget(&mut self, is_forgotten: &dyn Fn(&str) -> bool) -> usize {
        usize::from(
            self.handoff
                .take_if(|handoff| {
                    is_forgotten(&handoff.text) || is_forgotten(&handoff.note.to_string_lossy())
                })
                .is_some(),
        )
    }
}

impl Progress {
    /// Points each session's record at where its notes have gone. `None` is a note that was deleted.
    pub fn follow(store: &Store, moves: &[(PathBuf, Option<PathBuf>)]) -> Result<()> {
        store.change_each(|progress: &mut Self| {
            let last_file = progress.last_save.as_mut().map(|last| &mut last.file);
            let mut has_changed = false;
            for path in [&mut progress.note, &mut progress.held]
                .into_iter()
                .chain(last_file)
            {
                if let Some((_, new)) = moves.iter().find(|(old, _)| Some(old) == path.as_ref()) {
                    path.clone_from(new);
                    has_changed = true;
                }
            }
            has_changed
        })
    }

    /// How often the message had been said before the bookmark.
    pub fn said_before_bookmark(&self, fingerprint: &str) -> u32 {
        let of_bookmark = self
            .bookmark
            .as_ref()
            .and_then(|bookmark| bookmark.said_before.get(fingerprint));
        of_bookmark
            .or(self.seen.get(fingerprint))
            .copied()
            .unwrap_or(0)
    }

    /// A reset that we never heard of also ends a conversation, and an event may come twice or late.
    pub fn is_of(&self, other: &ConversationId) -> bool {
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
