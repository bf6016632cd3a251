//! Asks git what a repository has not committed, without running anything that the repository configures.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ffi::OsStr;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

const MAX_OUTPUT_BYTES: u64 = 32 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Changed,
    Untracked,
    Ignored,
}

pub struct Status {
    pub root: PathBuf,
    pub has_commits: bool,
    /// Whether its config makes commands reach into submodules, whose changes are not listed.
    pub recurses: bool,
    tracked: OnceCell<Option<HashSet<PathBuf>>>,
    /// Everything that differs from the last commit.
    pub entries: Vec<(PathBuf, State)>,
}

impl Status {
    /// The files whose changes git watches.
    pub fn tracked(&self, deadline: Instant) -> Option<&HashSet<PathBuf>> {
        let list = || {
            let lines = output(
                git(&self.root).args(["-c", "core.fsmonitor=", "ls-files", "-v", "-z"]),
                deadline,
            )?;
            let names = lines
                .split(|byte| *byte == 0)
                .filter_map(|line| line.strip_prefix(b"H "));
            Some(
                names
                    .map(|name| self.root.join(OsStr::from_bytes(name)))
                    .collect(),
            )
        };
        self.tracked.get_or_init(list).as_ref()
    }

    /// The entries that are `path`, lie under it or hold it.
    pub fn at<'a>(&'a self, path: &'a Path) -> impl Iterator<Item = &'a (PathBuf, State)> {
        self.entries
            .iter()
            .filter(move |(entry, _)| entry.starts_with(path) || path.starts_with(entry))
    }
}

pub fn status(root: &Path, deadline: Instant) -> Option<Status> {
    // `git status` would run the file monitor and each changed file's filter.
    let mut overrides = vec![("core.fsmonitor", ""), ("core.hooksPath", "/dev/null")];
    let keys = output(
        git(root).args(["config", "--null", "--name-only", "--list"]),
        deadline,
    )?;
    let keys = String::from_utf8(keys).ok()?;
    overrides.extend(
        keys.split('\0')
            .filter(|key| key.starts_with("filter."))
            .map(|key| (key, "")),
    );

    let mut command = git(root);
    command.env("GIT_CONFIG_COUNT", overrides.len().to_string());
    for (index, (key, value)) in overrides.into_iter().enumerate() {
        command
            .env(format!("GIT_CONFIG_KEY_{index}"), key)
            .env(format!("GIT_CONFIG_VALUE_{index}"), value);
    }
    // A git from before 2.31 ignores those variables. It does not know this option either, and so does not run.
    command.arg("--config-env=core.fsmonitor=GIT_CONFIG_VALUE_0");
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

    let mut status = Status {
        root: root.into(),
        has_commits: true,
        recurses: keys.split('\0').any(|key| key == "submodule.recurse"),
        tracked: OnceCell::new(),
        entries: Vec::new(),
    };
    for line in output(&mut command, deadline)?.split(|byte| *byte == 0) {
        let Some((code, name)) = line.split_at_checked(3) else {
            continue;
        };
        let path = root.join(OsStr::from_bytes(name));
        match code {
            b"## " => status.has_commits = !name.starts_with(b"No commits yet"),
            b"?? " => status.entries.push((path, State::Untracked)),
            b"!! " => status.entries.push((path, State::Ignored)),
            _ => status.entries.push((path, State::Changed)),
        }
    }
    Some(status)
}

/// How many commits no other branch, remote or tag has.
pub fn commits_only_on(root: &Path, branches: &[&str], deadline: Instant) -> Option<usize> {
    let mut command = git(root);
    command
        .args(["rev-list", "--count"])
        .args(branches.iter().map(|branch| format!("refs/heads/{branch}")));
    command
        .arg("--not")
        .args(branches.iter().map(|branch| format!("--exclude={branch}")));
    command.args(["--branches", "--remotes", "--tags", "--"]);
    String::from_utf8(output(&mut command, deadline)?)
        .ok()?
        .trim()
        .parse()
        .ok()
}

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

fn git(root: &Path) -> Command {
    let mut command = Command::new("git");
    command
        .env_clear()
        .envs(std::env::vars_os().filter(|(name, _)| name == "PATH" || name == "HOME"));
    // A partial clone would otherwise fetch, through a program that its config names.
    command
        .env("GIT_ALLOW_PROTOCOL", "")
        .env("GIT_NO_LAZY_FETCH", "1");
    command
        .arg("-C")
        .arg(root)
        .args(["--work-tree=.", "--no-optional-locks"]);
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    command
}

fn output(command: &mut Command, deadline: Instant) -> Option<Vec<u8>> {
    let mut child = command.spawn().ok()?;
    let mut stdout = child.stdout.take()?.take(MAX_OUTPUT_BYTES);
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        if stdout.read_to_end(&mut bytes).is_ok() && stdout.limit() > 0 {
            let _ = sender.send(bytes);
        }
    });
    let bytes = receiver
        .recv_timeout(deadline.saturating_duration_since(Instant::now()))
        .ok();
    if bytes.is_none() {
        let _ = child.kill();
    }
    if child.wait().ok()?.success() {
        bytes
    } else {
        None
    }
}
