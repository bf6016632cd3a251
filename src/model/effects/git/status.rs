//! What a repository has not committed.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use super::process::{as_commit, as_path, git, names_in};
use crate::model::effects::query::{output, output_text};

/// How a file differs from the last commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileState {
    /// Git tracks it, and it has changed.
    Changed,
    /// A merge has left a conflict in it.
    Conflicted,
    /// Git does not track it.
    Untracked,
    /// Git is told to ignore it.
    Ignored,
}

impl FileState {
    /// Whether git has an earlier version of it.
    pub fn is_tracked(self) -> bool {
        matches!(self, Self::Changed | Self::Conflicted)
    }
}

#[derive(Debug)]
pub struct Status {
    pub root: PathBuf,
    pub has_commits: bool,
    /// Everything that differs from the last commit.
    pub entries: Vec<(PathBuf, FileState)>,
    /// Those of them that a plain `git commit` would take.
    pub staged: Vec<PathBuf>,
}

impl Status {
    /// The entries that are `path`, lie under it or hold it.
    pub fn at<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a (PathBuf, FileState)> {
        self.entries
            .iter()
            .filter(move |(entry, _)| entry.starts_with(path) || path.starts_with(entry))
    }
}

/// One checkout. Each question is put to git once.
#[derive(Debug)]
pub struct Repository {
    pub root: PathBuf,
    config_keys: Vec<String>,
    status: OnceLock<Option<Arc<Status>>>,
    tracked: OnceLock<Option<HashSet<PathBuf>>>,
}

impl Repository {
    pub fn open(root: &Path, deadline: Instant) -> Option<Self> {
        let list = ["config", "--null", "--name-only", "--list"];
        let keys = output_text(git(root).args(list), deadline)?;
        Some(Self {
            root: root.into(),
            config_keys: keys.split('\0').map(Into::into).collect(),
            status: OnceLock::new(),
            tracked: OnceLock::new(),
        })
    }

    /// Whether its config makes commands reach into submodules, whose changes are not listed.
    pub fn recurses(&self) -> bool {
        self.config_keys
            .iter()
            .any(|key| key == "submodule.recurse")
    }

    pub fn status(&self, deadline: Instant) -> Option<Arc<Status>> {
        let ask = || self.status_of(&self.root, &[], deadline).map(Arc::new);
        self.status.get_or_init(ask).clone()
    }

    /// The entries that git's own reading of these pathspecs selects, as given in `folder`.
    pub fn status_of(
        &self,
        folder: &Path,
        pathspecs: &[String],
        deadline: Instant,
    ) -> Option<Status> {
        let mut command = self.git();
        command
            .arg("--work-tree")
            .arg(&self.root)
            .arg("-C")
            .arg(folder);
        command.args([
            "status",
            "--porcelain",
            "-z",
            "--branch",
            "--no-ahead-behind",
            "--no-renames",
        ]);
        command.args([
            "--untracked-files=all",
            "--ignored=matching",
            "--ignore-submodules=all",
        ]);
        command.arg("--").args(pathspecs);
        let mut status = Status {
            root: self.root.clone(),
            has_commits: true,
            entries: Vec::new(),
            staged: Vec::new(),
        };
        for line in names_in(&output(&mut command, deadline)?) {
            let (code, name) = line.split_at_checked(3)?;
            let state = match code {
                b"## " => {
                    status.has_commits = !name.starts_with(b"No commits yet");
                    continue;
                }
                b"?? " => FileState::Untracked,
                b"!! " => FileState::Ignored,
                [b'U', ..] | [_, b'U', _] | b"AA " | b"DD " => FileState::Conflicted,
                _ => FileState::Changed,
            };
            // Git ends a folder's name with a slash.
            let path: PathBuf = self.root.join(as_path(name)).components().collect();
            if state.is_tracked() && code[0] != b' ' {
                status.staged.push(path.clone());
            }
            status.entries.push((path, state));
        }
        Some(status)
    }

    /// The files whose changes git watches.
    pub fn tracked(&self, deadline: Instant) -> Option<&HashSet<PathBuf>> {
        let list = || {
            let lines = output(self.git().args(["ls-files", "-v", "-z"]), deadline)?;
            let names = names_in(&lines).filter_map(|line| line.strip_prefix(b"H "));
            Some(names.map(|name| self.root.join(as_path(name))).collect())
        };
        self.tracked.get_or_init(list).as_ref()
    }

    /// The files that are as in the last commit, each with the id and the size of its blob. Only a file of that
    /// size has the blob's bytes, since git may convert line ends, or hold a pointer in a file's place.
    pub fn clean_files(&self, deadline: Instant) -> Option<HashMap<PathBuf, (String, u64)>> {
        // Another filter may change the bytes and keep the size.
        let is_filter =
            |key: &String| key.starts_with("filter.") && !key.starts_with("filter.lfs.");
        if self.config_keys.iter().any(is_filter) {
            return None;
        }
        let (status, tracked) = (self.status(deadline)?, self.tracked(deadline)?);
        let lines = output(self.git().args(["ls-tree", "-rlz", "HEAD"]), deadline)?;
        let mut files = HashMap::new();
        for line in names_in(&lines) {
            let (about, name) = line.split_at(memchr::memchr(b'\t', line)?);
            let words: Vec<_> = str::from_utf8(about).ok()?.split_whitespace().collect();
            let path = self.root.join(as_path(&name[1..]));
            if let [_, "blob", id, size] = words[..]
                && tracked.contains(&path)
            {
                files.insert(path, (id.into(), size.parse().ok()?));
            }
        }
        for (path, _) in &status.entries {
            files.remove(path);
        }
        Some(files)
    }

    /// The files that a commit has and the present one lacks. `None` if there is no such commit.
    pub fn added_in(&self, commit: &str, deadline: Instant) -> Option<Vec<PathBuf>> {
        let mut command = self.git();
        command.args([
            "diff-tree",
            "-r",
            "-z",
            "--name-only",
            "--diff-filter=A",
            "HEAD",
            &as_commit(commit)?,
            "--",
        ]);
        let names = output(&mut command, deadline)?;
        Some(
            names_in(&names)
                .map(|name| self.root.join(as_path(name)))
                .collect(),
        )
    }

    /// A file's content in the last commit.
    pub fn committed(&self, path: &Path, deadline: Instant) -> Option<Vec<u8>> {
        let name = path.strip_prefix(&self.root).ok()?.to_str()?;
        output(
            self.git()
                .args(["cat-file", "blob", &format!("HEAD:{name}")]),
            deadline,
        )
    }

    /// Git would otherwise run the file monitor, and each changed file's filter.
    fn git(&self) -> Command {
        let mut overrides = vec![("core.fsmonitor", ""), ("core.hooksPath", "/dev/null")];
        let filters = self
            .config_keys
            .iter()
            .filter(|key| key.starts_with("filter."));
        overrides.extend(filters.map(|key| (key.as_str(), "")));
        let mut command = git(&self.root);
        command.env("GIT_CONFIG_COUNT", overrides.len().to_string());
        for (index, (key, value)) in overrides.into_iter().enumerate() {
            command
                .env(format!("GIT_CONFIG_KEY_{index}"), key)
                .env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        // A git from before 2.31 ignores those variables. It does not know this option either, and so does not run.
        command.arg("--config-env=core.fsmonitor=GIT_CONFIG_VALUE_0");
        command
    }
}
