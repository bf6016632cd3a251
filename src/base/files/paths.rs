//! Lists folders, and resolves paths as people write them.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::read::is_absent;
use crate::base::diagnostic::Result;

/// A folder's entries in order of name. A folder that does not exist has none.
pub fn list_dir(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = match fs_err::read_dir(dir) {
        Err(error) if is_absent(&error) => Vec::new(),
        entries => entries.and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect())?,
    };
    paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(paths)
}

/// The entry of `listing` with this name, or else with this name in another letter case.
pub fn find_named<'a>(listing: &'a [PathBuf], name: &str) -> Option<&'a PathBuf> {
    let any_case = || {
        listing
            .iter()
            .find(|path| file_name(path).eq_ignore_ascii_case(name))
    };
    listing
        .iter()
        .find(|path| file_name(path) == name)
        .or_else(any_case)
}

/// The last part of a path, or nothing if it is not text.
pub fn file_name(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}

/// The path with links resolved, or as given if it does not exist.
pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// Resolves a path as a user wrote it: `~` is the home folder, and a relative one starts at `base`.
pub fn user_path(written: impl AsRef<Path>, base: &Path) -> PathBuf {
    let joined = match (written.as_ref().strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => base.join(written),
    };
    let mut path = PathBuf::new();
    for component in joined.components() {
        if component != Component::ParentDir || !path.pop() {
            path.push(component);
        }
    }
    path
}

/// The path that one of git's one-line files holds, such as the `.git` of a worktree.
pub fn path_in(file: &Path) -> Option<PathBuf> {
    let text = super::read::read_text(file, 8192).ok()??;
    Some(real_path(
        &file
            .parent()?
            .join(text.trim_start_matches("gitdir:").trim()),
    ))
}

pub fn has_wildcard(name: &str) -> bool {
    name.bytes().any(|byte| matches!(byte, b'*' | b'?' | b'['))
}

/// Whether to look through this folder for files to delete. It says yes once an hour in a process.
pub fn is_sweep_due(dir: &Path) -> bool {
    const INTERVAL: Duration = Duration::from_secs(3600);
    static SWEPT: Mutex<BTreeMap<PathBuf, Instant>> = Mutex::new(BTreeMap::new());
    let mut swept = SWEPT.lock();
    let is_due = swept.get(dir).is_none_or(|time| time.elapsed() >= INTERVAL);
    if is_due {
        swept.insert(dir.into(), Instant::now());
    }
    is_due
}
