//! Starts git, and reads its answers.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use crate::model::effects::query;

pub fn git(root: &Path) -> Command {
    let mut command = query::command("git");
    // A partial clone would otherwise fetch, through a program that its config names.
    command
        .env("GIT_ALLOW_PROTOCOL", "")
        .env("GIT_NO_LAZY_FETCH", "1");
    command
        .arg("-C")
        .arg(root)
        .args(["--work-tree=.", "--no-optional-locks"]);
    command
}

/// The names in an output that `-z` asked for.
pub fn names_in(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|byte| *byte == 0)
        .filter(|name| !name.is_empty())
}

pub fn as_path(name: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(name))
}

/// A word of the call in a form that git can take for nothing but a commit.
pub fn as_commit(word: &str) -> Option<String> {
    (!word.starts_with('-')).then(|| format!("{word}^{{commit}}"))
}
