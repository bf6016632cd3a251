//! What tells a project from another one at the same path, and finds it again at a new one.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::model::effects::git;
use crate::model::store::Stored;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Identity {
    pub folder: PathBuf,
    /// These two stay when the folder is renamed.
    inode: u64,
    created: Option<SystemTime>,
    /// These stay in a copy or a new clone: the first commit, and a digest of the remote's address.
    origins: Vec<String>,
    is_repository: bool,
}

impl Stored for Identity {
    const NAME: &str = "hosts/identities";
    const VERSION: u32 = 1;
}

impl Identity {
    /// Git is asked only if `known` does not have its answer for this very folder.
    pub fn of(folder: &Path, known: Option<&Self>) -> Option<Self> {
        let found = folder.metadata().ok()?;
        let is_repository = folder.join(".git").exists();
        let origins = match known.filter(|known| known.is_at(folder) && !known.origins.is_empty()) {
            Some(known) => known.origins.clone(),
            None if is_repository => git::origins(folder),
            None => Vec::new(),
        };
        Some(Self {
            folder: folder.into(),
            inode: found.ino(),
            created: found.created().ok(),
            origins,
            is_repository,
        })
    }

    /// Whether that is the very folder, under whatever name. A new folder may get a deleted one's inode.
    fn is_at(&self, folder: &Path) -> bool {
        let is_it = |found: std::fs::Metadata| {
            found.ino() == self.inode && found.created().ok() == self.created
        };
        folder.metadata().is_ok_and(is_it)
    }

    fn shares_origin(&self, other: &Self) -> bool {
        self.origins
            .iter()
            .any(|origin| other.origins.contains(origin))
    }

    /// Whether `now`, which is at this one's path, is another project. In doubt it is the same, and keeps its rules.
    pub fn is_replaced_by(&self, now: &Self) -> bool {
        let siblings = || {
            self.folder
                .parent()
                .and_then(|parent| parent.read_dir().ok())
                .into_iter()
                .flatten()
                .flatten()
        };
        let is_renamed =
            || self.created.is_some() && siblings().any(|sibling| self.is_at(&sibling.path()));
        let has_other_history =
            !self.origins.is_empty() && now.is_repository && !self.shares_origin(now);
        let is_new_repository = self.is_repository && now.is_repository && now.origins.is_empty();
        !self.is_at(&now.folder) && (has_other_history || is_new_repository || is_renamed())
    }

    /// Whether `now` is this project at another path, or back at its own.
    pub fn has_become(&self, now: &Self) -> bool {
        let is_same_folder =
            self.is_at(&now.folder) && (self.created.is_some() || self.shares_origin(now));
        is_same_folder || (self.shares_origin(now) && !self.folder.exists())
    }
}
