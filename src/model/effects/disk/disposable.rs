//! Tells what can be had again: what tools make, what is temporary, and what git has.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::look::Disk;
use super::names::NAMES;
use super::paths::may_hold;
use crate::base::files::has_wildcard;
use crate::model::effects::git::FileState;
use crate::model::effects::shell::UNKNOWN_NAME;

impl Disk<'_> {
    /// Whether tools made it, and will make it again. `is_visible` says that it can be looked at.
    pub fn is_generated(&self, path: &Path, is_visible: bool) -> bool {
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
            return !(is_visible && path.exists() && self.has_changes_in_git(path));
        }
        let named = path
            .ancestors()
            .nth(names.iter().count() - 1 - index)
            .unwrap_or(path);
        is_visible && (is_absent(path) || self.is_proven_output(named))
    }

    /// Whether it is proved that tools made all that this folder holds. That takes more than sparing a question does.
    pub fn is_tools_folder(&self, folder: &Path) -> bool {
        let name = folder.file_name().unwrap_or_default();
        let is_tagged = folder.join("CACHEDIR.TAG").is_file();
        if !is_tagged && !NAMES.generated.has(name) {
            return NAMES.output.has(name) && self.is_proven_output(folder);
        }
        let is_plain =
            is_tagged || !NAMES.also_peoples.has(name) || folder.join("pyvenv.cfg").is_file();
        let Some(repository) = folder.parent().and_then(|parent| self.repository(parent)) else {
            return is_plain;
        };
        let is_ignored = repository.status(self.deadline).is_some_and(|status| {
            status
                .at(folder)
                .any(|(path, state)| folder.starts_with(path) && *state == FileState::Ignored)
        });
        let is_tracked = || {
            let tracked = repository.tracked(self.deadline);
            tracked.is_some_and(|files| files.iter().any(|file| file.starts_with(folder)))
        };
        is_ignored || (is_plain && !is_tracked())
    }

    fn has_changes_in_git(&self, path: &Path) -> bool {
        self.status(path)
            .is_some_and(|status| status.at(path).any(|(_, state)| state.is_tracked()))
    }

    fn is_proven_output(&self, folder: &Path) -> bool {
        if folder.join("CACHEDIR.TAG").is_file() {
            return true;
        }
        let Some(status) = folder.parent().and_then(|parent| self.status(parent)) else {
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
            && status
                .at(folder)
                .all(|(_, state)| *state == FileState::Ignored)
            && !folder.join(".git").exists()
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

    pub fn git_can_restore(&self, path: &Path) -> bool {
        if !path.exists() || path.iter().any(|name| name == ".git") {
            return false;
        }
        let Some(status) = self.status(path) else {
            return false;
        };
        if !status
            .at(path)
            .all(|(entry, _)| entry.starts_with(path) && is_made_by_tools(entry))
        {
            return false;
        }
        // Silence from the status is no proof: it leaves out inner repositories, files that git was told to skip, and a name in another letter case.
        let repository = self.repository(path);
        let Some(tracked) = repository.as_ref().and_then(|it| it.tracked(self.deadline)) else {
            return false;
        };
        if !path.is_dir() {
            return tracked.contains(path);
        }
        self.holds_only(path, |entry| tracked.contains(entry))
    }

    /// Whether each file in the folder is one that `is_wanted` picks, or is made by tools.
    pub fn holds_only(&self, folder: &Path, is_wanted: impl Fn(&Path) -> bool) -> bool {
        self.walk(folder, |entry, is_folder| {
            let names = entry.strip_prefix(folder).unwrap_or(entry);
            let is_fine = is_folder || is_wanted(entry) || NAMES.generated.has_part_of(names);
            if is_fine && !entry.ends_with(".git") {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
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

/// Whether only tools write what has this name, such as `node_modules`.
pub fn is_made_by_tools(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| NAMES.generated.has(name))
}
