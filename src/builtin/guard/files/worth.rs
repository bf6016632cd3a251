//! Whether the loss of a path is worth a question.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::disk::Disk;
use super::git::State;
use super::names::NAMES;
use super::paths::{has_wildcard, may_hold};
use crate::model::effects::shell::{NEW_TEMPORARY_NAME, Site, UNKNOWN_NAME};

/// With more moves than this in one script, they are no longer told apart.
const MAX_MOVES: usize = 64;

impl Disk<'_> {
    pub fn is_precious(&mut self, path: &Path, is_remote: bool) -> bool {
        if self.is_guarded(path) {
            return true;
        }
        if self.is_allowed(path) {
            return false;
        }
        if self
            .moved
            .iter()
            .any(|moved| may_hold(path, moved) || path.starts_with(moved))
        {
            return true;
        }
        let is_visible = !is_remote && path.is_absolute() && self.can_look();
        if is_visible && (path.is_symlink() || self.is_new(path) || self.is_agents_own(path)) {
            return false;
        }
        if self.is_generated(path, is_visible) || self.is_temporary(path, is_remote) {
            return false;
        }
        !(is_visible && self.git_can_restore(path))
    }

    pub fn is_guarded(&self, path: &Path) -> bool {
        let mut guarded = self
            .policy
            .guard_paths
            .iter()
            .map(|written| self.setting_path(written));
        guarded.any(|guarded| {
            may_hold(&guarded, path) || (path.is_absolute() && may_hold(path, &guarded))
        })
    }

    pub fn is_allowed(&self, path: &Path) -> bool {
        self.policy
            .allow_paths
            .iter()
            .any(|written| may_hold(&self.setting_path(written), path))
    }

    /// Notes `mv`, after which the destination is as precious as the sources were.
    pub fn note_move(&mut self, sources: &[String], destination: &str, site: &Site) {
        if self.moved.len() > MAX_MOVES {
            return;
        }
        let destination = self.resolve(destination, site);
        let is_folder = NAMES.temporary_folder_of(&destination).is_none() && destination.is_dir();
        for source in sources {
            let source = self.resolve(source, site);
            if self.is_precious(&source, site.is_remote) {
                let name = source
                    .file_name()
                    .filter(|name| is_folder && !has_wildcard(&name.to_string_lossy()));
                self.moved.push(destination.join(name.unwrap_or_default()));
            }
            if self.moved.len() > MAX_MOVES {
                self.moved.push("/".into());
                return;
            }
        }
    }

    fn is_new(&self, path: &Path) -> bool {
        path.ancestors().any(|made| {
            (self.created.contains(made) || made.ends_with(NEW_TEMPORARY_NAME)) && !made.exists()
        })
    }

    pub fn is_generated(&mut self, path: &Path, is_visible: bool) -> bool {
        if self.anchors().any(|anchor| anchor.starts_with(path)) {
            return false;
        }
        // Only the names below the workspace or repository count, since that may itself lie in `/srv/build`.
        let is_root = |folder: &&Path| {
            self.anchors().any(|anchor| anchor == folder)
                || (is_visible && folder.join(".git").exists())
        };
        let root = path
            .ancestors()
            .find(is_root)
            .map(PathBuf::from)
            .or_else(|| NAMES.temporary_folder_of(path));
        let names = root
            .as_ref()
            .and_then(|root| path.strip_prefix(root).ok())
            .unwrap_or(path);
        if NAMES.generated.has_part_of(names) {
            return true;
        }
        let is_by_product = names
            .file_name()
            .is_some_and(|name| NAMES.by_products.has(name))
            && !(is_visible && path.is_dir());
        let suggestive = names
            .iter()
            .position(|name| NAMES.output.has(name) || NAMES.scratch.has(name));
        let Some(index) = suggestive.or(is_by_product.then(|| names.iter().count() - 1)) else {
            return false;
        };
        // `~/build` is no project's output, and neither is all that `find / -name build` finds.
        let has_parent = names
            .iter()
            .take(index)
            .any(|name| !matches!(name.to_str(), Some("/" | "~" | UNKNOWN_NAME)));
        let starts_at_top = match &root {
            Some(_) => root == self.around().home && root != self.around().workspace,
            None => names.starts_with("~") || names.has_root(),
        };
        if (starts_at_top && !has_parent)
            || names
                .iter()
                .take(index)
                .any(|name| NAMES.kept_folders.has(name))
        {
            return false;
        }
        if !self.may_look() {
            return true;
        }
        if is_by_product {
            let status = (is_visible && path.exists())
                .then(|| self.repository(path))
                .flatten();
            return !status
                .is_some_and(|status| status.at(path).any(|(_, state)| *state == State::Changed));
        }
        let named = path
            .ancestors()
            .nth(names.iter().count() - 1 - index)
            .unwrap_or(path);
        is_visible && (is_absent(path) || self.is_proven_output(named))
    }

    fn is_proven_output(&mut self, folder: &Path) -> bool {
        if folder.join("CACHEDIR.TAG").is_file() {
            return true;
        }
        let Some(status) = folder.parent().and_then(|parent| self.repository(parent)) else {
            return false;
        };
        let mut above = folder
            .ancestors()
            .skip(1)
            .take_while(|above| above.starts_with(&status.root));
        folder
            .file_name()
            .is_some_and(|name| NAMES.output.has(name))
            && above.any(|above| NAMES.has_build_file(above))
            && status.at(folder).next().is_some()
            && status.at(folder).all(|(_, state)| *state == State::Ignored)
            && !folder.join(".git").exists()
    }

    /// Whether all that is there is what the agent made in this session.
    pub(super) fn is_agents_own(&self, path: &Path) -> bool {
        let made = &self.around().made;
        if !path.is_dir() {
            return made.iter().any(|own| own == path);
        }
        let is_own =
            |entry: &Path| made.iter().any(|own| own == entry) || is_generated_below(path, entry);
        made.iter().any(|own| own.starts_with(path))
            && self.walk(path, |entry, is_folder| {
                if is_folder || is_own(entry) {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            })
    }

    pub fn is_temporary(&self, path: &Path, is_remote: bool) -> bool {
        let Some(temporary) = NAMES.temporary_folder_of(path) else {
            return false;
        };
        if is_remote {
            return true;
        }
        let is_anchored = |anchor: &PathBuf| path.starts_with(anchor) || may_hold(path, anchor);
        if self
            .anchors()
            .filter(|anchor| anchor.starts_with(&temporary))
            .any(is_anchored)
        {
            return false;
        }
        if !self.may_look() {
            return true;
        }
        let is_in_project = path
            .ancestors()
            .take_while(|folder| *folder != temporary)
            .any(|folder| NAMES.is_project(folder));
        !is_in_project && !self.holds_project(path) && self.can_look()
    }

    fn holds_project(&self, path: &Path) -> bool {
        // In `/tmp/job/$name`, all of `/tmp/job` is at stake.
        let known: PathBuf = path
            .iter()
            .take_while(|name| *name != UNKNOWN_NAME)
            .collect();
        let mut is_found = false;
        self.walk(&known, |entry, _| {
            is_found = NAMES.marks_project(entry) && !NAMES.generated.has_part_of(entry);
            if is_found {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        is_found
    }

    fn git_can_restore(&mut self, path: &Path) -> bool {
        if !path.exists() || path.iter().any(|name| name == ".git") {
            return false;
        }
        let Some(status) = self.repository(path) else {
            return false;
        };
        let is_generated = |entry: &Path| {
            entry
                .file_name()
                .is_some_and(|name| NAMES.generated.has(name))
        };
        if !status
            .at(path)
            .all(|(entry, _)| entry.starts_with(path) && is_generated(entry))
        {
            return false;
        }
        // Silence from the status is no proof: it leaves out inner repositories, files that git was told to skip, and a name in another letter case.
        let Some(tracked) = status.tracked(self.deadline) else {
            return false;
        };
        if !path.is_dir() {
            return tracked.contains(path);
        }
        let is_safe = |entry: &Path| tracked.contains(entry) || is_generated_below(path, entry);
        self.walk(path, |entry, is_folder| {
            if entry.ends_with(".git") || !(is_folder || is_safe(entry)) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })
    }
}

/// A pattern also stands for itself when it matches too much.
fn is_absent(path: &Path) -> bool {
    let is_plain = |name: &&std::ffi::OsStr| {
        !has_wildcard(&name.to_string_lossy()) && !name.to_string_lossy().contains(UNKNOWN_NAME)
    };
    let known: PathBuf = path.iter().take_while(is_plain).collect();
    let name_is_pattern =
        path.parent() == Some(&known) && !path.to_string_lossy().contains(UNKNOWN_NAME);
    !known.exists()
        || (name_is_pattern
            && glob::glob(&path.to_string_lossy()).is_ok_and(|mut found| found.next().is_none()))
}

/// Whether an entry under `folder` is, or lies in, something that only tools write.
fn is_generated_below(folder: &Path, entry: &Path) -> bool {
    entry
        .strip_prefix(folder)
        .is_ok_and(|names| NAMES.generated.has_part_of(names))
}
