//! Locks that hold across threads and processes. The system drops them however a process ends.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::deadline;
use super::write::create_dir;
use crate::base::diagnostic::{InFile, Result};
use crate::base::platform;

/// How long another process may hold a lock before we give up.
const PATIENCE: Duration = Duration::from_secs(5);

/// Waits until `try_lock` succeeds: [`File::try_lock`] for sole use, or [`File::try_lock_shared`].
pub fn wait_for(file: &File, try_lock: fn(&File) -> Result<(), TryLockError>) -> io::Result<()> {
    let mut since = None;
    loop {
        match try_lock(file) {
            Ok(()) => return Ok(()),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) => deadline::check()?,
        }
        let waited = since.get_or_insert_with(Instant::now).elapsed();
        if waited > PATIENCE {
            return Err(io::Error::other(format!(
                "another process has kept it locked for {} seconds",
                PATIENCE.as_secs()
            )));
        }
        std::thread::sleep((waited / 8).clamp(Duration::from_micros(20), Duration::from_millis(1)));
    }
}

/// Waits for sole use of a folder, which is created if need be, until the result is dropped.
pub fn lock_dir(dir: &Path) -> Result<File> {
    create_dir(dir)?;
    File::open(dir)
        .and_then(|folder| folder.lock().map(|()| folder))
        .in_file(dir)
}

/// Like [`lock_dir`], but keeps out only those who want sole use.
pub fn share_dir(dir: &Path) -> Result<File> {
    create_dir(dir)?;
    File::open(dir)
        .and_then(|folder| wait_for(&folder, File::try_lock_shared).map(|()| folder))
        .in_file(dir)
}

/// Sole use of one file. That file is replaced by renaming, so `NAME.lock` beside it carries the lock,
/// and is there only while the lock is held.
pub struct FileLock {
    path: PathBuf,
    _file: File,
}

impl FileLock {
    pub fn take(target: &Path) -> Result<Self> {
        let path = target.with_extension("lock");
        create_dir(path.parent().unwrap_or(&path))?;
        loop {
            let file = platform::private_options()
                .write(true)
                .create(true)
                .truncate(false)
                .open(&path)
                .in_file(&path)?;
            wait_for(&file, File::try_lock).in_file(target)?;
            // Whoever held it before has deleted it, and a third may have made it anew.
            let ours = platform::file_id(&file.metadata()?);
            if path
                .metadata()
                .is_ok_and(|now| platform::file_id(&now) == ours)
            {
                return Ok(Self { path, _file: file });
            }
        }
    }
}

impl Drop for FileLock {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.path);
    }
}
