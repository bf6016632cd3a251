//! Writes files whole or not at all.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::Mutex;

use super::deadline;
use super::paths::{file_name, list_dir, real_path};
use super::read::is_absent;
use crate::diagnostic::{InFile, Result};
use crate::platform;

/// A temporary file is renamed at once, so one of this age was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(5);

/// Creates a folder, and any missing parents, for the owner alone.
pub fn create_dir(dir: &Path) -> Result<()> {
    platform::create_private_dir(dir).in_file(dir)
}

/// Writes an owner-only file, whole or not at all.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    write(path, bytes, false)
}

/// Replaces the content of a user's file, whole or not at all. Its mode, and a link to it, stay.
pub fn rewrite(path: &Path, bytes: &[u8]) -> Result<()> {
    write(&real_path(path), bytes, true)
}

fn write(path: &Path, bytes: &[u8], keep_mode: bool) -> Result<()> {
    deadline::check().in_file(path)?;
    if let Some(dir) = path.parent() {
        create_dir(dir)?;
        remove_abandoned_once(dir);
    }
    let is_new = path.symlink_metadata().is_err();
    // Not every system and file system can do this, and someone else may be quicker.
    if is_new && platform::create_without_temporary_name(path, bytes, deadline::check).is_ok() {
        return Ok(());
    }
    replace(path, bytes, keep_mode).in_file(path)
}

fn replace(path: &Path, bytes: &[u8], keep_mode: bool) -> io::Result<()> {
    let mut file = platform::replace_file(path, keep_mode)?;
    file.write_all(bytes)?;
    deadline::check()?;
    file.commit()
}

/// Clears away the temporary files of killed processes, the first time that we write in a folder.
fn remove_abandoned_once(dir: &Path) {
    static CLEARED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    if !CLEARED.lock().insert(dir.into()) {
        return;
    }
    for path in list_dir(dir).unwrap_or_default() {
        if is_temporary(file_name(&path)) && platform::age(&path).is_some_and(|age| age > ABANDONED_AFTER) {
            remove(&path).unwrap_or_else(|problem| tracing::warn!("{problem}"));
        }
    }
}

/// Whether the name is `.NAME.md.XXXXXX` or `.NAME.json.XXXXXX`, with six random letters and digits.
fn is_temporary(name: &str) -> bool {
    let Some((target, random)) = name.strip_prefix('.').and_then(|name| name.rsplit_once('.')) else {
        return false;
    };
    let is_word = random.bytes().all(|byte| byte.is_ascii_lowercase());
    let is_random = random.len() == 6 && random.bytes().all(|byte| byte.is_ascii_alphanumeric()) && !is_word;
    is_random && (target.ends_with(".md") || target.ends_with(".json"))
}

/// Deletes a file if it is there.
pub fn remove(path: &Path) -> Result<()> {
    deadline::check().in_file(path)?;
    match std::fs::remove_file(path) {
        Err(error) if is_absent(&error) => Ok(()),
        removed => removed.in_file(path),
    }
}

/// Waits for sole use of a folder, which is created if need be, until the result is dropped.
/// The folder carries the lock because the files in it are replaced by renaming.
pub fn lock_dir(dir: &Path) -> Result<File> {
    create_dir(dir)?;
    let folder = File::open(dir).in_file(dir)?;
    folder.lock().in_file(dir)?;
    Ok(folder)
}
