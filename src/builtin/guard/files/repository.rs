//! Says what a git command would lose.

use std::path::PathBuf;

use super::disk::Disk;
use super::git::{self, State, Status};
use crate::base::language::Text;
use crate::builtin::guard::risk::Stake;
use crate::builtin::guard::rules::Loss;
use crate::model::effects;
use crate::model::effects::shell::arguments::{has_flag, operands};
use crate::model::effects::shell::{Run, Site};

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
            Some(count) => Stake::Seen(self.language().count(Text::Commits, count)),
            None => Stake::Unseen,
        }
    }

    /// The paths that a git command works on, and the entries in them that it would throw away.
    pub fn discarded(
        &self,
        status: &Status,
        loss: Loss,
        arguments: &[String],
        site: &Site,
    ) -> (Vec<PathBuf>, Vec<(PathBuf, State)>) {
        let named: Vec<PathBuf> = operands(arguments)
            .iter()
            .flat_map(|word| self.targets(word, site))
            .collect();
        let has_values =
            has_flag(arguments, 'e') || arguments.iter().any(|word| word == "--exclude");
        let scope = match loss {
            Loss::AllChanges | Loss::ChangesAndCommits => vec![status.root.clone()],
            Loss::Untracked if named.is_empty() || has_values => vec![self.resolve(".", site)],
            _ => named,
        };
        let is_lost = |state: State| match state {
            State::Changed => loss != Loss::Untracked,
            State::Untracked => loss == Loss::Untracked && !has_flag(arguments, 'X'),
            State::Ignored => {
                loss == Loss::Untracked && (has_flag(arguments, 'x') || has_flag(arguments, 'X'))
            }
        };
        // Given one file in an ignored folder, `git clean` removes the whole folder.
        let in_scope = |entry: &PathBuf| {
            scope
                .iter()
                .any(|path| entry.starts_with(path) || path.starts_with(entry))
        };
        let lost = status
            .entries
            .iter()
            .filter(|(entry, state)| is_lost(*state) && in_scope(entry))
            .cloned()
            .collect();
        (scope, lost)
    }

    pub fn uncommitted(&mut self, loss: Loss, run: &Run) -> Stake {
        let is_file = |word: &&str| {
            self.can_look() && !run.site.is_remote && self.resolve(word, &run.site).exists()
        };
        let is_branch =
            loss == Loss::ChangesIfPaths && !operands(&run.arguments).iter().skip(1).any(is_file);
        let unseen = if is_branch {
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

        if loss != Loss::Untracked
            && !is_branch
            && (status.recurses || arguments.iter().any(|word| word == "--recurse-submodules"))
            && status.root.join(".gitmodules").exists()
        {
            return Stake::Unseen;
        }
        let (scope, mut lost) = self.discarded(&status, loss, arguments, &site);
        lost.retain(|(entry, state)| {
            !self.is_allowed(entry)
                && (*state == State::Changed
                    || !(self.is_generated(entry, true) || self.is_agents_own(entry)))
        });
        if !self.can_look() {
            return Stake::Unseen;
        }
        let count = lost.len();
        match loss {
            Loss::Untracked if count > 0 => {
                Stake::Seen(self.language().count(Text::UntrackedFiles, count))
            }
            _ if count > 0 => Stake::Seen(self.language().fill(
                Text::Uncommitted,
                &[&self.language().count(Text::Files, count)],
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
pub fn after_git_options(run: &Run) -> Option<(Site, &[String])> {
    let (site, words) = effects::after_git_options(run)?;
    Some((site, words.get(1..)?))
}
