//! What a call is about to destroy, for whoever wants to keep a copy first.

use std::path::{Path, PathBuf};

use super::files::{Commit, Disk, NAMES, State, Surroundings, after_git_options, dropped_commits};
use super::policy::Policy;
use super::rules::{self, BUNDLED, Loss};
use crate::model::conversation::ToolCall;
use crate::model::effects::shell::Run;
use crate::model::effects::shell::arguments::{is_in, operands};
use crate::model::effects::shell::programs::FILE_DATABASES;
use crate::model::effects::{self, Act, Effect, Operation, Source, pattern};

/// What a call would delete, replace or edit. Nothing is run, except git's commands that only read.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Reach {
    /// The files and folders that are there now.
    pub paths: Vec<Doomed>,
    /// The branches and stashes that it drops.
    pub commits: Vec<Commit>,
    /// It destroys something that is not a file on this machine.
    pub elsewhere: bool,
    /// It runs a program whose effects are not known.
    pub is_unknown: bool,
    /// It is meant to leave no trace.
    pub shreds: bool,
}

/// A file or folder that a call would change.
#[derive(Debug)]
#[non_exhaustive]
pub struct Doomed {
    /// Its absolute path, with no link before the last name.
    pub path: PathBuf,
    /// It is deleted before anything in the call could write to it.
    pub is_only_deleted: bool,
}

impl Reach {
    /// The reach of this call.
    pub fn of(call: &ToolCall, around: &Surroundings) -> Self {
        let policy = Policy::default();
        let mut disk = Disk::new(around, &policy);
        let mut reach = Self::default();
        let mut may_have_written = false;
        for Operation { source, effects } in effects::operations(call) {
            let has_data_here = matches!(&source, Source::Program(run) if has_data_here(run));
            for effect in &effects {
                reach.elsewhere |= !has_data_here && destroys_no_local_file(effect);
                let is_only_deleted = effect.act == Act::Delete && !may_have_written;
                let paths = reach.touched_by(effect, &mut disk);
                reach.paths.extend(paths.into_iter().map(|path| Doomed {
                    path,
                    is_only_deleted,
                }));
                may_have_written |= !matches!(effect.act, Act::Delete | Act::Read | Act::Discard);
            }
            if let Source::Program(run) = &source
                && !run.site.is_remote
                && !run.only_explains()
            {
                reach.shreds |= is_in("shred srm", &run.program);
                let paths = reach.behind(run, &effects, &mut disk);
                reach.paths.extend(paths.into_iter().map(|path| Doomed {
                    path,
                    is_only_deleted: false,
                }));
            }
        }
        reach
            .paths
            .retain(|doomed| doomed.path.is_absolute() && doomed.path.symlink_metadata().is_ok());
        reach
    }

    fn touched_by(&mut self, effect: &Effect, disk: &mut Disk) -> Vec<PathBuf> {
        let site = &effect.site;
        let paths = match effect.act {
            _ if site.is_remote => return Vec::new(),
            Act::Run | Act::Build | Act::Test | Act::Install | Act::Start | Act::ChangeDatabase => {
                self.is_unknown = true;
                return Vec::new();
            }
            Act::Delete | Act::Edit => disk.every_target(&effect.target, site),
            Act::Replace => disk
                .replaced(effect)
                .into_iter()
                .map(|(path, _)| path)
                .filter(|path| !path.is_dir())
                .collect(),
            _ => return Vec::new(),
        };
        self.is_unknown |= effect.path().contains('…');
        let followed = |path: PathBuf| {
            if effect.act == Act::Delete {
                path
            } else {
                disk.behind_link(&path, site)
            }
        };
        let mut paths: Vec<_> = paths.into_iter().map(followed).collect();
        paths.retain(|path| {
            !(effect.act == Act::Delete && path.is_dir() && disk.is_generated(path, true))
        });
        paths
    }

    /// What git and SQLite change without naming it as a file.
    fn behind(&mut self, run: &Run, effects: &[Effect], disk: &mut Disk) -> Vec<PathBuf> {
        if is_in(FILE_DATABASES, &run.program)
            && effects
                .iter()
                .any(|effect| effect.act == Act::ChangeDatabase)
        {
            let file = operands(&run.arguments)
                .first()
                .copied()
                .unwrap_or_default();
            return ["", "-wal"]
                .map(|suffix| disk.resolve(&format!("{file}{suffix}"), &run.site))
                .into_iter()
                .filter(|path| path.is_file())
                .collect();
        }
        let Some((site, arguments)) = after_git_options(run) else {
            return Vec::new();
        };
        let folder = disk.resolve(".", &site);
        let mut matching =
            rules::patterns_for(&BUNDLED, "git")
                .into_iter()
                .filter(|(rule, wanted)| {
                    pattern::starts(wanted, &run.arguments) && !rule.excepts(&run.arguments)
                });
        let Some((rule, _)) = matching.next().filter(|_| folder.is_absolute()) else {
            return Vec::new();
        };
        let words = operands(arguments);
        match (rule.name, rule.loses) {
            ("git-drop-stash", _) => {
                self.commits
                    .extend(dropped_commits(&folder, None, disk.deadline))
            }
            ("git-remove-worktree", _) => {
                return words
                    .iter()
                    .skip(1)
                    .map(|word| disk.resolve(word, &site))
                    .collect();
            }
            (_, Some(Loss::BranchCommits)) => {
                self.commits
                    .extend(dropped_commits(&folder, Some(&words), disk.deadline));
            }
            (_, Some(loss)) => {
                let lost = disk
                    .repository(&folder)
                    .map(|status| disk.discarded(&status, loss, arguments, &site).1);
                let paths = lost
                    .unwrap_or_default()
                    .into_iter()
                    .map(|(path, _)| path.components().collect::<PathBuf>());
                return paths
                    .filter(|path| !(path.is_dir() && disk.is_generated(path, true)))
                    .collect();
            }
            _ => {}
        }
        Vec::new()
    }
}

fn destroys_no_local_file(effect: &Effect) -> bool {
    match effect.act {
        Act::Discard | Act::DeleteMail | Act::ForcePush | Act::ChangeDatabase => true,
        Act::Delete | Act::Edit | Act::Replace => effect.is_remote(),
        _ => false,
    }
}

/// Whether what the program discards is on this machine, where [`Reach::behind`] finds it.
fn has_data_here(run: &Run) -> bool {
    let is_git_branch = effects::after_git_options(run)
        .is_some_and(|(_, arguments)| arguments.first().is_some_and(|word| word == "branch"));
    !run.site.is_remote && (is_git_branch || is_in(FILE_DATABASES, &run.program))
}

/// Whether only tools write what has this name, such as `node_modules`.
pub fn is_made_by_tools(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| NAMES.generated.has(name))
}

/// At most `limit` of the workspace's files that git cannot restore: changed ones first, and ignored ones last.
/// Build output and dependencies are left out.
pub fn unrestorable(around: &Surroundings, limit: usize) -> Vec<PathBuf> {
    let policy = Policy::default();
    let mut disk = Disk::new(around, &policy);
    let Some(workspace) = disk.around().workspace.clone() else {
        return Vec::new();
    };
    let mut entries = disk
        .repository(&workspace)
        .map_or(vec![(workspace.clone(), State::Untracked)], |status| {
            status.entries.clone()
        });
    entries.sort_by_key(|(_, state)| *state as u8);
    let mut files = Vec::new();
    for (path, state) in entries
        .into_iter()
        .filter(|(path, _)| path.starts_with(&workspace))
    {
        let path: PathBuf = path.components().collect();
        if files.len() >= limit || (state != State::Changed && disk.is_generated(&path, true)) {
            continue;
        }
        let is_work = |entry: &walkdir::DirEntry| {
            let path = entry.path();
            entry.depth() == 0
                || !(is_made_by_tools(path)
                    || path.ends_with(".git")
                    || disk.around().kept.iter().any(|kept| kept == path)
                    || (entry.file_type().is_dir() && path.join("CACHEDIR.TAG").exists()))
        };
        let below = walkdir::WalkDir::new(&path)
            .follow_root_links(false)
            .into_iter()
            .filter_entry(is_work)
            .flatten()
            .take_while(|_| disk.can_look());
        files.extend(
            below
                .filter(|entry| !entry.file_type().is_dir())
                .map(walkdir::DirEntry::into_path)
                .take(limit - files.len()),
        );
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::conversation::Action;

    #[test]
    fn each_program_decides_for_itself_whether_its_loss_is_elsewhere() {
        for (command, is_elsewhere) in [
            ("git branch -D old", false),
            ("git branch -d old", false),
            ("sqlite3 shop.db 'drop table orders'", false),
            ("ssh db git branch -D old", true),
            ("dropdb shop; git branch -D old", true),
            ("git branch -D old; dropdb shop", true),
            ("git push -f; sqlite3 shop.db 'drop table orders'", true),
        ] {
            let call = ToolCall {
                actions: vec![Action::Shell(command.into())],
                ..ToolCall::default()
            };
            assert_eq!(
                Reach::of(&call, &Surroundings::default()).elsewhere,
                is_elsewhere,
                "{command}"
            );
        }
    }
}
