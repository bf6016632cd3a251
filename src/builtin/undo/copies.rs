//! The copies of one state folder: where they are, their lock and their lists.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::objects::Objects;
use super::record::LostWork;
use crate::base::diagnostic::Result;
use crate::base::files;
use crate::model::config::Places;
use crate::model::store::{Scope, Store, Stored, format};

/// After copying this much, the limits are looked at without waiting.
const LARGE_BYTES: u64 = 50 << 20;

/// When copies go. The oldest go first.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// How long one is kept.
    pub age: Duration,
    /// The most that all may take.
    pub bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            age: Duration::from_secs(7 * 24 * 3600),
            bytes: 5_000_000_000,
        }
    }
}

/// The copies in one state folder.
#[derive(Clone)]
pub struct Copies {
    pub(super) root: PathBuf,
    pub(super) objects: Objects,
    pub(super) store: Store,
    pub(super) limits: Limits,
}

impl std::fmt::Debug for Copies {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Copies").field(&self.root).finish()
    }
}

impl Copies {
    /// Those in these places.
    pub fn new(places: &Places, limits: Limits) -> Self {
        let real = Places::new(files::real_path(places.state()));
        Self {
            root: real.own("undo"),
            objects: Objects(real.own("undo/objects")),
            store: Store::new(&real),
            limits,
        }
    }

    /// Many may keep and restore at once, but not while copies are being deleted.
    pub(super) fn share(&self) -> Result<File> {
        files::create_dir(&self.objects.0)?;
        files::lock::share_dir(&self.root)
    }

    /// Its time is that of the last tidying.
    pub(super) fn tidy_marker(&self) -> PathBuf {
        self.root.join("tidied")
    }

    /// Brings the next tidying forward if this is much.
    pub(super) fn note_copied(&self, bytes: u64) -> Result<()> {
        if bytes > LARGE_BYTES.min(self.limits.bytes / 10) {
            files::remove(&self.tidy_marker())?;
        }
        Ok(())
    }

    /// Each record of this type with its file, or why it cannot be read.
    pub(super) fn records<T: Stored>(&self) -> impl Iterator<Item = (PathBuf, Result<T>)> {
        let files = self.store.files::<T>(".json").unwrap_or_default();
        files
            .into_iter()
            .filter_map(|file| read(&file).transpose().map(|record| (file, record)))
    }

    pub(super) fn save(&self, work: &LostWork) -> Result<()> {
        self.store.save(Scope::Agent(&work.id), work.clone())?;
        // Version 1 had the bare id as its name.
        files::remove(
            &self
                .store
                .folder::<LostWork>()
                .join(format!("{}.json", work.id)),
        )
    }
}

pub(super) fn read<T: Stored>(file: &Path) -> Result<Option<T>> {
    let json = format::read_json::<T>(file)?;
    json.map(|json| format::parse(&json, file)).transpose()
}
