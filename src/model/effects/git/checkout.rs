//! What the files in `.git` say of a checkout. Nothing here starts a process.

use std::path::{Path, PathBuf};

use crate::base::files;

/// The checkout that holds this path.
pub fn checkout_of(path: &Path) -> Option<&Path> {
    path.ancestors()
        .find(|folder| folder.is_absolute() && folder.join(".git").exists())
}

/// The checkout that a worktree belongs to. Any other, a submodule too, is its own.
pub fn main_checkout(checkout: &Path) -> PathBuf {
    // A worktree's `.git` is a file that names a folder, whose `commondir` names the repository's.
    let own = files::path_in(&checkout.join(".git"));
    match own.and_then(|own| files::path_in(&own.join("commondir"))) {
        Some(common) if common.ends_with(".git") => common.parent().unwrap_or(checkout).into(),
        Some(bare) => bare,
        None => checkout.into(),
    }
}

/// The branch that is checked out around this folder.
pub fn current_branch(folder: &Path) -> Option<String> {
    let git = checkout_of(folder)?.join(".git");
    let head = files::path_in(&git).unwrap_or(git).join("HEAD");
    let head = files::read_text(&head, 8192).ok()??;
    Some(head.trim().strip_prefix("ref: refs/heads/")?.into())
}
