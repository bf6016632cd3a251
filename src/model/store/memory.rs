//! Stands in for the disk, where that must not or cannot be written.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;

/// Past this many files, the one that changed longest ago is forgotten.
const MAX_FILES: usize = 1024;

/// Why a file is in memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Cause {
    Incognito,
    NotesOff,
    DiskRefused,
}

#[derive(Clone, Default)]
pub struct Memory(Arc<Mutex<IndexMap<(Cause, PathBuf), String>>>);

impl Memory {
    pub fn get(&self, cause: Cause, path: &Path) -> Option<String> {
        self.0.lock().get(&(cause, path.into())).cloned()
    }

    /// `None` deletes the file.
    pub fn set(&self, cause: Cause, path: &Path, json: Option<String>) {
        let mut files = self.0.lock();
        let key = (cause, path.to_owned());
        files.shift_remove(&key);
        files.extend(json.map(|json| (key, json)));
        if files.len() > MAX_FILES {
            files.shift_remove_index(0);
        }
    }

    /// Deletes each file of this name that is here because notes were off.
    pub fn drop_private(&self, name: &str) {
        self.0
            .lock()
            .retain(|(cause, path), _| *cause != Cause::NotesOff || !path.ends_with(name));
    }

    /// Shows `change` the text of each file in a folder.
    pub fn edit_each(&self, dir: &Path, mut change: impl FnMut(&Path, &mut String)) {
        for ((_, path), json) in self.0.lock().iter_mut() {
            if path.parent() == Some(dir) {
                change(path, json);
            }
        }
    }
}
