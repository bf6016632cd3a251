//! Lists, restores and deletes the undo hook's copies.

use std::path::{Path, PathBuf};

use super::{Installation, journal};
use crate::base::diagnostic::Result;
use crate::builtin::undo::{self, Choice, Copies, Restored, view};
use crate::model::config::Config;

/// The copies in this installation.
pub fn copies(config: &Config) -> Copies {
    undo::hook::copies(config)
}

/// The worktree that a command in this folder means, if it means a project.
pub fn worktree(installation: &Installation, folder: &Path) -> Option<PathBuf> {
    Some(undo::project_root(installation.project.as_ref()?, folder))
}

/// Puts back what a call or a turn changed, logs that, and tells the model.
pub fn restore(config: &Config, choice: &Choice) -> Result<Restored> {
    let copies = copies(config);
    let restored = copies.restore(choice)?;
    journal::add(config, "restore", Some(("note", choice.work.id.clone())))?;
    view::tell_model(&copies, choice, &restored, None)?;
    Ok(restored)
}
