//! One look at the files, for a bounded time.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::place::{Place, Surroundings};
use crate::model::effects::git::{Repository, Status, checkout_of, current_branch};

/// After this, what has not been seen counts as precious.
const MAX_LOOK: Duration = Duration::from_millis(1500);
const MAX_WALKED_ENTRIES: usize = 10_000;

pub struct Disk<'a> {
    place: &'a Place,
    pub deadline: Instant,
}

impl<'a> Disk<'a> {
    pub fn new(place: &'a Place) -> Self {
        Self {
            place,
            deadline: Instant::now() + MAX_LOOK,
        }
    }

    /// The same look, with this much time from now on.
    pub fn lasting(self, time: Duration) -> Self {
        Self {
            deadline: Instant::now() + time,
            ..self
        }
    }

    /// The surroundings with their links followed.
    pub fn around(&self) -> &'a Surroundings {
        self.place.real()
    }

    pub(super) fn around_as_given(&self) -> &'a Surroundings {
        self.place.given()
    }

    pub(super) fn real_path(&self, path: &Path) -> Option<PathBuf> {
        self.place.real_path(path)
    }

    pub fn may_look(&self) -> bool {
        self.place.given().may_look
    }

    pub fn can_look(&self) -> bool {
        self.may_look() && Instant::now() < self.deadline
    }

    /// The folders that are never temporary.
    pub fn anchors(&self) -> impl Iterator<Item = &'a PathBuf> + use<'a> {
        let around = self.around();
        around
            .home
            .iter()
            .chain(&around.workspace)
            .chain(&around.kept)
    }

    /// The repository that holds `path`, if there is one and git answers in time.
    pub fn repository(&self, path: &Path) -> Option<Arc<Repository>> {
        if !self.can_look() || !path.is_absolute() {
            return None;
        }
        self.place.repository(checkout_of(path)?, self.deadline)
    }

    /// The branch that is checked out around this path.
    pub fn branch_at(&self, path: &Path) -> Option<String> {
        self.around_as_given()
            .branch
            .clone()
            .or_else(|| current_branch(path))
            .filter(|name| !name.is_empty())
    }

    /// What that repository has not committed.
    pub fn status(&self, path: &Path) -> Option<Arc<Status>> {
        self.repository(path)?.status(self.deadline)
    }

    /// Shows `visit` each entry under a folder and whether it is a folder, shallow ones first, following no link.
    /// Gives whether it saw them all.
    pub fn walk(
        &self,
        folder: &Path,
        mut visit: impl FnMut(&Path, bool) -> ControlFlow<()>,
    ) -> bool {
        let mut folders = std::collections::VecDeque::from([folder.to_path_buf()]);
        let mut seen = 0;
        while let Some(folder) = folders.pop_front() {
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                seen += 1;
                if seen > MAX_WALKED_ENTRIES
                    || !self.can_look()
                    || visit(&entry.path(), is_folder).is_break()
                {
                    return false;
                }
                if is_folder {
                    folders.push_back(entry.path());
                }
            }
        }
        true
    }
}
