//! What one call lost.

use std::path::Path;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::entry::{Entry, Gap};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::{files, redact, text};
use crate::model::effects::Commit;

const VERSION: u32 = 1;
const ID_CHARS: usize = 8;
const CALL_CHARS: usize = 300;

/// Attached to `after_tool_call`: the id under which what the call lost is kept.
pub struct CopyId(pub String);

/// What one call lost, or until it has ended, what it may lose.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LostWork {
    version: u32,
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
    /// The branches and stashes.
    pub commits: Vec<Commit>,
    /// Why something that has no entry was not kept.
    pub gap: Option<Gap>,
}

impl LostWork {
    /// One with nothing in it yet.
    pub fn new(agent: &str, call: &str) -> Self {
        let time = Utc::now();
        let id = text::digest(format!("{time:?} {} {call}", std::process::id()))[..ID_CHARS].into();
        let call = text::one_line(&text::clip(&redact::mask(call), CALL_CHARS)).into();
        Self {
            version: VERSION,
            id,
            time,
            agent: agent.into(),
            call,
            entries: Vec::new(),
            commits: Vec::new(),
            gap: None,
        }
    }

    /// The first reason for which something has no copy.
    pub fn first_gap(&self) -> Option<Gap> {
        self.gap
            .or_else(|| self.entries.iter().find_map(Entry::gap))
    }

    /// Whether anything of it can be put back.
    pub fn has_copy(&self) -> bool {
        !self.commits.is_empty() || self.entries.iter().any(|entry| entry.gap().is_none())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.commits.is_empty() && self.gap.is_none()
    }

    /// `None` if there is no such file.
    pub(super) fn read(file: &Path) -> Result<Option<Self>> {
        let bytes = match fs_err::read(file) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
            bytes => bytes?,
        };
        match serde_json::from_slice::<Self>(&bytes) {
            Ok(loss) if loss.version == VERSION => Ok(Some(loss)),
            Ok(_) => Err(
                Diagnostic::new("this list of copies is from a newer clawhooks")
                    .in_file(file)
                    .fix("upgrade clawhooks"),
            ),
            Err(error) => Err(Diagnostic::new(error).in_file(file).fix("delete this file")),
        }
    }

    /// It does not wait for the disk, since every edit pays for this.
    pub(super) fn write(&self, file: &Path) -> Result<()> {
        files::write_unsynced(file, &serde_json::to_vec(self).map_err(Diagnostic::new)?)
    }
}
