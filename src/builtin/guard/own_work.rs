//! What the agent itself has made or changed in a session, and may therefore throw away unasked.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::files::{self, Stamp};
use crate::base::text::digest;
use crate::model::effects::disk::Disk;
use crate::model::store::Stored;

const MAX_FILES: usize = 500;
const MAX_EDITED_BYTES: u64 = 1 << 20;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OwnWork {
    /// A chat keeps its key through a reset, but not this.
    pub session_id: Option<String>,
    /// Those that it made.
    files: Vec<PathBuf>,
    edits: Vec<Edit>,
}

/// A run of edits to one file, with nobody else's in between.
#[derive(Clone, Serialize, Deserialize)]
struct Edit {
    path: PathBuf,
    /// A digest of its content before the first.
    before: String,
    /// A digest of how it looked after the last. `None` while a call is changing it.
    after: Option<String>,
}

impl Stored for OwnWork {
    const NAME: &str = "made";
    const VERSION: u32 = 1;
    const KEPT_FOR: Option<Duration> = Some(Duration::from_secs(24 * 3600));
    const IS_DISPOSABLE: bool = true;
}

impl OwnWork {
    /// Whether all that is there is what the agent made.
    pub fn has_made(&self, path: &Path, disk: &Disk) -> bool {
        let is_own = |file: &Path| self.files.iter().any(|own| own == file);
        if !path.is_dir() {
            return is_own(path);
        }
        self.files.iter().any(|own| own.starts_with(path)) && disk.holds_only(path, is_own)
    }

    /// Whether all that differs from the last commit is the agent's.
    pub fn alone_has_changed(&self, path: &Path, disk: &Disk) -> bool {
        let Some(edit) = self
            .edits
            .iter()
            .find(|edit| edit.path == path && edit.is_current())
        else {
            return false;
        };
        let committed = disk
            .repository(path)
            .and_then(|git| git.committed(path, disk.deadline));
        committed.is_some_and(|content| digest(content) == edit.before)
    }

    pub fn add_made<'p>(&mut self, paths: impl Iterator<Item = &'p Path>) {
        self.files.extend(
            paths
                .filter(|path| path.to_str().is_some())
                .map(PathBuf::from),
        );
        self.files
            .drain(..self.files.len().saturating_sub(MAX_FILES));
    }

    pub fn begin_edit(&mut self, path: &Path) {
        let known = self.edits.extract_if(.., |edit| edit.path == path).next();
        let before = match known.filter(Edit::is_current) {
            Some(edit) => Some(edit.before),
            None => files::read_bytes(path, MAX_EDITED_BYTES)
                .ok()
                .flatten()
                .map(digest),
        };
        if let Some(before) = before
            && path.to_str().is_some()
        {
            self.edits.push(Edit {
                path: path.into(),
                before,
                after: None,
            });
            self.edits
                .drain(..self.edits.len().saturating_sub(MAX_FILES));
        }
    }

    pub fn end_edit(&mut self, path: &Path) {
        if let Some(edit) = self
            .edits
            .iter_mut()
            .find(|edit| edit.path == path && edit.after.is_none())
        {
            edit.after = Some(look_of(path));
        }
    }
}

impl Edit {
    fn is_current(&self) -> bool {
        self.after == Some(look_of(&self.path))
    }
}

fn look_of(path: &Path) -> String {
    digest(format!("{:?}", Stamp::of(path)))
}
