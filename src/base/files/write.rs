//! Writes files whole or not at all.

use std::io::Write;
use std::path::Path;

use super::deadline;
use super::paths::real_path;
use super::read::is_absent;
use crate::base::diagnostic::{InFile, Result};
use crate::base::platform;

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
/// holds the file's lock.
pub fn write_unsynced(path: &Path, bytes: &[u8]) -> Result<()> {
    deadline::check().in_file(path)?;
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
    create_dir(path.parent().unwrap_or(Path::new(".")))?;
    let mut file = platform::replace_file(path, keep_mode).in_file(path)?;
    file.write_all(bytes)
        .and_then(|()| deadline::check())
        .in_file(path)?;
    file.commit().in_file(path)
}

/// Deletes a file if it is there.
pub fn remove(path: &Path) -> Result<()> {
    deadline::check().in_file(path)?;
    match fs_err::remove_file(path) {
        Err(error) if is_absent(&error) => Ok(()),
        removed => Ok(removed?),
    }
}
