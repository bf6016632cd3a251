//! Puts a call's or a turn's copies back.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use serde::Serialize;

use super::copies::Copies;
use super::entry::{self, Content, Entry, Gap, Stat};
use super::history::Choice;
use super::keeper::{Keeper, Threat};
use super::plan::{LinkFinder, Plan};
use super::record::LostWork;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::{files, platform};
use crate::model::effects::Commit;
use crate::model::store::Scope;

/// Each file is written under this name first, so a restore that is killed leaves no half of one in place.
const DRAFT: &str = ".clawhooks-undo";

/// How a restore went.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Restored {
    /// How many files, links, branches and stashes are back.
    pub count: usize,
    /// How many files and links it took away, because the calls had made them.
    pub taken_away: usize,
    /// The id under which what they replaced is kept.
    pub replaced_id: Option<String>,
    /// What is not back, each with the reason.
    pub failures: Vec<String>,
    /// Commits whose branch has moved on. It is not moved back.
    pub left_behind: Vec<Commit>,
    /// The files that it changed.
    #[serde(skip)]
    pub(super) paths: Vec<PathBuf>,
}

impl Copies {
    /// What it replaces or takes away is kept first, as a call of its own.
    pub fn restore(&self, choice: &Choice) -> Result<Restored> {
        let _lock = self.share()?;
        let _one_at_a_time = files::lock_dir(&self.root.join("restoring"))?;
        let opened = open_folders(&choice.work.entries);
        let restored = self.carry_out(choice, &opened);
        for (folder, modes) in opened.iter().rev() {
            let _ = fs::set_permissions(folder, Permissions::from_mode(modes.restored));
        }
        let restored = restored?;
        if restored.failures.is_empty() && !choice.is_partial {
            self.mark_undone(choice)?;
        }
        Ok(restored)
    }

    fn carry_out(&self, choice: &Choice, opened: &BTreeMap<PathBuf, Modes>) -> Result<Restored> {
        let plan = self.plan(choice);
        let user = |file: &PathBuf| Some((file.clone(), platform::user_of(file)?));
        if let Some((file, pid)) = plan
            .databases
            .iter()
            .filter(|file| file.exists())
            .find_map(user)
        {
            let problem = Diagnostic::new(format!(
                "nothing was put back: process {pid} has this database open"
            ));
            return Err(problem
                .in_file(file)
                .fix("stop that program, and run this again"));
        }
        let (mut replaced, unkept) = self.keep_present(&plan, choice);
        for (folder, modes) in opened {
            let stat = Stat {
                mode: modes.present,
                ..Stat::of(folder)
            };
            replaced
                .entries
                .insert(0, Entry::new(folder, stat, Content::Folder));
        }
        entry::put_in_order(&mut replaced.entries);
        if !replaced.is_empty() {
            self.save(&replaced)?;
        }
        let mut restored = self.change_files(&plan, &unkept);
        for commit in plan.dropped.iter().rev() {
            if commit.restore() {
                restored.count += 1;
            } else {
                restored.fail(
                    &commit.repository,
                    format!("git did not restore the commit {}", commit.id),
                );
            }
        }
        for entry in plan
            .without_copy
            .iter()
            .filter(|entry| entry.gap() != Some(Gap::MadeByTools))
        {
            restored.fail(entry.path(), "there is no copy of it");
        }
        restored.left_behind = plan.left_behind;
        if !replaced.is_empty() {
            for entry in &mut replaced.entries {
                entry.after = Some(Stat::of(entry.path()));
            }
            // Without this, a later preview only lacks its marks.
            let _ = self.save(&replaced);
            restored.replaced_id = Some(replaced.id);
        }
        Ok(restored)
    }

    /// Gives the list of what is there now, and the paths at which something could not be kept.
    fn keep_present(&self, plan: &Plan, choice: &Choice) -> (LostWork, HashSet<PathBuf>) {
        let mut replaced = LostWork::new(&choice.work.agent, &format!("undo {}", choice.work.id));
        let undone = choice.calls.iter().filter(|_| !choice.is_partial);
        replaced.undoes = Some(undone.map(|work| work.id.clone()).collect());
        replaced.root = choice.work.root.clone();
        let mut keeper = Keeper::new(&self.objects, u64::MAX);
        keeper.max_copied = u64::MAX;
        keeper.deadline = Instant::now() + Duration::from_secs(3600);
        for (_, place) in &plan.moves {
            replaced.entries.push(Entry::new(
                place,
                Stat::of(place),
                Content::Missing(Gap::Moved),
            ));
        }
        let (mut unkept, mut links) = (HashSet::new(), LinkFinder::default());
        for step in plan
            .moves
            .iter()
            .map(|(origin, _)| origin)
            .chain(&plan.steps)
        {
            let path = step.path();
            if links.above(path).is_some() {
                replaced.entries.push(Entry::absent(path));
                continue;
            }
            let depth = if step.is_new() || step.content == Content::Folder {
                0
            } else {
                usize::MAX
            };
            let inside = walkdir::WalkDir::new(path)
                .follow_root_links(false)
                .min_depth(1)
                .max_depth(depth);
            let inside = inside
                .into_iter()
                .flatten()
                .map(walkdir::DirEntry::into_path);
            for present in [path.to_owned()]
                .into_iter()
                .chain(inside.filter(|_| depth > 0))
            {
                let stat = Stat::of(&present);
                let kept = (stat.can_be_kept() || !stat.exists())
                    .then(|| keeper.keep_one(&present, stat, Threat::Replaced));
                match kept.filter(|kept| kept.gap().is_none()) {
                    Some(kept) => replaced.entries.push(kept),
                    None => drop(unkept.insert(path.to_owned())),
                }
            }
        }
        (replaced, unkept)
    }

    fn change_files(&self, plan: &Plan, unkept: &HashSet<PathBuf>) -> Restored {
        let mut restored = Restored::default();
        let mut attempt = |entry: &Entry, change: &dyn Fn(&Path) -> io::Result<()>| {
            let (path, now) = (entry.path(), Stat::of(entry.path()));
            let done = match LinkFinder::default().above(path) {
                Some(link) => Err(io::Error::other(format!(
                    "{} is a link now",
                    link.display()
                ))),
                None if !unkept.contains(path) => change(path),
                // Only its mode has changed, to one that keeps us out.
                None if now.identity() == entry.before.identity() => set_mode(path, entry),
                None => Err(io::Error::other(
                    "what is there now could not be kept first",
                )),
            };
            match done {
                Err(error) => restored.fail(path, error),
                Ok(())
                    if entry.content == Content::Folder || (entry.is_new() && now.is_folder()) => {}
                Ok(()) => restored.note(entry),
            }
        };
        for (origin, place) in &plan.moves {
            attempt(origin, &|path| {
                fs::create_dir_all(path.parent().unwrap_or(path))?;
                fs::rename(place, path)
            });
        }
        for step in plan.steps.iter().rev().filter(|step| step.is_new()) {
            attempt(step, &take_away);
        }
        for step in plan.steps.iter().filter(|step| !step.is_new()) {
            attempt(step, &|_| self.put_back(step));
        }
        // Filling a folder changes its time, and needs the right to write.
        let is_back = |step: &&Entry| step.is_folder() && Stat::of(step.path()).is_folder();
        for folder in plan.steps.iter().rev().filter(is_back) {
            attempt(folder, &|path| set_mode_and_time(path, folder));
        }
        restored
    }

    fn put_back(&self, entry: &Entry) -> io::Result<()> {
        let (path, now) = (entry.path(), Stat::of(entry.path()));
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let draft = path.with_file_name(DRAFT);
        let _ = fs::remove_file(&draft);
        let written = match &entry.content {
            Content::Folder if now.is_folder() => return Ok(()),
            Content::Folder => {
                // What the call put in its place goes. What has appeared since stays, and this fails.
                if now.exists() && entry.after.is_some_and(|after| after.kind() == now.kind()) {
                    fs::remove_file(path)?;
                }
                return fs::create_dir(path);
            }
            Content::Link(target) => symlink(target.get(), &draft),
            _ => platform::private_options()
                .write(true)
                .create_new(true)
                .open(&draft)
                .and_then(|mut file| self.objects.write(entry, &mut file))
                .and_then(|()| set_mode_and_time(&draft, entry)),
        };
        written
            .and_then(|()| {
                if now.is_folder() {
                    fs::remove_dir_all(path)
                } else {
                    Ok(())
                }
            })
            .and_then(|()| fs::rename(&draft, path))
            .inspect_err(|_| drop(fs::remove_file(&draft)))
    }

    /// Undoing a restore brings its calls back into reach of `last` and `turn`.
    fn mark_undone(&self, choice: &Choice) -> Result<()> {
        for work in &choice.calls {
            self.save(&LostWork {
                is_undone: true,
                is_undone_whole: choice.takes_new,
                ..work.clone()
            })?;
            for id in work.undoes.iter().flatten() {
                if let Some(earlier) = self.store.load::<LostWork>(Scope::Agent(id))? {
                    self.save(&LostWork {
                        is_undone: false,
                        ..earlier
                    })?;
                }
            }
        }
        Ok(())
    }
}

impl Restored {
    fn note(&mut self, entry: &Entry) {
        self.paths.push(entry.path().into());
        if entry.is_new() {
            self.taken_away += 1;
        } else {
            self.count += 1;
        }
    }

    fn fail(&mut self, path: &Path, reason: impl std::fmt::Display) {
        self.failures.push(format!("{}: {reason}", path.display()));
    }
}

/// A folder that holds anything else stays.
fn take_away(path: &Path) -> io::Result<()> {
    if !Stat::of(path).is_folder() {
        return fs::remove_file(path);
    }
    match fs::remove_dir(path) {
        Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => Ok(()),
        removed => removed,
    }
}

/// A folder's mode as we found it, and as we must leave it.
struct Modes {
    present: u32,
    restored: u32,
}

/// Lets us into the folders that the owner may not write to.
fn open_folders(entries: &[Entry]) -> BTreeMap<PathBuf, Modes> {
    const ALL_RIGHTS: u32 = 0o700;
    let (mut opened, mut links) = (BTreeMap::new(), LinkFinder::default());
    let folders: std::collections::BTreeSet<_> = entries
        .iter()
        .filter_map(|entry| entry.path().parent())
        .collect();
    for folder in folders
        .into_iter()
        .filter(|folder| links.above(folder).is_none())
    {
        let stat = Stat::of(folder);
        if stat.is_folder()
            && stat.mode & ALL_RIGHTS != ALL_RIGHTS
            && fs::set_permissions(folder, Permissions::from_mode(stat.mode | ALL_RIGHTS)).is_ok()
        {
            opened.insert(
                folder.to_owned(),
                Modes {
                    present: stat.mode,
                    restored: stat.mode,
                },
            );
        }
    }
    for entry in entries.iter().filter(|entry| !entry.is_new()) {
        if let Some(modes) = opened.get_mut(entry.path()) {
            modes.restored = entry.before.mode;
        }
    }
    opened
}

fn set_mode(path: &Path, entry: &Entry) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(entry.before.mode & 0o7777))
}

fn set_mode_and_time(path: &Path, entry: &Entry) -> io::Result<()> {
    let (seconds, nanoseconds) = entry.before.modified;
    let time =
        SystemTime::UNIX_EPOCH + Duration::new(seconds.max(0).unsigned_abs(), nanoseconds as u32);
    // A folder that we may not open keeps its time.
    let _ = File::open(path).and_then(|file| file.set_modified(time));
    set_mode(path, entry)
}
