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
    match files::path_in(&own_git_folder(checkout).join("commondir")) {
        Some(common) if common.ends_with(".git") => common.parent().unwrap_or(checkout).into(),
        Some(bare) => bare,
        None => checkout.into(),
    }
}

/// The branch that is checked out around this folder.
pub fn current_branch(folder: &Path) -> Option<String> {
    let head = own_git_folder(checkout_of(folder)?).join("HEAD");
    let head = files::read_text(&head, 8192).ok()??;
    Some(head.trim().strip_prefix("ref: refs/heads/")?.into())
}

/// The `.git` of a worktree or a submodule is a file that names this folder.
pub(super) fn own_git_folder(checkout: &Path) -> PathBuf {
    let git = checkout.join(".git");
    files::path_in(&git).unwrap_or(git)
}

/// The folder with the objects and branches, which all worktrees share.
pub fn shared_git_folder(checkout: &Path) -> PathBuf {
    let own = own_git_folder(checkout);
    files::path_in(&own.join("commondir")).unwrap_or(own)
}

/// The outermost checkout of which this one is a submodule.
pub fn superproject(checkout: &Path) -> Option<&Path> {
    let own = files::path_in(&checkout.join(".git"))?;
    let outer = checkout_of(checkout.parent()?)?;
    let modules = files::real_path(&own_git_folder(outer)).join("modules");
    files::real_path(&own)
        .starts_with(modules)
        .then(|| superproject(outer).unwrap_or(outer))
}
