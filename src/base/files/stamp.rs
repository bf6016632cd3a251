//! Tells whether a file has changed.

use std::path::{Path, PathBuf};

use crate::base::platform;

/// Remembers how a path looked, to tell later whether it has changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp {
    path: PathBuf,
    state: Option<Look>,
}

/// A file's identity, change time and size.
type Look = ((u64, u64), (i64, i64), u64);

impl Stamp {
    /// Take it before reading, so that a change during the read is not missed.
    pub fn of(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self {
            state: Self::look(&path),
            path,
        }
    }

    /// Whether the path still looks the same.
    pub fn is_current(&self) -> bool {
        self.state == Self::look(&self.path)
    }

    /// How the path looked, in a form that can be stored. `None` if nothing was there.
    pub fn mark(&self) -> Option<String> {
        self.state.map(|look| format!("{look:?}"))
    }

    /// The same path as it looks now.
    pub fn renewed(&self) -> Self {
        Self::of(&self.path)
    }

    fn look(path: &Path) -> Option<Look> {
        let metadata = path.metadata().ok()?;
        Some((
            platform::file_id(&metadata),
            platform::change_time(&metadata),
            metadata.len(),
        ))
    }
}
