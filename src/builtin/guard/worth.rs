//! Whether the loss of a path is worth a question.

use std::path::{Path, PathBuf};

use super::own_work::OwnWork;
use super::policy::Policy;
use crate::model::effects::FileState;
use crate::model::effects::disk::{Disk, may_hold};
use crate::model::effects::shell::Site;

pub struct Worth<'a> {
    disk: &'a Disk<'a>,
    own: &'a OwnWork,
    guarded: Vec<PathBuf>,
    allowed: Vec<PathBuf>,
}

impl<'a> Worth<'a> {
    pub fn new(disk: &'a Disk<'a>, policy: &Policy, own: &'a OwnWork) -> Self {
        let resolved =
            |paths: &[String]| paths.iter().map(|path| setting_path(path, disk)).collect();
        Self {
            disk,
            own,
            guarded: resolved(&policy.guard_paths),
            allowed: resolved(&policy.allow_paths),
        }
    }

    pub fn is_precious(&self, path: &Path, is_remote: bool) -> bool {
        if self.is_guarded(path) {
            return true;
        }
        if self.is_allowed(path) {
            return false;
        }
        let disk = self.disk;
        let is_visible = !is_remote && path.is_absolute() && disk.can_look();
        if is_visible && (path.is_symlink() || self.own.has_made(path, disk)) {
            return false;
        }
        if disk.is_generated(path, is_visible) || disk.is_temporary(path, is_remote) {
            return false;
        }
        !(is_visible && disk.git_can_restore(path))
    }

    /// The same for what git would throw away.
    pub fn is_work(&self, path: &Path, state: FileState) -> bool {
        let is_disposable = match state {
            FileState::Changed => {
                self.own.has_made(path, self.disk) || self.own.alone_has_changed(path, self.disk)
            }
            FileState::Conflicted => false,
            _ => self.disk.is_generated(path, true) || self.own.has_made(path, self.disk),
        };
        self.is_guarded(path) || !(is_disposable || self.is_allowed(path))
    }

    /// The same for a file of settings, which matters even if git has it.
    pub fn is_in_use(&self, path: &Path, is_remote: bool) -> bool {
        !self.is_allowed(path) && !self.disk.is_temporary(path, is_remote)
    }

    pub fn is_guarded(&self, path: &Path) -> bool {
        let overlaps = |guarded: &PathBuf| {
            may_hold(guarded, path) || (path.is_absolute() && may_hold(path, guarded))
        };
        self.guarded.iter().any(overlaps)
    }

    fn is_allowed(&self, path: &Path) -> bool {
        self.allowed.iter().any(|allowed| may_hold(allowed, path))
    }
}

/// A path from the operator's settings. A relative one starts in the workspace.
fn setting_path(written: &str, disk: &Disk) -> PathBuf {
    let workspace = disk.around().workspace.as_deref().unwrap_or(Path::new(""));
    let site = Site {
        folder: workspace.to_string_lossy().into(),
        ..Site::default()
    };
    let folder = written.trim_end_matches("/**").trim_end_matches('/');
    disk.resolve(&format!("{folder}/"), &site)
}
