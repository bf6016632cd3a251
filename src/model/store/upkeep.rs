//! Work on all the records of one type: listing, expiry and forgetting.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::format::{self, Header, Reached, Scope, Stored};
use super::records::Store;
use crate::base::diagnostic::Result;
use crate::base::files::lock::FileLock;
use crate::base::files::{self, file_name};
use crate::base::platform;

impl Reached<'_> {
    /// A session's record from an older release may not name its key. It is searched, to be safe.
    fn covers<T: Stored>(&self, store: &Store, path: &Path, key: Option<&str>) -> bool {
        let Some(agent) = self.agent else { return true };
        path == store.path::<T>(Scope::Agent(agent))
            || (!T::IS_PER_AGENT && key.is_none_or(|key| (self.agent_of)(key) == agent))
    }
}

/// A record with the key of its session or agent, if it names one.
type Keyed<T> = (Option<String>, T);

impl Store {
    /// Every session's or agent's record on disk, with its key if it names one, or why it cannot be read.
    pub fn all<T: Stored>(&self) -> Result<Vec<Result<Keyed<T>>>> {
        let read = |path: PathBuf| -> Result<Option<_>> {
            let Some(json) = format::read_json::<T>(&path)? else {
                return Ok(None);
            };
            Ok(Some((Header::key_in(&json), format::parse(&json, &path)?)))
        };
        Ok(self
            .files::<T>(".json")?
            .into_iter()
            .filter_map(|path| read(path).transpose())
            .collect())
    }

    /// Shows `change` each record that can be read, and saves those that it says it has changed.
    pub(crate) fn change_each<T: Stored>(&self, change: impl Fn(&mut T) -> bool) -> Result<()> {
        for path in self.files::<T>(".json")? {
            let key = self.key_in::<T>(&path);
            if let Ok(mut record) = self.lock_path::<T>(path, key, None)
                && record.value.as_mut().is_some_and(&change)
            {
                record.save()?;
            }
        }
        Ok(())
    }

    /// Drops forgotten text from each record in reach, and counts it. A damaged one cannot be searched, so it is deleted.
    pub(crate) fn forget<T: Stored>(
        &self,
        reaches: &Reached,
        is_forgotten: &dyn Fn(&str) -> bool,
        dry_run: bool,
    ) -> Result<usize> {
        let forget_in = |path: &Path, json: &str| {
            let key = Header::key_in(json);
            let mut value: T = serde_json::from_str(json)
                .ok()
                .filter(|_| reaches.covers::<T>(self, path, key.as_deref()))?;
            Some((value.forget(is_forgotten), value, key))
        };
        let mut count = 0;
        let of_installation =
            Some(self.path::<T>(Scope::Installation)).filter(|_| !T::IS_PER_AGENT);
        for path in self.files::<T>(".json")?.into_iter().chain(of_installation) {
            let Some(json) = format::read_json::<T>(&path)? else {
                continue;
            };
            let found = forget_in(&path, &json).map_or(0, |(found, ..)| found);
            count += found;
            if !dry_run && (found > 0 || serde_json::from_str::<T>(&json).is_err()) {
                let mut record = self.lock_path::<T>(path, Header::key_in(&json), None)?;
                if let Some(value) = &mut record.value {
                    value.forget(is_forgotten);
                }
                record.save()?;
            }
        }
        if !dry_run {
            self.files::<T>(".unreadable")?
                .iter()
                .try_for_each(|path| files::remove(path))?;
            self.remove_leftovers::<T>()?;
            self.memory.edit_each(&self.folder::<T>(), |path, json| {
                if let Some((_, value, key)) = forget_in(path, json) {
                    *json = format::to_json(&value, key.as_deref()).unwrap_or_default();
                }
            });
        }
        Ok(count)
    }

    /// Has forgetting in this process reach a type of your own. Reading or writing a record does that too.
    pub fn register<T: Stored>(&self) {
        if !std::any::type_name::<T>().starts_with(concat!(env!("CARGO_CRATE_NAME"), "::")) {
            self.outside_types.lock().insert(T::NAME, Self::forget::<T>);
        }
    }

    /// Like [`forget`](Self::forget), for each type that is registered for this store.
    pub(crate) fn forget_outside_types(
        &self,
        reaches: &Reached,
        is_forgotten: &dyn Fn(&str) -> bool,
        dry_run: bool,
    ) -> Result<usize> {
        let types = self.outside_types.lock().clone();
        types
            .into_values()
            .map(|forget| forget(self, reaches, is_forgotten, dry_run))
            .sum()
    }

    /// The records that have not been written for `limit`, and what a kill left among them. A process looks once an hour.
    pub(crate) fn stale<T: Stored>(&self, limit: Duration) -> Vec<PathBuf> {
        if !files::is_sweep_due(&self.folder::<T>()) {
            return Vec::new();
        }
        let mut paths = self.files::<T>("").unwrap_or_default();
        paths.retain(|path| platform::age(path).is_some_and(|age| age > limit));
        paths
    }

    /// Deletes what killed writes have left: `NAME.json.new`, and on a Mac `.NAME.json.XXXXXX`.
    fn remove_leftovers<T: Stored>(&self) -> Result<()> {
        for path in self.files::<T>("")? {
            if let Some((name, _)) = file_name(&path)
                .trim_start_matches('.')
                .split_once(".json.")
            {
                let _no_writer = FileLock::take(&path.with_file_name(name))?;
                files::remove(&path)?;
            }
        }
        Ok(())
    }

    /// The session key or agent id that a record's file names.
    pub(crate) fn key_in<T: Stored>(&self, path: &Path) -> Option<String> {
        Header::key_in(&format::read_json::<T>(path).ok()??)
    }

    pub(crate) fn files<T: Stored>(&self, ending: &str) -> Result<Vec<PathBuf>> {
        let mut paths = files::list_dir(&self.folder::<T>())?;
        paths.retain(|path| file_name(path).ends_with(ending));
        Ok(paths)
    }
}
