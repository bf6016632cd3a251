//! Reads and changes one stored record at a time.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::format::{self, Reached, Scope, Stored};
use super::memory::{Cause, Memory};
use super::notes_off::NotesOff;
use crate::base::diagnostic::{InFile, Result};
use crate::base::files::lock::FileLock;
use crate::base::files::{self, deadline};
use crate::base::{platform, text};
use crate::model::config::Places;

/// The way to all stored state. A hook gets its own from [`Context::store`](crate::Context::store).
#[derive(Clone)]
pub struct Store {
    root: PathBuf,
    pub(super) memory: Memory,
    /// How to forget in each stored type of other people's hooks, by its name.
    pub(super) outside_types: Arc<Mutex<BTreeMap<&'static str, Forget>>>,
    mode: Mode,
}

type Forget = fn(&Store, &Reached, &dyn Fn(&str) -> bool, bool) -> Result<usize>;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Normal,
    /// Sessions' records are in memory.
    Incognito,
    /// Changes are written although notes are off.
    AlwaysOnDisk,
}

/// A record that nobody else can change until this is dropped.
pub struct Locked<T> {
    /// `None` if there is no record.
    pub value: Option<T>,
    path: PathBuf,
    key: Option<String>,
    /// The text as it was last read or saved.
    json: Option<String>,
    memory: Memory,
    /// Set if changes stay off the disk.
    cause: Option<Cause>,
    /// `None` in memory, where the events of a session come in turn anyway.
    lock: Option<Result<FileLock>>,
}

impl Store {
    /// The store in this state folder.
    pub fn new(places: &Places) -> Self {
        Self {
            root: places.own(""),
            memory: Memory::default(),
            outside_types: Arc::default(),
            mode: Mode::Normal,
        }
    }

    /// The same store, keeping its sessions' records in memory.
    pub(crate) fn incognito(&self) -> Self {
        Self {
            mode: Mode::Incognito,
            ..self.clone()
        }
    }

    pub(super) fn is_incognito(&self) -> bool {
        self.mode == Mode::Incognito
    }

    /// The same store, for a change that the owner asks for outright, so that `/notes off` does not stop it.
    pub(crate) fn despite_notes_off(&self) -> Self {
        let mode = if self.mode == Mode::Normal {
            Mode::AlwaysOnDisk
        } else {
            self.mode
        };
        Self {
            mode,
            ..self.clone()
        }
    }

    /// The part of the store in this subfolder.
    pub(crate) fn within(&self, folder: impl AsRef<Path>) -> Self {
        Self {
            root: self.root.join(folder),
            ..self.clone()
        }
    }

    pub(crate) fn folder<T: Stored>(&self) -> PathBuf {
        self.root.join(T::NAME)
    }

    pub(crate) fn path<T: Stored>(&self, scope: Scope) -> PathBuf {
        match scope.key() {
            Some(key) => self.folder::<T>().join(text::digest(key) + ".json"),
            None => self.folder::<T>().with_added_extension("json"),
        }
    }

    /// Whether there is a record. This is cheap enough to ask on every event.
    pub fn has<T: Stored>(&self, scope: Scope) -> bool {
        let (path, cause) = (self.path::<T>(scope), self.cause::<T>(scope));
        self.in_memory::<T>(&path, cause).is_some()
            || (cause != Some(Cause::Incognito) && path.exists())
    }

    /// The record, if there is one.
    pub fn load<T: Stored>(&self, scope: Scope) -> Result<Option<T>> {
        self.register::<T>();
        let path = self.path::<T>(scope);
        let json = self.read::<T>(&path, self.cause::<T>(scope))?;
        json.map(|json| format::parse(&json, &path)).transpose()
    }

    /// The record, or else the default.
    pub fn get<T: Stored + Default>(&self, scope: Scope) -> Result<T> {
        Ok(self.load(scope)?.unwrap_or_default())
    }

    /// Changes the record, or the default, while nobody else can. One that is left at the default is deleted.
    pub fn update<T: Stored + Default, R>(
        &self,
        scope: Scope,
        change: impl FnOnce(&mut T) -> R,
    ) -> Result<R> {
        let mut record = self.lock::<T>(scope)?;
        let mut value = record.value.take().unwrap_or_default();
        let result = change(&mut value);
        if format::to_json(&value, None)? != format::to_json(&T::default(), None)? {
            record.value = Some(value);
        }
        record.save().map(|()| result)
    }

    /// Writes the record.
    pub fn save<T: Stored>(&self, scope: Scope, value: T) -> Result<()> {
        let mut record = self.lock(scope)?;
        record.value = Some(value);
        record.save()
    }

    /// Gives `to` the record that `from` has, if there is one.
    pub(crate) fn copy<T: Stored>(&self, from: Scope, to: Scope) -> Result<()> {
        self.load::<T>(from)?
            .map_or(Ok(()), |value| self.save(to, value))
    }

    /// Deletes the record and any damaged copy of it, and gives what it held.
    pub fn take<T: Stored>(&self, scope: Scope) -> Result<Option<T>> {
        let mut taken = None;
        if self.has::<T>(scope) {
            let mut record = self.lock::<T>(scope)?;
            taken = record.value.take();
            record.save()?;
        }
        files::remove(&self.path::<T>(scope).with_extension("unreadable"))?;
        Ok(taken)
    }

    /// Locks the record and reads it. A damaged one is logged and set aside as `*.unreadable`.
    pub fn lock<T: Stored>(&self, scope: Scope) -> Result<Locked<T>> {
        self.register::<T>();
        if let Some(limit) = T::KEPT_FOR.filter(|_| self.mode != Mode::Incognito) {
            for path in self.stale::<T>(limit) {
                files::remove(&path).unwrap_or_else(|problem| tracing::warn!("{problem}"));
            }
        }
        self.lock_path(
            self.path::<T>(scope),
            scope.key().map(Into::into),
            self.cause::<T>(scope),
        )
    }

    pub(super) fn lock_path<T: Stored>(
        &self,
        path: PathBuf,
        key: Option<String>,
        cause: Option<Cause>,
    ) -> Result<Locked<T>> {
        let lock = match cause.is_none().then(|| FileLock::take(&path)) {
            // A full disk may refuse even the lock. Saving then tells of it.
            Some(Err(problem)) if !T::QUOTES_CONVERSATION => return Err(problem),
            lock => lock,
        };
        let mut json = self.read::<T>(&path, cause)?;
        let value = match json
            .as_deref()
            .map(|json| format::parse(json, &path))
            .transpose()
        {
            Ok(value) => value,
            Err(problem) => {
                tracing::warn!("{}: {}; setting it aside", path.display(), problem.message);
                fs_err::rename(&path, path.with_extension("unreadable"))?;
                json = None;
                None
            }
        };
        Ok(Locked {
            value,
            path,
            key,
            json,
            memory: self.memory.clone(),
            cause,
            lock,
        })
    }

    /// When the session's notes were off.
    pub(crate) fn notes_off(&self, session_key: &str) -> NotesOff {
        NotesOff::read(&self.path::<NotesOff>(Scope::Session(session_key)))
    }

    pub(crate) fn change_notes_off(
        &self,
        session_key: &str,
        change: impl FnOnce(&mut NotesOff),
    ) -> Result<()> {
        let mut known = self.notes_off(session_key);
        change(&mut known);
        let path = self.path::<NotesOff>(Scope::Session(session_key));
        if !known.is_off() {
            self.memory.drop_private(files::file_name(&path));
        }
        self.save(Scope::Session(session_key), known)?;
        files::remove(&path.with_extension(""))
    }

    /// Why changes to this record stay in memory, if they do.
    fn cause<T: Stored>(&self, scope: Scope) -> Option<Cause> {
        let Scope::Session(key) = scope else {
            return None;
        };
        match self.mode {
            Mode::Incognito => Some(Cause::Incognito),
            Mode::Normal if T::QUOTES_CONVERSATION && self.notes_off(key).is_off() => {
                Some(Cause::NotesOff)
            }
            _ => None,
        }
    }

    fn in_memory<T: Stored>(&self, path: &Path, cause: Option<Cause>) -> Option<String> {
        if cause.is_none() && !T::QUOTES_CONVERSATION {
            return None;
        }
        self.memory.get(cause.unwrap_or(Cause::DiskRefused), path)
    }

    fn read<T: Stored>(&self, path: &Path, cause: Option<Cause>) -> Result<Option<String>> {
        match self.in_memory::<T>(path, cause) {
            Some(json) => Ok(Some(json)),
            None if cause == Some(Cause::Incognito) => Ok(None),
            None if T::KEPT_FOR
                .is_some_and(|limit| platform::age(path).is_none_or(|age| age > limit)) =>
            {
                Ok(None)
            }
            None => format::read_json::<T>(path),
        }
    }
}

impl<T: Stored> Locked<T> {
    /// Whether changes to it stay off the disk.
    pub fn stays_in_memory(&self) -> bool {
        self.cause.is_some()
    }

    /// Writes `value` if it has changed. `None` deletes the record.
    pub fn save(&mut self) -> Result<()> {
        let json = self
            .value
            .as_ref()
            .map(|value| format::to_json(value, self.key.as_deref()))
            .transpose()?;
        if json == self.json && json.is_some() {
            return Ok(());
        }
        deadline::check().in_file(&self.path)?;
        if let Some(cause) = self.cause {
            self.memory.set(cause, &self.path, json.clone());
        } else {
            let written = self.write(json.as_deref());
            if T::QUOTES_CONVERSATION && deadline::check().is_ok() {
                self.memory.set(Cause::NotesOff, &self.path, None);
                self.memory.set(
                    Cause::DiskRefused,
                    &self.path,
                    json.clone().filter(|_| written.is_err()),
                );
            }
            written?;
        }
        self.json = json;
        Ok(())
    }

    fn write(&self, json: Option<&str>) -> Result<()> {
        match (&self.lock, json) {
            (Some(Err(problem)), _) => Err(problem.clone()),
            (_, None) => files::remove(&self.path),
            (_, Some(json)) if T::IS_DISPOSABLE => {
                files::write_unsynced(&self.path, json.as_bytes())
            }
            (_, Some(json)) => files::write_private(&self.path, json.as_bytes()),
        }
    }
}
