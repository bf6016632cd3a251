//! The commits that a command leaves behind.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::checkout::{own_git_folder, shared_git_folder};
use super::process::{as_commit, git};
use crate::base::files::Stamp;
use crate::base::text;
use crate::model::effects::query::{output, output_text};

/// A branch or a stash, with the commit that it points at.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Commit {
    /// A folder in its repository.
    pub repository: PathBuf,
    /// The branch, or `None` for a stash. A checkout that is on no branch has `HEAD`.
    pub branch: Option<String>,
    /// The commit's id.
    pub id: String,
}

impl Commit {
    const PATIENCE: Duration = Duration::from_secs(2);

    /// Whether the repository still has this stash, or has this branch and the commit on any branch, remote or tag.
    pub fn is_there(&self) -> bool {
        if self.branch.is_none() {
            let stashes = dropped_commits(&self.repository, None, Instant::now() + Self::PATIENCE);
            return stashes.iter().any(|commit| commit.id == self.id);
        }
        let others = ["--not", "--branches", "--remotes", "--tags", "HEAD", "--"];
        let left = || self.git(&[&["rev-list", "-1", &self.id], &others[..]].concat());
        self.is_name_taken() && left().is_some_and(|ids| ids.is_empty())
    }

    /// Whether a branch has its name now.
    pub(crate) fn is_name_taken(&self) -> bool {
        self.branch.as_ref().is_some_and(|branch| {
            let name = format!("refs/heads/{branch}");
            branch == "HEAD" || self.git(&["show-ref", "--verify", &name]).is_some()
        })
    }

    /// Makes the branch or the stash again, and says whether git did. A branch that has the name now stays as it is.
    pub fn restore(&self) -> bool {
        let done = match &self.branch {
            Some(branch) => self.git(&["branch", "--", branch, &self.id]),
            None => self.git(&[
                "stash",
                "store",
                "-m",
                "restored by clawhooks undo",
                &self.id,
            ]),
        };
        done.is_some()
    }

    /// Keeps `git gc` from it until `holder` releases it, and says whether git agreed.
    pub(crate) fn hold(&self, holder: &str) -> bool {
        self.git(&["update-ref", &self.ref_of(holder), &self.id])
            .is_some()
    }

    pub(crate) fn release(&self, holder: &str) {
        self.git(&["update-ref", "-d", &self.ref_of(holder)]);
    }

    fn ref_of(&self, holder: &str) -> String {
        format!("refs/clawhooks/undo/{holder}-{}", self.id)
    }

    fn git(&self, words: &[&str]) -> Option<Vec<u8>> {
        let mut command = git(&self.repository);
        command.args(["-c", "core.hooksPath=/dev/null"]).args(words);
        output(&mut command, Instant::now() + Self::PATIENCE)
    }
}

/// The commits that a checkout's branches and stashes point at, and its `HEAD` if that is on no branch.
pub fn tips(checkout: &Path) -> Vec<Commit> {
    let deadline = Instant::now() + Commit::PATIENCE;
    let mut tips = dropped_commits(checkout, Some(&[""]), deadline);
    tips.extend(dropped_commits(checkout, None, deadline));
    if super::current_branch(checkout).is_none() {
        let head = output_text(
            git(checkout).args(["rev-parse", "--verify", "HEAD"]),
            deadline,
        );
        tips.extend(head.map(|id| Commit {
            repository: checkout.into(),
            branch: Some("HEAD".into()),
            id,
        }));
    }
    tips
}

/// It changes whenever [`tips`] may have, and costs no process.
pub fn tips_mark(checkout: &Path) -> String {
    let (own, shared) = (own_git_folder(checkout), shared_git_folder(checkout));
    let mut paths = vec![own.join("HEAD"), own.join("reftable")];
    paths.extend(["packed-refs", "reftable", "logs/refs/stash"].map(|name| shared.join(name)));
    let branches = walkdir::WalkDir::new(shared.join("refs/heads"));
    paths.extend(
        branches
            .into_iter()
            .flatten()
            .map(|entry| entry.into_path()),
    );
    let marks = paths.into_iter().filter_map(|path| Stamp::of(path).mark());
    text::digest(marks.collect::<String>())
}

/// The commits of these branches, or without any those of all stashes. An empty name stands for every branch.
pub fn dropped_commits(
    repository: &Path,
    branches: Option<&[&str]>,
    deadline: Instant,
) -> Vec<Commit> {
    let mut command = git(repository);
    match branches {
        Some(names) => command
            .args(["for-each-ref", "--format=%(objectname) %(refname:lstrip=2)"])
            .args(names.iter().map(|name| format!("refs/heads/{name}"))),
        None => command.args(["rev-list", "--walk-reflogs", "refs/stash", "--"]),
    };
    let lines = output(&mut command, deadline).unwrap_or_default();
    let commit = |line: &str| {
        let mut words = line.split(' ').map(String::from);
        Commit {
            repository: repository.into(),
            id: words.next().unwrap_or_default(),
            branch: words.next(),
        }
    };
    String::from_utf8_lossy(&lines)
        .lines()
        .map(commit)
        .collect()
}

/// How many commits of these branches no other branch, remote or tag has.
pub fn count_only_on(root: &Path, branches: &[&str], deadline: Instant) -> Option<usize> {
    let mut command = git(root);
    command.args(["rev-list", "--count"]);
    command.args(branches.iter().map(|branch| format!("refs/heads/{branch}")));
    command.arg("--not");
    command.args(branches.iter().map(|branch| format!("--exclude={branch}")));
    command.args(["--branches", "--remotes", "--tags", "--"]);
    output_text(&mut command, deadline)?.parse().ok()
}

/// How many commits `tip` has and `commit` lacks.
pub fn count_between(root: &Path, commit: &str, tip: &str, deadline: Instant) -> Option<usize> {
    let mut command = git(root);
    command.args([
        "rev-list",
        "--count",
        tip,
        "--not",
        &as_commit(commit)?,
        "--",
    ]);
    output_text(&mut command, deadline)?.parse().ok()
}

/// What all clones of this repository share: its first commit, and a digest of its remote's address.
pub fn origins(checkout: &Path) -> Vec<String> {
    let ask =
        |words: &[&str]| output_text(git(checkout).args(words), Instant::now() + Commit::PATIENCE);
    let first = ask(&[
        "rev-list",
        "--first-parent",
        "--max-parents=0",
        "HEAD",
        "--",
    ]);
    first
        .into_iter()
        .chain(ask(&["config", "remote.origin.url"]).map(text::digest))
        .collect()
}
