//! State that is kept for each session: on disk under a lock, or in memory where it must leave no trace.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use parking_lot::Mutex;

use super::stored::{Stored, remove_older_than, session_file};
use super::write::{lock_dir, remove, write_private};
use crate::diagnostic::{Diagnostic, Result};
use crate::platform;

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
        Self { dir, memory: Some(memory.clone()) }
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
        match &self.memory {
            Some(memory) => memory.update(path, change),
            None => self.update_file(&path, change),
        }
    }

    /// Deletes what is kept for the session, and says whether there was anything. It waits for a
    /// change that is under way, which could otherwise bring the file back.
    pub fn remove<T: Stored>(&self, session_key: &str) -> Result<bool> {
        if self.memory.is_none() && !self.dir.exists() {
            return Ok(false);
        }
        self.update(session_key, |state: &mut Option<T>| Ok(state.take().is_some()))
    }

    fn update_file<T: Stored, R>(&self, path: &Path, change: impl FnOnce(&mut Option<T>) -> Result<R>) -> Result<R> {
        let _lock = lock_dir(&self.dir)?;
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

    /// Deletes the files that have not been written for `limit`. It looks once in a process's life.
    pub fn remove_stale_once(&self, limit: Duration) -> Result<()> {
        static SWEPT: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
        if self.memory.is_some() || !SWEPT.lock().insert(self.dir.clone()) {
            return Ok(());
        }
        remove_older_than(&self.dir, limit)
    }
}

impl MemoryFiles {
    fn update<T: Stored, R>(&self, path: PathBuf, change: impl FnOnce(&mut Option<T>) -> Result<R>) -> Result<R> {
        let mut files = self.0.lock();
        let mut state = parse(files.get(&path))?;
        let result = change(&mut state)?;
        super::deadline::check()?;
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
    json.map(|json| serde_json::from_str(json).map_err(Diagnostic::new)).transpose()
}
