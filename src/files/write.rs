//! Writes files whole or not at all.

use std::collections::BTreeSet;
use std::fs::TryLockError;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use fs_err::File;
use parking_lot::Mutex;

use super::deadline;
use super::paths::{file_name, list_dir, real_path};
use super::read::is_absent;
use crate::diagnostic::{Diagnostic, InFile, Result};
use crate::platform;

const TEMPORARY: &str = ".clawhooks-tmp-";
/// A temporary file is renamed at once, so one of this age was left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(1);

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

/// Like [`write_private`], without waiting for the disk, so a power cut may damage the file. The caller
/// holds the folder's lock.
pub(crate) fn write_unsynced(path: &Path, bytes: &[u8]) -> Result<()> {
    let temporary = path.with_added_extension("new");
    let mut file = platform::private_options()
        .write(true)
        .create(true)
        .truncate(true)
        .open(&temporary)
        .in_file(path)?;
    if let Err(error) = file.write_all(bytes) {
        remove(&temporary)?;
        return Err(error).in_file(path);
    }
    Ok(fs_err::rename(temporary, path)?)
}

fn write(path: &Path, bytes: &[u8], keep_mode: bool) -> Result<()> {
    deadline::check().in_file(path)?;
    let dir = path.parent().unwrap_or(Path::new("."));
    create_dir(dir)?;
    remove_abandoned_once(dir);
    // Not every system and file system can write a file that has no name.
    if !keep_mode && write_unnamed(dir, path, bytes).is_ok() {
        return Ok(());
    }
    replace(path, bytes, keep_mode).in_file(path)
}

/// A new file appears whole, so a kill leaves nothing behind. One that replaces another has a temporary
/// name for an instant.
fn write_unnamed(dir: &Path, path: &Path, bytes: &[u8]) -> io::Result<()> {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let mut file = platform::create_unnamed(dir)?;
    file.write_all(bytes)?;
    file.sync_all()?;
    deadline::check()?;
    if platform::give_name(&file, path).is_err() {
        let name = format!(
            "{TEMPORARY}{}-{}",
            std::process::id(),
            COUNT.fetch_add(1, Ordering::Relaxed)
        );
        let temporary = dir.join(name);
        platform::give_name(&file, &temporary)?;
        fs_err::rename(&temporary, path).inspect_err(|_| drop(fs_err::remove_file(&temporary)))?;
    }
    fs_err::File::open(dir)?.sync_all()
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
        if file_name(&path).starts_with(TEMPORARY)
            && platform::age(&path).is_some_and(|age| age > ABANDONED_AFTER)
        {
            remove(&path).unwrap_or_else(|problem| tracing::warn!("{problem}"));
        }
    }
}

/// Deletes a file if it is there.
pub fn remove(path: &Path) -> Result<()> {
    deadline::check().in_file(path)?;
    match fs_err::remove_file(path) {
        Err(error) if is_absent(&error) => Ok(()),
        removed => Ok(removed?),
    }
}

/// Waits for sole use of a folder, which is created if need be, until the result is dropped.
/// The folder carries the lock because the files in it are replaced by renaming.
pub fn lock_dir(dir: &Path) -> Result<File> {
    create_dir(dir)?;
    let folder = File::open(dir)?;
    folder.file().lock().in_file(dir)?;
    Ok(folder)
}

/// Like [`lock_dir`], but gives up at this time.
pub(super) fn lock_dir_by(dir: &Path, latest: Instant) -> Result<File> {
    create_dir(dir)?;
    let folder = File::open(dir)?;
    loop {
        deadline::check().in_file(dir)?;
        match folder.file().try_lock() {
            Ok(()) => return Ok(folder),
            Err(TryLockError::Error(error)) => return Err(error).in_file(dir),
            Err(TryLockError::WouldBlock) if Instant::now() < latest => {
                std::thread::sleep(Duration::from_millis(1))
            }
            Err(TryLockError::WouldBlock) => {
                return Err(Diagnostic::new("another process keeps this folder locked")
                    .in_file(dir)
                    .fix("find and end it"));
            }
        }
    }
}
