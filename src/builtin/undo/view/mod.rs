//! The words in which changes, previews and restores are told, in the chat and in a shell.

#[cfg(feature = "cli")]
mod diff;
mod list;
mod restoring;

use std::path::Path;

#[cfg(feature = "cli")]
pub use diff::diff;
pub use list::{notes, row};
pub use restoring::{outcome, preview, tell_model};

use crate::base::text;

/// So many names are given before the rest is only counted.
const SHOWN: usize = 12;
const CALL_CHARS: usize = 60;

/// From the project's root, or from `~`.
fn shown(path: &Path, root: Option<&Path>) -> String {
    let in_project = root
        .and_then(|root| path.strip_prefix(root).ok())
        .filter(|rest| *rest != Path::new(""));
    let in_home = || Some(Path::new("~").join(path.strip_prefix(std::env::home_dir()?).ok()?));
    let short = in_project
        .map(Into::into)
        .or_else(in_home)
        .unwrap_or(path.into());
    text::one_line(&short.to_string_lossy()).into()
}

/// The first few, and then how many are left.
fn some_of(mut lines: Vec<String>, limit: usize) -> Vec<String> {
    if lines.len() > limit {
        let left = lines.drain(limit..).count();
        lines.push(format!("+{left}"));
    }
    lines
}
