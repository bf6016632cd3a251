//! What a call would put an end to.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::git::{Commit, FileState};
use super::harms::Harm;
use crate::base::language::Text;

/// One thing that a call would delete, replace, change or take down. Whether that matters is for each hook to say.
#[derive(Debug)]
#[non_exhaustive]
pub struct Loss {
    /// The index of the operation that causes it.
    pub operation: usize,
    /// Its kind. An ordinary edit has none.
    pub harm: Option<&'static Harm>,
    /// What is lost.
    pub lost: Lost,
}

/// What is lost.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Lost {
    /// A file or folder on this machine. If it could not be found, the path is as the call names it.
    File(PathBuf, Fate),
    /// One on another machine or in a container.
    RemoteFile(PathBuf, Fate),
    /// Branches or stashes.
    Commits {
        /// Those that are dropped. A branch that only moves is not listed.
        dropped: Vec<Commit>,
        /// How many commits are left behind, if that is known.
        count: Option<usize>,
    },
    /// Files on this machine that only the run itself will show.
    Unknown,
    /// Data that is no file: rows, a volume, mail. With the number of mails, if the call names them.
    Data(Option<usize>),
    /// Nothing that could be copied: a running service, money, a secret.
    Other,
}

/// What becomes of a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Fate {
    /// It is deleted.
    Deleted,
    /// It is moved away.
    Moved,
    /// A part of it changes.
    Edited,
    /// It gets a whole new content.
    Replaced(NewContent),
    /// Git throws away what it has not committed of it.
    Discarded(FileState),
}

/// What takes a file's place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum NewContent {
    /// This text. A part that is known only at run time is [`UNKNOWN`](super::UNKNOWN).
    Text(Arc<str>),
    /// This file's content.
    File(PathBuf),
}

/// Whether there is a copy of what one [`Loss`] loses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backup {
    /// There is.
    Kept,
    /// None was made, or it is not known what to copy.
    None,
    /// It is past a limit of size or time.
    TooLarge,
    /// The disk is nearly full.
    NoRoom,
    /// It could not be read or written.
    Failed,
    /// It is on another machine, or in a server.
    Elsewhere,
}

impl Backup {
    /// The sentence that tells it.
    pub(crate) fn text(self) -> Text {
        match self {
            Self::Kept => Text::CopyKept,
            Self::None => Text::CopyNone,
            Self::TooLarge => Text::CopyTooLarge,
            Self::NoRoom => Text::CopyNoRoom,
            Self::Failed => Text::CopyFailed,
            Self::Elsewhere => Text::CopyElsewhere,
        }
    }
}

impl Loss {
    /// The file or folder on this machine.
    pub fn file(&self) -> Option<&Path> {
        match &self.lost {
            Lost::File(path, _) => Some(path),
            _ => None,
        }
    }
}
