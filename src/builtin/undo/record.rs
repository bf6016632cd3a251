//! What one call changed.

use std::path::Path;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::entry::{Entry, ExactPath, Gap};
use super::objects::unique_name;
use crate::base::{redact, text};
use crate::model::effects::Commit;
use crate::model::store::Stored;

const ID_CHARS: usize = 8;
const CALL_CHARS: usize = 300;

/// Attached to `after_tool_call`: the id under which what the call lost is kept.
pub struct CopyId(pub String);

/// What one call changed, or until it has ended, what it may change.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct LostWork {
    /// Names it in `clawhooks undo ID`.
    pub id: String,
    /// When the call was made.
    pub time: DateTime<Utc>,
    /// The agent or project that made it.
    pub agent: String,
    /// The command, or the tool. Secrets are masked.
    pub call: String,
    /// Parents come before what they held.
    pub entries: Vec<Entry>,
    /// The branches and stashes that it dropped, and the commits that a branch left behind.
    pub commits: Vec<Commit>,
    /// Why something that has no entry was not kept.
    pub gap: Option<Gap>,
    /// The host never said that the call ran, so the changes may be anybody's.
    #[serde(default)]
    pub is_doubtful: bool,
    /// It has been put back.
    #[serde(default)]
    pub is_undone: bool,
    /// That restore also took away what it made.
    #[serde(default)]
    pub(super) is_undone_whole: bool,
    /// Set if it is a restore: the calls that it undid whole.
    pub(super) undoes: Option<Vec<String>>,
    pub(super) turn: Option<String>,
    pub(super) session: Option<String>,
    pub(super) root: Option<ExactPath>,
}

impl Stored for LostWork {
    const NAME: &str = "undo/calls";
    const VERSION: u32 = 2;
    /// Every edit would wait for the disk.
    const IS_DISPOSABLE: bool = true;
    const MAX_BYTES: u64 = 1 << 30;
}

pub(super) fn new_id() -> String {
    text::digest(unique_name())[..ID_CHARS].into()
}

impl LostWork {
    /// One with nothing in it yet.
    pub fn new(agent: &str, call: &str) -> Self {
        Self {
            id: new_id(),
            time: Utc::now(),
            agent: agent.into(),
            call: text::one_line(&text::clip(&redact::mask(call), CALL_CHARS)).into(),
            ..Self::default()
        }
    }

    /// The id that the calls of one turn share.
    pub fn turn(&self) -> &str {
        self.turn.as_ref().unwrap_or(&self.id)
    }

    /// The folder of the project or worktree.
    pub fn root(&self) -> Option<&Path> {
        self.root.as_ref().map(ExactPath::get)
    }

    /// The first reason for which something has no copy.
    pub fn first_gap(&self) -> Option<Gap> {
        let mut gaps = self.entries.iter().filter_map(Entry::gap);
        self.gap.or_else(|| gaps.find(|gap| *gap != Gap::Moved))
    }

    /// Whether anything of it can be put back.
    pub fn has_copy(&self) -> bool {
        let is_kept =
            |entry: &Entry| !entry.is_new() && matches!(entry.gap(), None | Some(Gap::Moved));
        !self.commits.is_empty() || self.entries.iter().any(is_kept)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.commits.is_empty() && self.gap.is_none()
    }
}
