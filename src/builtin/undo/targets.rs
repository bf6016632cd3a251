//! What to look at before a call, and which of its losses that covers.

use std::path::{Path, PathBuf};

use super::databases;
use super::entry::{Entry, Gap};
use super::keeper::Threat;
use crate::base::files::real_path;
use crate::model::effects::disk::is_exact;
use crate::model::effects::git::{self, checkout_of, main_checkout};
use crate::model::effects::shell::arguments::is_in;
use crate::model::effects::{
    Act, Backup, Call, Commit, Effect, Fate, Loss, Lost, Operation, Source, Surroundings,
};

/// The folder that is watched: the workspace, or the worktree of it that holds `folder`.
pub fn project_root(workspace: &Path, folder: &Path) -> PathBuf {
    let (workspace, folder) = (real_path(workspace), real_path(folder));
    let Some(own) = checkout_of(&workspace) else {
        return workspace;
    };
    let main = main_checkout(own);
    let mut checkouts = folder
        .ancestors()
        .filter(|above| above.join(".git").exists());
    match checkouts.find(|checkout| main_checkout(checkout) == main) {
        Some(other) if other != own => other.into(),
        _ => workspace,
    }
}

pub fn root_of(around: &Surroundings) -> Option<PathBuf> {
    Some(project_root(
        around.workspace.as_ref()?,
        around.folder.as_ref()?,
    ))
}

/// Whether the call is proved to change no files but those that it names. `sed -i.bak` and `gzip` make others.
pub fn touches_only_named_files(call: &Call) -> bool {
    let is_plain = |operation: &Operation| {
        let is_simple = match &operation.source {
            Source::Tool | Source::Redirect => true,
            Source::Program(run) => is_in("rm echo cat cd", &run.program),
            _ => false,
        };
        let is_known = |effect: &Effect| {
            effect
                .file()
                .map_or(!effect.act.runs_unknown_code(), is_exact)
        };
        is_simple && operation.effects.iter().all(is_known)
    };
    let is_unknown = |loss: &Loss| matches!(loss.lost, Lost::Unknown | Lost::Commits { .. });
    call.operations().iter().all(is_plain) && !call.losses().iter().any(is_unknown)
}

/// The files and folders that are there now, and that the call would delete, move or change. None lies in another.
pub fn files_of(call: &Call) -> Vec<(PathBuf, Threat)> {
    let only_deletes = call
        .effects()
        .all(|effect| effect.act == Act::Delete || effect.act.only_reads());
    let mut targets = Vec::new();
    for loss in call.losses() {
        let Lost::File(path, fate) = &loss.lost else {
            continue;
        };
        let threat = match fate {
            Fate::Moved => Threat::Moved,
            Fate::Deleted if only_deletes => Threat::OnlyDeleted,
            Fate::Edited => Threat::Edited,
            _ => Threat::Replaced,
        };
        let Some(path) = reach_of(path, call) else {
            continue;
        };
        let database = databases::files_with(&path);
        if databases::is_database(&database[0]) {
            targets.extend(database.into_iter().map(|file| (file, threat)));
        }
        targets.push((path, threat));
    }
    targets.retain(|(path, _)| path.is_absolute() && path.symlink_metadata().is_ok());
    targets.sort();
    targets.dedup_by(|(later, threat), (earlier, worst)| {
        let is_inside = later.starts_with(earlier);
        if is_inside {
            *worst = (*worst).max(*threat);
        }
        is_inside
    });
    targets
}

/// The path, or for `find` and large globs the folder that holds all they can reach. That is never the whole home folder.
fn reach_of(path: &Path, call: &Call) -> Option<PathBuf> {
    if is_exact(path) || path.symlink_metadata().is_ok() {
        return Some(path.into());
    }
    let known: PathBuf = path
        .iter()
        .take_while(|name| is_exact(name.as_ref()))
        .collect();
    let disk = call.disk();
    let is_too_wide = disk
        .around()
        .home
        .as_ref()
        .is_some_and(|home| home.starts_with(&known))
        || known
            .parent()
            .is_none_or(|parent| parent.parent().is_none());
    (!is_too_wide).then(|| real_path(&known))
}

/// The commits to hold before the call, since it may also run `git gc`.
pub fn commits_of(call: &Call) -> Vec<Commit> {
    let mut commits = Vec::new();
    for loss in call.losses() {
        if let Lost::Commits { dropped, .. } = &loss.lost {
            commits.extend(dropped.iter().cloned());
            if let Some(folder) = call
                .git_folder(loss.operation)
                .filter(|_| dropped.is_empty())
                && let Some(checkout) = checkout_of(&folder)
            {
                let own = git::current_branch(checkout).unwrap_or("HEAD".into());
                commits.extend(
                    git::tips(checkout)
                        .into_iter()
                        .filter(|tip| tip.branch.as_ref() == Some(&own)),
                );
            }
        }
    }
    commits
}

pub fn is_elsewhere(loss: &Loss) -> bool {
    matches!(loss.lost, Lost::RemoteFile(..) | Lost::Data(_))
}

/// What has been kept for a call.
pub struct Kept<'a> {
    /// The copies of what it names, in order.
    pub entries: &'a [Entry],
    /// Why those are not complete.
    pub gap: Option<Gap>,
    pub commits: &'a [Commit],
    /// The project, if it has a checkpoint, and what that covers of the named files.
    pub watched: Option<&'a Path>,
    pub covered: &'a [PathBuf],
}

impl Kept<'_> {
    /// For each of the call's losses, whether there is a copy of it.
    pub fn backups(&self, call: &Call) -> Vec<Backup> {
        let answer = |loss: &Loss| match &loss.lost {
            Lost::File(path, _) => {
                reach_of(path, call).map_or(Backup::None, |path| self.of_file(&path))
            }
            Lost::Commits { dropped, .. } => {
                let folder = call.git_folder(loss.operation).unwrap_or_default();
                let is_watched = self
                    .watched
                    .is_some_and(|root| checkout_of(root) == checkout_of(&folder));
                let is_held =
                    !dropped.is_empty() && dropped.iter().all(|it| self.commits.contains(it));
                if is_watched || is_held {
                    Backup::Kept
                } else {
                    Backup::None
                }
            }
            _ if is_elsewhere(loss) => Backup::Elsewhere,
            _ => Backup::None,
        };
        call.losses().iter().map(answer).collect()
    }

    fn of_file(&self, path: &Path) -> Backup {
        let above = self
            .covered
            .partition_point(|covered| covered.as_path() <= path);
        if self.covered[..above]
            .last()
            .is_some_and(|covered| path.starts_with(covered))
        {
            return Backup::Kept;
        }
        let rest = &self.entries[self.entries.partition_point(|entry| entry.path() < path)..];
        let Some((own, rest)) = rest
            .split_first()
            .filter(|(own, _)| own.path() == path && !own.is_new())
        else {
            return self.gap.map_or(Backup::None, Backup::from);
        };
        let inside = rest
            .iter()
            .take_while(|entry| entry.path().starts_with(path));
        let mut gaps = inside
            .filter_map(Entry::gap)
            .filter(|gap| *gap != Gap::MadeByTools);
        let gap = own.gap().or_else(|| gaps.next()).or(self.gap);
        gap.map_or(Backup::Kept, Backup::from)
    }
}
