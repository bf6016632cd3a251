//! The commits that a command leaves behind.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::process::{as_commit, git};
use crate::model::effects::query::{output, output_text};

/// A branch or a stash, with the commit that it points at.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Commit {
    /// A folder in its repository.
    pub repository: PathBuf,
    /// The branch, or `None` for a stash.
    pub branch: Option<String>,
    /// The commit's id.
    pub id: String,
}

impl Commit {
    const PATIENCE: Duration = Duration::from_secs(2);

    /// Whether the repository still has this branch or stash.
    pub fn is_there(&self) -> bool {
        let branches = self.branch.as_deref().map(|branch| [branch]);
        let present = dropped_commits(
            &self.repository,
            branches.as_ref().map(|one| &one[..]),
            Instant::now() + Self::PATIENCE,
        );
        present.iter().any(|commit| commit.id == self.id)
    }

    /// Makes the branch or the stash again, and says whether git did. A branch that has the name now stays as it is.
    pub fn restore(&self) -> bool {
        let mut command = git(&self.repository);
        command.args(["-c", "core.hooksPath=/dev/null"]);
        match &self.branch {
            Some(branch) => command.args(["branch", "--", branch, &self.id]),
            None => command.args([
                "stash",
                "store",
                "-m",
                "restored by clawhooks undo",
                &self.id,
            ]),
        };
        output(&mut command, Instant::now() + Self::PATIENCE).is_some()
    }
}

/// The commits of these branches, or without any those of all stashes.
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
