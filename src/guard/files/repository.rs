//! Says what a git command would lose.

use std::path::PathBuf;

use super::disk::Disk;
use super::git::{self, State};
use super::names::NAMES;
use crate::effects;
use crate::effects::shell::arguments::{has_flag, operands};
use crate::effects::shell::{Run, Site};
use crate::guard::risk::Stake;
use crate::guard::rules::Loss;
use crate::text::counted;

impl Disk<'_> {
    pub fn unmerged(&self, run: &Run) -> Stake {
        let Some((site, arguments)) = after_git_options(run) else {
            return Stake::Unseen;
        };
        let folder = self.resolve(".", &site);
        let branches = operands(arguments);
        if site.is_remote || !self.can_look() || !folder.is_absolute() || branches.is_empty() {
            return Stake::Unseen;
        }
        match git::commits_only_on(&folder, &branches, self.deadline) {
            Some(0) => Stake::Nothing,
            Some(count) => Stake::Seen(counted(count, "commit")),
            None => Stake::Unseen,
        }
    }

    pub fn uncommitted(&mut self, loss: Loss, run: &Run) -> Stake {
        let unseen = if loss == Loss::ChangesIfPaths {
            Stake::Nothing
        } else {
            Stake::Unseen
        };
        let Some((site, arguments)) = after_git_options(run) else {
            return unseen;
        };
        let folder = self.resolve(".", &site);
        let status = if site.is_remote || !folder.is_absolute() || !folder.is_dir() {
            None
        } else {
            self.repository(&folder)
        };
        let Some(status) = status.filter(|status| status.has_commits || loss == Loss::Untracked)
        else {
            return unseen;
        };

        let named: Vec<PathBuf> = operands(arguments)
            .iter()
            .flat_map(|word| self.targets(word, &site))
            .collect();
        let has_values =
            has_flag(arguments, 'e') || arguments.iter().any(|word| word == "--exclude");
        let scope = match loss {
            Loss::AllChanges | Loss::ChangesAndCommits => vec![status.root.clone()],
            Loss::Untracked if named.is_empty() || has_values => vec![folder],
            _ => named,
        };
        let removes_ignored = has_flag(arguments, 'x') || has_flag(arguments, 'X');
        let mut count = 0;
        for (entry, state) in &status.entries {
            let is_lost = match state {
                State::Changed => loss != Loss::Untracked,
                State::Untracked => loss == Loss::Untracked && !has_flag(arguments, 'X'),
                State::Ignored => loss == Loss::Untracked && removes_ignored,
            };
            if !self.can_look() {
                return Stake::Unseen;
            }
            if is_lost
                && scope.iter().any(|path| entry.starts_with(path))
                && !self.is_allowed(entry)
            {
                let inside = entry.strip_prefix(&status.root).unwrap_or(entry);
                let is_output = NAMES.generated.has_part_of(inside)
                    || NAMES.usually_generated.has_part_of(inside);
                count += usize::from(*state == State::Changed || !is_output);
            }
        }
        match loss {
            Loss::Untracked if count > 0 => Stake::Seen(counted(count, "untracked file")),
            _ if count > 0 => Stake::Seen(format!(
                "{} with uncommitted changes",
                counted(count, "file")
            )),
            // A word that names no file here may be a pattern that only git can read.
            _ if loss == Loss::ChangesAndCommits
                || !status.has_commits
                || !scope.iter().all(|path| path.exists()) =>
            {
                unseen
            }
            _ => Stake::Nothing,
        }
    }
}

/// Where git would work, and the arguments after its subcommand.
fn after_git_options(run: &Run) -> Option<(Site, &[String])> {
    let (site, words) = effects::after_git_options(run)?;
    Some((site, words.get(1..)?))
}
