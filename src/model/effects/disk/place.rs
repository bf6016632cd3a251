//! Where a call would run, and what has been found out about it.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use parking_lot::Mutex;

use crate::model::effects::git::Repository;

/// Where a call would run.
#[derive(Clone, Debug, Default)]
pub struct Surroundings {
    /// The folder that relative paths start in.
    pub folder: Option<PathBuf>,
    /// The user's home folder.
    pub home: Option<PathBuf>,
    /// The agent's workspace, or in a coding host the project.
    pub workspace: Option<PathBuf>,
    /// Other folders that are never temporary, such as the host's state.
    pub kept: Vec<PathBuf>,
    /// For a call in the past, the branch that was checked out. An empty name says that it is not known.
    pub branch: Option<String>,
    /// Whether to look at the files. For a call in the past, they would mislead.
    pub may_look: bool,
}

#[derive(Debug)]
pub struct Place {
    given: Surroundings,
    real: OnceLock<Surroundings>,
    real_paths: Mutex<HashMap<OsString, Option<PathBuf>>>,
    repositories: Mutex<HashMap<PathBuf, Option<Arc<Repository>>>>,
}

impl Place {
    pub fn new(given: Surroundings) -> Self {
        Self {
            given,
            real: OnceLock::new(),
            real_paths: Mutex::default(),
            repositories: Mutex::default(),
        }
    }

    pub fn given(&self) -> &Surroundings {
        &self.given
    }

    /// The surroundings with their links followed. Most commands never need them.
    pub fn real(&self) -> &Surroundings {
        if !self.given.may_look {
            return &self.given;
        }
        self.real.get_or_init(|| {
            let mut around = self.given.clone();
            let places = [&mut around.folder, &mut around.home, &mut around.workspace];
            for place in places.into_iter().flatten().chain(&mut around.kept) {
                if let Some(real) = self.real_path(place) {
                    *place = real;
                }
            }
            around
        })
    }

    /// The path with its links followed, if it exists. A script names the same few folders again and again.
    pub fn real_path(&self, path: &Path) -> Option<PathBuf> {
        let mut known = self.real_paths.lock();
        // The key is text, since as paths `file` and `file/` are equal.
        let real = known.entry(path.into());
        real.or_insert_with(|| path.canonicalize().ok()).clone()
    }

    pub fn repository(&self, root: &Path, deadline: Instant) -> Option<Arc<Repository>> {
        let mut known = self.repositories.lock();
        let open = || Repository::open(root, deadline).map(Arc::new);
        known.entry(root.into()).or_insert_with(open).clone()
    }
}
