//! One file, folder or link as it was before a call.

use std::ffi::OsString;
use std::fs::Metadata;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::platform;
use crate::model::effects::Backup;

/// Why no copy was kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Gap {
    /// It is past a limit of size or time.
    TooLarge,
    /// The disk is nearly full.
    NoRoom,
    /// It could not be read or written.
    Failed,
    /// It is on another machine, or in a server.
    Elsewhere,
    /// Tools made it, and will make it again.
    MadeByTools,
    /// It is git's own folder, or another worktree.
    Git,
    /// It was written off the record, or has been forgotten.
    Private,
    /// It was only to be moved, and is moved back.
    Moved,
}

impl From<Gap> for Backup {
    fn from(gap: Gap) -> Self {
        match gap {
            Gap::TooLarge => Self::TooLarge,
            Gap::NoRoom => Self::NoRoom,
            Gap::Failed => Self::Failed,
            Gap::Elsewhere => Self::Elsewhere,
            Gap::MadeByTools | Gap::Git | Gap::Private | Gap::Moved => Self::None,
        }
    }
}

impl From<std::io::Error> for Gap {
    fn from(error: std::io::Error) -> Self {
        if error.kind() == std::io::ErrorKind::StorageFull {
            Self::NoRoom
        } else {
            Self::Failed
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Content {
    /// Nothing was there.
    Absent,
    Folder,
    Link(ExactPath),
    /// The name of its copy in `objects/`.
    Object(String),
    /// The names of its pieces there.
    Pieces(Vec<String>),
    /// The repository's folder, and the id under which git holds it.
    Blob(ExactPath, String),
    Missing(Gap),
}

/// A path that survives JSON even if it is not UTF-8.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum ExactPath {
    Text(String),
    Bytes(Vec<u8>),
}

impl ExactPath {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        path.into()
            .into_os_string()
            .into_string()
            .map_or_else(|raw: OsString| Self::Bytes(raw.into_vec()), Self::Text)
    }

    pub fn get(&self) -> &Path {
        match self {
            Self::Text(text) => Path::new(text),
            Self::Bytes(bytes) => Path::new(std::ffi::OsStr::from_bytes(bytes)),
        }
    }
}

/// What the file system says of a path. It is all zeros where there is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Stat {
    pub mode: u32,
    pub size: u64,
    /// In seconds and nanoseconds.
    pub modified: (i64, i64),
    pub inode: u64,
    /// No program can set this time back.
    #[serde(default)]
    pub changed: (i64, i64),
}

impl From<&Metadata> for Stat {
    fn from(found: &Metadata) -> Self {
        Self {
            mode: found.mode(),
            size: found.len(),
            modified: (found.mtime(), found.mtime_nsec()),
            inode: found.ino(),
            changed: platform::change_time(found),
        }
    }
}

impl Stat {
    pub fn of(path: &Path) -> Self {
        path.symlink_metadata()
            .map(|found| Self::from(&found))
            .unwrap_or_default()
    }

    pub fn exists(&self) -> bool {
        self.mode != 0
    }

    pub fn kind(&self) -> rustix::fs::FileType {
        rustix::fs::FileType::from_raw_mode(self.mode as _)
    }

    pub fn is_folder(&self) -> bool {
        self.kind().is_dir()
    }

    /// Not a socket, a pipe or a device.
    pub fn can_be_kept(&self) -> bool {
        self.is_folder() || self.kind().is_file() || self.kind().is_symlink()
    }

    /// What stays the same when it is moved.
    pub fn identity(&self) -> (u64, u64, (i64, i64)) {
        (self.inode, self.size, self.modified)
    }

    /// What stays the same when it is put back.
    pub fn looks_like(&self, other: &Self) -> bool {
        self.kind() == other.kind()
            && (!self.kind().is_file()
                || (self.size, self.modified) == (other.size, other.modified))
    }

    pub fn changed_at(&self) -> chrono::DateTime<chrono::Utc> {
        chrono::DateTime::from_timestamp(self.changed.0, self.changed.1 as u32).unwrap_or_default()
    }
}

/// A file, folder or link as it was.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub(super) path: ExactPath,
    pub(super) content: Content,
    #[serde(flatten)]
    pub(super) before: Stat,
    /// How the call left it, if that was seen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) after: Option<Stat>,
    /// In a turn's changes: something else changed it between two of the calls.
    #[serde(skip)]
    pub(super) was_changed_between: bool,
}

impl Entry {
    pub(super) fn new(path: impl Into<PathBuf>, before: Stat, content: Content) -> Self {
        Self {
            path: ExactPath::new(path),
            content,
            before,
            after: None,
            was_changed_between: false,
        }
    }

    pub(super) fn absent(path: impl Into<PathBuf>) -> Self {
        Self::new(path, Stat::default(), Content::Absent)
    }

    /// Where it was.
    pub fn path(&self) -> &Path {
        self.path.get()
    }

    /// Whether it was a folder.
    pub fn is_folder(&self) -> bool {
        self.before.is_folder()
    }

    /// Whether nothing was there before the call.
    pub fn is_new(&self) -> bool {
        self.content == Content::Absent
    }

    /// Whether the call deleted it, or moved it away.
    pub fn is_deleted(&self) -> bool {
        !self.is_new() && !self.after.unwrap_or_else(|| Stat::of(self.path())).exists()
    }

    /// Why it has no copy, if it has none.
    pub fn gap(&self) -> Option<Gap> {
        match self.content {
            Content::Missing(gap) => Some(gap),
            _ => None,
        }
    }

    /// The names of its bytes in `objects/`, in order.
    pub(super) fn objects(&self) -> &[String] {
        match &self.content {
            Content::Object(name) => std::slice::from_ref(name),
            Content::Pieces(names) => names,
            _ => &[],
        }
    }
}

/// Sorts parents before what they hold. Of several for one path, the first stays.
pub(super) fn put_in_order(entries: &mut Vec<Entry>) {
    entries.sort_by(|a, b| a.path().cmp(b.path()));
    entries.dedup_by(|later, first| later.path == first.path);
}
