//! Our own small JSON files. Each is owner-only and carries the version of its format.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::diagnostic::{Diagnostic, Result};

const MAX_BYTES: u64 = 64 << 20;

/// A JSON object that is kept on disk.
pub trait Stored: Serialize + DeserializeOwned {
    /// The version of the format, written as `version`.
    const VERSION: u32;

    /// `None` means that there is no such file.
    fn load(path: &Path) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let Some(json) = super::read_text(path, MAX_BYTES)? else { return Ok(None) };
        let damaged = |error| Diagnostic::new(format!("damaged: {error}")).in_file(path).fix("delete the file");
        let Header { version } = serde_json::from_str(&json).map_err(damaged)?;
        if version > Self::VERSION {
            return Err(Diagnostic::new(format!("format {version} is from a newer clawhooks"))
                .in_file(path)
                .fix("upgrade clawhooks"));
        }
        serde_json::from_str(&json).map_err(damaged)
    }

    /// Like `load`, but a file that cannot be used is logged and set aside as `*.unreadable`.
    fn load_or_set_aside(path: &Path) -> Option<Self> {
        Self::load(path).unwrap_or_else(|problem| {
            let aside = path.with_extension("unreadable");
            tracing::warn!("{}: {}; moving it to {}", path.display(), problem.message, aside.display());
            fs_err::rename(path, aside).unwrap_or_else(|error| tracing::warn!("{error}"));
            None
        })
    }

    /// Writes the file whole or not at all.
    fn save(&self, path: &Path) -> Result<()> {
        #[derive(Serialize)]
        struct Versioned<'a, T> {
            version: u32,
            #[serde(flatten)]
            body: &'a T,
        }
        let json = serde_json::to_vec_pretty(&Versioned { version: Self::VERSION, body: self });
        super::write_private(path, &json.map_err(|error| Diagnostic::new(error).in_file(path))?)
    }
}

/// A short, stable name for any text.
pub fn digest(text: impl AsRef<[u8]>) -> String {
    let hash = Sha256::digest(text);
    format!("{:032x}", u128::from_be_bytes(hash[..16].try_into().expect("SHA-256 has 32 bytes")))
}

/// The file in `dir` that belongs to a session key, whatever characters the key holds.
pub fn session_file(dir: &Path, session_key: &str) -> PathBuf {
    dir.join(digest(session_key) + ".json")
}

/// Deletes the files in `dir` that have not been written for `age`.
pub fn remove_older_than(dir: &Path, age: Duration) -> Result<()> {
    let is_old = |path: &&PathBuf| {
        path.metadata().and_then(|m| m.modified()).is_ok_and(|time| time.elapsed().is_ok_and(|e| e > age))
    };
    super::list_dir(dir)?.iter().filter(is_old).try_for_each(|path| super::remove(path))
}
