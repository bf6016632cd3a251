//! Our own small JSON files. Each is owner-only and carries the version of its format.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::paths::list_dir;
use super::read::read_text;
use super::write::{remove, write_private};
use crate::diagnostic::{Diagnostic, InFile, Result};
use crate::platform;

const MAX_BYTES: u64 = 64 << 20;

/// A JSON object that is kept on disk.
pub trait Stored: Serialize + DeserializeOwned {
    /// The version of the format, written as `version`.
    const VERSION: u32;

    /// `None` means that there is no such file.
    fn load(path: &Path) -> Result<Option<Self>> {
        let Some(json) = read_current(path, Self::VERSION)? else {
            return Ok(None);
        };
        let damaged = |error| {
            Diagnostic::new(format!("damaged: {error}"))
                .in_file(path)
                .fix("delete the file")
        };
        serde_json::from_str(&json).map_err(damaged)
    }

    /// Like `load`, but a damaged file is logged and set aside as `*.unreadable`. One from a newer
    /// release, or one that cannot be read just now, is an error and stays as it is.
    fn load_or_set_aside(path: &Path) -> Result<Option<Self>> {
        let Some(json) = read_current(path, Self::VERSION)? else {
            return Ok(None);
        };
        serde_json::from_str(&json).or_else(|error| {
            let aside = path.with_extension("unreadable");
            tracing::warn!(
                "{}: damaged: {error}; moving it to {}",
                path.display(),
                aside.display()
            );
            fs_err::rename(path, aside)?;
            Ok(None)
        })
    }

    /// The file's text.
    fn to_json(&self) -> Result<String> {
        #[derive(Serialize)]
        struct Versioned<'a, T> {
            version: u32,
            #[serde(flatten)]
            body: &'a T,
        }
        serde_json::to_string_pretty(&Versioned {
            version: Self::VERSION,
            body: self,
        })
        .map_err(Diagnostic::new)
    }

    /// Writes the file whole or not at all.
    fn save(&self, path: &Path) -> Result<()> {
        write_private(path, self.to_json().in_file(path)?.as_bytes())
    }
}

/// The file's text, unless it says that its format is newer than `known`.
fn read_current(path: &Path, known: u32) -> Result<Option<String>> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    let Some(json) = read_text(path, MAX_BYTES)? else {
        return Ok(None);
    };
    match serde_json::from_str(&json) {
        Ok(Header { version }) if version > known => {
            let problem = Diagnostic::new(format!("format {version} is from a newer clawhooks"));
            Err(problem.in_file(path).fix("upgrade clawhooks"))
        }
        _ => Ok(Some(json)),
    }
}

/// A short, stable name for any text.
pub fn digest(text: impl AsRef<[u8]>) -> String {
    const_hex::encode(&Sha256::digest(text)[..16])
}

/// The file in `dir` that belongs to a session key, whatever characters the key holds.
pub fn session_file(dir: &Path, session_key: &str) -> PathBuf {
    dir.join(digest(session_key) + ".json")
}

/// Deletes the files in `dir` that have not been written for `limit`.
pub fn remove_older_than(dir: &Path, limit: Duration) -> Result<()> {
    for path in list_dir(dir)? {
        if platform::age(&path).is_some_and(|age| age > limit) {
            remove(&path)?;
        }
    }
    Ok(())
}
