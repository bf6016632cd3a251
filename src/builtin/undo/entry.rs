//! One file, folder or link as it was before a call.

use std::ffi::OsString;
use std::fs::Metadata;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::model::effects::Backup;

/// Why no copy was kept.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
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
}

impl From<Gap> for Backup {
    fn from(gap: Gap) -> Self {
        match gap {
            Gap::TooLarge => Self::TooLarge,
            Gap::NoRoom => Self::NoRoom,
            Gap::Failed => Self::Failed,
            Gap::Elsewhere => Self::Elsewhere,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Content {
    Folder,
    Link(ExactPath),
    /// The name of its copy in `objects/`.
    Object(String),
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
    pub fn new(path: PathBuf) -> Self {
        path.into_os_string()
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

/// A file, folder or link as it was.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub(super) path: ExactPath,
    pub(super) content: Content,
    pub(super) mode: u32,
    pub(super) size: u64,
    /// In seconds and nanoseconds.
    pub(super) modified: (i64, i64),
    pub(super) inode: u64,
}

impl Entry {
    pub(super) fn new(path: PathBuf, found: &Metadata, content: Content) -> Self {
        Self {
            path: ExactPath::new(path),
            content,
            mode: found.mode(),
            size: found.len(),
            modified: (found.mtime(), found.mtime_nsec()),
            inode: found.ino(),
        }
    }

    /// Where it was.
    pub fn path(&self) -> &Path {
        self.path.get()
    }

    /// Whether it was a folder.
    pub fn is_folder(&self) -> bool {
        self.content == Content::Folder
    }

    /// Why it has no copy, if it has none.
    pub fn gap(&self) -> Option<Gap> {
        match self.content {
            Content::Missing(gap) => Some(gap),
            _ => None,
        }
    }

    pub(super) fn object(&self) -> Option<&str> {
        match &self.content {
            Content::Object(name) => Some(name),
            _ => None,
        }
    }

    /// Whether it is at its path as it was.
    pub(super) fn is_in_place(&self) -> bool {
        self.path()
            .symlink_metadata()
            .is_ok_and(|now| match &self.content {
                Content::Folder => now.is_dir(),
                Content::Link(target) => {
                    self.path().read_link().is_ok_and(|now| now == target.get())
                }
                _ => self.looks_like(&now) && now.ino() == self.inode,
            })
    }

    pub(super) fn looks_like(&self, now: &Metadata) -> bool {
        now.len() == self.size && (now.mtime(), now.mtime_nsec()) == self.modified
    }

    pub(super) fn is_same_inode(&self) -> bool {
        self.path()
            .symlink_metadata()
            .is_ok_and(|now| now.ino() == self.inode)
    }
}
