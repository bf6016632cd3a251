//! State that is kept for each session: on disk under a lock, or in memory where it must leave no trace.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use parking_lot::Mutex;

use super::stored::{Stored, remove_older_than, session_file};
use super::write::{lock_dir_by, remove, write_private};
use crate::diagnostic::{Diagnostic, Result};
use crate::platform;

/// How long another process may keep the folder locked.
const LOCK_PATIENCE: Duration = Duration::from_secs(3);
/// Past this many, the one that changed longest ago is forgotten.
const MAX_IN_MEMORY: usize = 1024;

/// Stands in for the disk. It holds each file's text under its path.
#[derive(Clone, Default)]
pub struct MemoryFiles(Arc<Mutex<IndexMap<PathBuf, String>>>);

/// A folder with one versioned, owner-only JSON file for each session key.
#[derive(Clone)]
pub struct SessionFiles {
    dir: PathBuf,
    memory: Option<MemoryFiles>,
}

impl SessionFiles {
    /// The files in this folder.
    pub fn on_disk(dir: PathBuf) -> Self {
        Self { dir, memory: None }
    }

    pub(crate) fn in_memory(dir: PathBuf, memory: &MemoryFiles) -> Self {
        Self {
            dir,
            memory: Some(memory.clone()),
        }
    }

    /// The folder.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// Whether anything is kept for the session. This is cheap enough to ask on every event.
    pub fn has(&self, session_key: &str) -> bool {
        let path = session_file(&self.dir, session_key);
        match &self.memory {
            Some(memory) => memory.0.lock().contains_key(&path),
            None => path.exists(),
        }
    }

    /// How long ago the session's file was written.
    pub fn age(&self, session_key: &str) -> Option<Duration> {
        platform::age(&session_file(&self.dir, session_key))
    }

    /// What is kept for the session.
    pub fn load<T: Stored>(&self, session_key: &str) -> Result<Option<T>> {
        let path = session_file(&self.dir, session_key);
        match &self.memory {
            Some(memory) => parse(memory.0.lock().get(&path)),
            None => T::load(&path),
        }
    }

    /// Changes what is kept while nobody else can. Leaving `None` deletes it, and an error saves nothing.
    pub fn update<T: Stored, R>(
        &self,
        session_key: &str,
        change: impl FnOnce(&mut Option<T>) -> Result<R>,
    ) -> Result<R> {
        let path = session_file(&self.dir, session_key);
        let started = Instant::now();
        let lock = lock_among_threads(&self.dir);
        let _among_threads = lock.lock();
        if let Some(memory) = &self.memory {
            return memory.update(path, change);
        }
        let _among_processes = lock_dir_by(&self.dir, started + LOCK_PATIENCE)?;
        update_file(&path, change)
    }

    /// Deletes what is kept for the session, and says whether there was anything. It waits for a
    /// change that is under way, which could otherwise bring the file back.
    pub fn remove<T: Stored>(&self, session_key: &str) -> Result<bool> {
        if self.memory.is_none() && !self.dir.exists() {
            return Ok(false);
        }
        self.update(session_key, |state: &mut Option<T>| {
            Ok(state.take().is_some())
        })
    }

    /// Deletes the files that have not been written for `limit`. It looks once in a process's life.
    pub fn remove_stale_once(&self, limit: Duration) -> Result<()> {
        static SWEPT: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
        if self.memory.is_some() || !SWEPT.lock().insert(self.dir.clone()) {
            return Ok(());
        }
        remove_older_than(&self.dir, limit)
    }
}

fn update_file<T: Stored, R>(
    path: &Path,
    change: impl FnOnce(&mut Option<T>) -> Result<R>,
) -> Result<R> {
    let mut state = T::load_or_set_aside(path)?;
    let before = state.as_ref().map(T::to_json).transpose()?;
    let result = change(&mut state)?;
    match state.as_ref().map(T::to_json).transpose()? {
        after if after == before => {}
        Some(json) => write_private(path, json.as_bytes())?,
        None => remove(path)?,
    }
    Ok(result)
}

/// Our own threads line up here, so that only one of them at a time waits for other processes.
fn lock_among_threads(dir: &Path) -> Arc<Mutex<()>> {
    static LOCKS: Mutex<BTreeMap<PathBuf, Arc<Mutex<()>>>> = Mutex::new(BTreeMap::new());
    LOCKS.lock().entry(dir.into()).or_default().clone()
}

impl MemoryFiles {
    fn update<T: Stored, R>(
        &self,
        path: PathBuf,
        change: impl FnOnce(&mut Option<T>) -> Result<R>,
    ) -> Result<R> {
        let mut state = parse(self.0.lock().get(&path))?;
        let result = change(&mut state)?;
        super::deadline::check()?;
        let mut files = self.0.lock();
        files.shift_remove(&path);
        if let Some(state) = state {
            files.insert(path, state.to_json()?);
        }
        if files.len() > MAX_IN_MEMORY {
            files.shift_remove_index(0);
        }
        Ok(result)
    }
}

fn parse<T: Stored>(json: Option<&String>) -> Result<Option<T>> {
    json.map(|json| serde_json::from_str(json).map_err(Diagnostic::new))
        .transpose()
}
