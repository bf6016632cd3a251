//! What a stored type declares, and the JSON that it is written as.

use std::path::Path;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files;

/// Whose state it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope<'a> {
    /// The session with this key.
    Session(&'a str),
    /// The agent with this id. In Claude Code and Codex, each project is an agent.
    Agent(&'a str),
    /// Everyone who uses this state folder.
    Installation,
}

impl<'a> Scope<'a> {
    pub(super) fn key(self) -> Option<&'a str> {
        match self {
            Self::Session(key) | Self::Agent(key) => Some(key),
            Self::Installation => None,
        }
    }
}

/// Whose records forgetting acts on.
pub struct Reached<'a> {
    /// `None` is everyone's.
    pub agent: Option<&'a str>,
    /// Gives the agent of a session key.
    pub agent_of: &'a dyn Fn(&str) -> String,
}

/// A JSON object that the store keeps.
pub trait Stored: Serialize + DeserializeOwned {
    /// The folder with one file for each session or agent. The installation's file is `NAME.json`.
    const NAME: &str;
    /// The version of the format. A file of a later version is never read or changed.
    const VERSION: u32;
    /// If set, a file that has not been written for this long counts as absent, and is deleted.
    const KEPT_FOR: Option<Duration> = None;
    /// If set, writing does not wait for the disk, so a power cut may lose the file.
    const IS_DISPOSABLE: bool = false;
    /// If set, changes stay in memory while the session's notes are off, or while the disk refuses them.
    const QUOTES_CONVERSATION: bool = false;
    /// A larger file is not read.
    const MAX_BYTES: u64 = 64 << 20;

    /// If set, it is kept only in [`Scope::Agent`], so forgetting for one agent looks at one file.
    const IS_PER_AGENT: bool = false;

    /// Drops each text that `is_forgotten` accepts, and gives their number. `/notes forget` calls it
    /// for each type that the runtime's store has [registered](super::Store::register).
    fn forget(&mut self, _is_forgotten: &dyn Fn(&str) -> bool) -> usize {
        0
    }
}

/// The fields that every file has besides its own.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Header {
    version: u32,
    of: Option<String>,
    session_key: Option<String>,
}

impl Header {
    /// The session key or agent id that the file's name is a digest of. Some older files do not say.
    pub fn key_in(json: &str) -> Option<String> {
        let header: Self = serde_json::from_str(json).ok()?;
        header.of.or(header.session_key)
    }
}

pub fn to_json<T: Stored>(value: &T, key: Option<&str>) -> Result<String> {
    #[derive(Serialize)]
    struct File<'a, T> {
        version: u32,
        #[serde(skip_serializing_if = "Option::is_none")]
        of: Option<&'a str>,
        #[serde(flatten)]
        value: &'a T,
    }
    serde_json::to_string_pretty(&File {
        version: T::VERSION,
        of: key,
        value,
    })
    .map_err(Diagnostic::new)
}

/// The file's text, if it is there. A later version is an error.
pub fn read_json<T: Stored>(path: &Path) -> Result<Option<String>> {
    let json = files::read_text(path, T::MAX_BYTES)?;
    let header = json
        .as_deref()
        .and_then(|json| serde_json::from_str::<Header>(json).ok());
    match header.map(|header| header.version) {
        Some(version) if version > T::VERSION => {
            let problem = Diagnostic::new(format!("format {version} is from a newer clawhooks"));
            Err(problem.in_file(path).fix("upgrade clawhooks"))
        }
        _ => Ok(json),
    }
}

pub fn parse<T: Stored>(json: &str, path: &Path) -> Result<T> {
    serde_json::from_str(json).map_err(|error| {
        Diagnostic::new(format!("damaged: {error}"))
            .in_file(path)
            .fix("delete the file")
    })
}
