//! What to copy before a call, and which of its losses that covers.

use std::path::{Path, PathBuf};

use super::entry::Gap;
use super::record::LostWork;
use crate::model::effects::disk::{Disk, is_made_by_tools};
use crate::model::effects::{Act, Backup, Call, Commit, Fate, FileState, Loss, Lost};

/// A file or folder to copy.
pub struct Target {
    /// Its absolute path, with no link before the last name.
    pub path: PathBuf,
    /// It is deleted before anything in the call could write to it.
    pub is_only_deleted: bool,
}

/// The files and folders that are there now, and that the call would delete or change.
pub fn files_of(call: &Call) -> Vec<Target> {
    let only_deletes = |act| matches!(act, Act::Delete | Act::Read | Act::Discard);
    let first_writer = call.operations().iter().position(|operation| {
        !operation
            .effects
            .iter()
            .all(|effect| only_deletes(effect.act))
    });
    let disk = call.disk();
    let mut targets = Vec::new();
    for loss in call.losses() {
        let Lost::File(path, fate) = &loss.lost else {
            continue;
        };
        if matches!(fate, Fate::Moved) || (path.is_dir() && disk.is_generated(path, true)) {
            continue;
        }
        let is_only_deleted = matches!(fate, Fate::Deleted)
            && first_writer.is_none_or(|first| loss.operation < first);
        targets.push(Target {
            path: path.clone(),
            is_only_deleted,
        });
        if call.operations()[loss.operation].does(Act::ChangeDatabase) {
            let mut journal = path.clone().into_os_string();
            journal.push("-wal");
            targets.push(Target {
                path: journal.into(),
                is_only_deleted,
            });
        }
    }
    targets.retain(|target| target.path.is_absolute() && target.path.symlink_metadata().is_ok());
    targets
}

pub fn commits_of(call: &Call) -> Vec<Commit> {
    let dropped = |loss: &Loss| match &loss.lost {
        Lost::Commits { dropped, .. } => dropped.clone(),
        _ => Vec::new(),
    };
    call.losses().iter().flat_map(dropped).collect()
}

/// Whether the call changes files that it does not name.
pub fn reaches_unknown_files(call: &Call) -> bool {
    call.losses().iter().any(|loss| match &loss.lost {
        Lost::File(path, _) => path
            .to_string_lossy()
            .contains(crate::model::effects::UNKNOWN),
        lost => matches!(lost, Lost::Unknown),
    })
}

pub fn is_elsewhere(loss: &Loss) -> bool {
    matches!(loss.lost, Lost::RemoteFile(..) | Lost::Data(_))
}

/// For each of the call's losses, whether `kept` has a copy of it.
pub fn backups(call: &Call, kept: &LostWork) -> Vec<Backup> {
    let mut entries: Vec<_> = kept.entries.iter().collect();
    entries.sort_by_key(|entry| entry.path());
    let of_file = |path: &Path| {
        let below = &entries[entries.partition_point(|entry| entry.path() < path)..];
        let mut below = below
            .iter()
            .take_while(|entry| entry.path().starts_with(path))
            .peekable();
        if below.peek().is_none_or(|first| first.path() != path) {
            return Backup::None;
        }
        let unfinished = kept.gap.filter(|gap| *gap != Gap::Elsewhere);
        below
            .find_map(|entry| entry.gap())
            .or(unfinished)
            .map_or(Backup::Kept, Backup::from)
    };
    let answer = |loss: &Loss| match &loss.lost {
        Lost::File(path, _) => of_file(path),
        Lost::Commits { dropped, .. } if !dropped.is_empty() => Backup::Kept,
        _ if is_elsewhere(loss) => Backup::Elsewhere,
        _ => Backup::None,
    };
    call.losses().iter().map(answer).collect()
}

/// At most `limit` of the workspace's files that git cannot restore: changed ones first, and ignored ones last.
/// Build output and dependencies are left out.
pub fn unrestorable(disk: &Disk, limit: usize) -> Vec<PathBuf> {
    let Some(workspace) = disk.around().workspace.clone() else {
        return Vec::new();
    };
    let mut entries = disk
        .status(&workspace)
        .map_or(vec![(workspace.clone(), FileState::Untracked)], |status| {
            status.entries.clone()
        });
    entries.sort_by_key(|(_, state)| *state as u8);
    let mut files = Vec::new();
    for (path, state) in entries
        .into_iter()
        .filter(|(path, _)| path.starts_with(&workspace))
    {
        if files.len() >= limit || (!state.is_tracked() && disk.is_generated(&path, true)) {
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
