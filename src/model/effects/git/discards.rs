//! What a git command throws away.

use std::path::PathBuf;
use std::sync::Arc;

use super::command::GitCommand;
use super::commits::{count_between, count_only_on, dropped_commits};
use super::status::{FileState, Repository, Status};
use crate::model::effects::disk::{Disk, brace_choices};
use crate::model::effects::harms::Loses;
use crate::model::effects::loss::{Fate, Lost};
use crate::model::effects::shell::UNKNOWN;
use crate::model::effects::shell::arguments::{before_dashes, has_flag, values_of};

/// What earlier steps of the call do to the repository, which git cannot show yet.
#[derive(Clone, Copy, Default)]
pub struct Earlier {
    pub has_changed: bool,
    /// They stage files, and do not commit them.
    pub has_staged: bool,
}

pub fn discards(loses: Loses, git: &GitCommand, disk: &Disk, earlier: Earlier) -> Vec<Lost> {
    let seen = Checkout::of(git, disk, earlier).and_then(|checkout| checkout.discards(loses));
    seen.unwrap_or_else(|| {
        if is_plainly_destructive(loses, git, disk) {
            vec![if git.site.is_remote {
                Lost::Data(None)
            } else {
                Lost::Unknown
            }]
        } else {
            Vec::new()
        }
    })
}

/// Whether to expect a loss where git cannot be asked. The other commands are nearly always harmless.
fn is_plainly_destructive(loses: Loses, git: &GitCommand, disk: &Disk) -> bool {
    let is_file = |word: &&str| {
        disk.can_look() && !git.site.is_remote && disk.resolve(word, &git.site).exists()
    };
    match loses {
        Loses::ChangesIfPaths => git.operands().iter().any(is_file),
        Loses::NamedChanges => !git.has("--ours --theirs"),
        Loses::Worktree => git.is_forced(),
        Loses::MovedBranch => false,
        _ => true,
    }
}

/// Each method gives `None` where git gives no answer.
struct Checkout<'a> {
    git: &'a GitCommand<'a>,
    disk: &'a Disk<'a>,
    folder: PathBuf,
    repository: Arc<Repository>,
    earlier: Earlier,
}

impl<'a> Checkout<'a> {
    fn of(git: &'a GitCommand<'a>, disk: &'a Disk<'a>, earlier: Earlier) -> Option<Self> {
        let folder = disk.resolve(".", &git.site);
        if git.site.is_remote || !folder.is_dir() {
            return None;
        }
        Some(Self {
            git,
            disk,
            repository: disk.repository(&folder)?,
            folder,
            earlier,
        })
    }

    fn discards(&self, loses: Loses) -> Option<Vec<Lost>> {
        match loses {
            Loses::AllChanges => self.all_changes(),
            Loses::ChangesAndCommits => {
                let mut lost = self.all_changes()?;
                lost.push(self.commits_taken_off());
                Some(lost)
            }
            Loses::NamedChanges | Loses::ChangesIfPaths => self.named_changes(),
            Loses::Untracked => self.untracked(),
            Loses::Worktree => self.worktree(),
            Loses::BranchCommits => Some(vec![self.branches()]),
            Loses::MovedBranch => Some(vec![self.moved_branch()?]),
            Loses::Stashes => {
                let dropped = dropped_commits(&self.folder, None, self.disk.deadline);
                let mut lost = vec![Lost::Commits {
                    dropped,
                    count: None,
                }];
                lost.extend(self.earlier.has_changed.then_some(Lost::Unknown));
                Some(lost)
            }
            _ => None,
        }
    }

    fn all_changes(&self) -> Option<Vec<Lost>> {
        let status = self.repository.status(self.disk.deadline)?;
        let mut lost = self.tracked_changes(&status)?;
        if let Some(commit) = self.git.operands().first() {
            lost.extend(self.in_the_way_of(commit, &status).unwrap_or_default());
        }
        Some(lost)
    }

    fn named_changes(&self) -> Option<Vec<Lost>> {
        let mut pathspecs = self.git.operands();
        let commit = match self.git.subcommand() {
            "checkout" | "switch" => {
                let first = self.git.operands_before_dashes().first().copied();
                first.filter(|word| self.added_in(word).is_some())
            }
            _ => None,
        };
        pathspecs.drain(..usize::from(commit.is_some()));
        if let (Some(commit), []) = (commit, &pathspecs[..]) {
            return self.switch_to(commit);
        }
        if self.git.subcommand() == "switch" {
            return Some(Vec::new());
        }
        let status = self.status_of(&pathspecs)?;
        let mut lost = self.tracked_changes(&status)?;
        let source = commit.or_else(|| values_of(self.git.arguments(), "-s --source").next());
        if let Some(commit) = source {
            lost.extend(self.in_the_way_of(commit, &status)?);
        }
        Some(lost)
    }

    /// Git keeps changes and untracked files through a switch, and overwrites ignored ones without a word.
    fn switch_to(&self, commit: &str) -> Option<Vec<Lost>> {
        if !self.added_in(commit)?.iter().any(|path| path.exists()) {
            return Some(Vec::new());
        }
        let status = self.repository.status(self.disk.deadline)?;
        let mut lost = self.in_the_way_of(commit, &status)?;
        lost.retain(|lost| matches!(lost, Lost::File(_, Fate::Discarded(FileState::Ignored))));
        Some(lost)
    }

    fn tracked_changes(&self, status: &Status) -> Option<Vec<Lost>> {
        // Taking one side of a conflict is what these two are for.
        let settles_conflicts = self.git.has("--ours --theirs");
        let mut lost = discarded(status, |state| match state {
            FileState::Conflicted => !settles_conflicts,
            FileState::Untracked => self.earlier.has_staged && self.git.is_forced(),
            state => state.is_tracked(),
        });
        let recurses = self.repository.recurses()
            || self.git.sets("submodule.recurse")
            || self.git.has("--recurse-submodules");
        if recurses && status.root.join(".gitmodules").exists() {
            lost.push(Lost::Unknown);
        }
        status.has_commits.then_some(lost)
    }

    /// The untracked and ignored files where the commit has one of its own.
    fn in_the_way_of(&self, commit: &str, status: &Status) -> Option<Vec<Lost>> {
        let is_loose = |(_, state): &&(PathBuf, FileState)| !state.is_tracked();
        if !status.entries.iter().any(|entry| is_loose(&entry)) {
            return Some(Vec::new());
        }
        let mut lost = Vec::new();
        for path in self.added_in(commit)? {
            if path.exists()
                && let Some((_, state)) = status.at(&path).find(is_loose)
            {
                lost.push(Lost::File(path.clone(), Fate::Discarded(*state)));
            }
        }
        Some(lost)
    }

    /// `git checkout fix` also finds `origin/fix`.
    fn added_in(&self, commit: &str) -> Option<Vec<PathBuf>> {
        let commit = if commit == "-" { "@{-1}" } else { commit };
        let added_in = |name: &str| self.repository.added_in(name, self.disk.deadline);
        added_in(commit).or_else(|| added_in(&format!("origin/{commit}")))
    }

    fn untracked(&self) -> Option<Vec<Lost>> {
        let mut pathspecs = self.git.operands();
        if pathspecs.is_empty() {
            pathspecs.push(".");
        }
        let flag = |letter| has_flag(self.git.arguments(), letter);
        let is_lost = |state| match state {
            FileState::Untracked => !flag('X'),
            FileState::Ignored => flag('x') || flag('X'),
            _ => false,
        };
        let mut lost = discarded(&self.status_of(&pathspecs)?, is_lost);
        // After a reset of `.gitignore`, what it hid is untracked.
        if self.earlier.has_changed && !flag('x') && !flag('X') {
            let status = self.repository.status(self.disk.deadline)?;
            if status
                .entries
                .iter()
                .any(|(path, _)| path.ends_with(".gitignore"))
            {
                let hidden = self.status_of(&pathspecs)?;
                lost.extend(discarded(&hidden, |state| state == FileState::Ignored));
            }
        }
        Some(lost)
    }

    /// Without `--force` git refuses to delete changes, and still deletes what is ignored.
    fn worktree(&self) -> Option<Vec<Lost>> {
        let folder = self
            .disk
            .resolve(self.git.operands().get(1)?, &self.git.site);
        let status = self
            .disk
            .status(&folder)
            .filter(|status| status.root == folder)?;
        Some(discarded(&status, |state| {
            self.git.is_forced() || state == FileState::Ignored
        }))
    }

    fn branches(&self) -> Lost {
        let operands = self.git.operands();
        let names: Vec<_> = operands
            .iter()
            .map(|name| name.trim_start_matches("refs/heads/"))
            .collect();
        Lost::Commits {
            dropped: dropped_commits(&self.folder, Some(&names), self.disk.deadline),
            count: count_only_on(&self.folder, &names, self.disk.deadline),
        }
    }

    fn moved_branch(&self) -> Option<Lost> {
        let (arguments, operands) = (self.git.arguments(), self.git.operands());
        let (name, start) = match self.git.subcommand() {
            "branch" if self.git.is_forced() => (*operands.first()?, operands.get(1)),
            // A rename or a copy, onto the last name. The first of two counts as the value of `-C`.
            "branch" => (arguments.last()?.as_str(), None),
            _ => (
                values_of(arguments, "-B -C --force-create").next()?,
                operands.first(),
            ),
        };
        let (start, deadline) = (start.copied().unwrap_or("HEAD"), self.disk.deadline);
        let left_behind =
            count_between(&self.folder, start, &format!("refs/heads/{name}"), deadline)?;
        let count = count_only_on(&self.folder, &[name], deadline)?.min(left_behind);
        Some(Lost::Commits {
            dropped: Vec::new(),
            count: Some(count),
        })
    }

    fn commits_taken_off(&self) -> Lost {
        let commit = self.git.operands().first().copied();
        let count = commit
            .and_then(|commit| count_between(&self.folder, commit, "HEAD", self.disk.deadline));
        // A switch or a commit before this one may leave more behind.
        Lost::Commits {
            dropped: Vec::new(),
            count: count.filter(|count| *count > 0 || !self.earlier.has_changed),
        }
    }

    /// Git expands its own pathspecs. The shell does the braces and the `~`.
    fn status_of(&self, written: &[&str]) -> Option<Status> {
        let has_list = before_dashes(self.git.arguments())
            .iter()
            .any(|word| word.starts_with("--pathspec-from-file"));
        let mut pathspecs = Vec::new();
        for word in written.iter().flat_map(|word| brace_choices(word)) {
            pathspecs.push(if word.starts_with('~') {
                self.disk.resolve(&word, &self.git.site).to_str()?.into()
            } else {
                word.replace(UNKNOWN, "*")
            });
        }
        if has_list {
            pathspecs.clear();
        }
        self.repository
            .status_of(&self.folder, &pathspecs, self.disk.deadline)
    }
}

fn discarded(status: &Status, is_lost: impl Fn(FileState) -> bool) -> Vec<Lost> {
    let lost = status.entries.iter().filter(|(_, state)| is_lost(*state));
    lost.map(|(path, state)| Lost::File(path.clone(), Fate::Discarded(*state)))
        .collect()
}
