//! After a call: what did change.

use std::collections::{HashMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use chrono::{DateTime, Utc};

use super::{OpenCall, Progress};
use crate::base::diagnostic::Result;
use crate::base::files;
use crate::builtin::undo::checkpoint::{Checkpoint, TICK};
use crate::builtin::undo::copies::{self, Copies};
use crate::builtin::undo::databases;
use crate::builtin::undo::entry::{self, Content, Entry, Gap, Stat};
use crate::builtin::undo::forget::Unwanted;
use crate::builtin::undo::keeper::MAX_TIME;
use crate::builtin::undo::objects::LINKED;
use crate::builtin::undo::record::LostWork;
use crate::model::effects::disk::{Disk, Place};
use crate::model::effects::{Commit, Surroundings};
use crate::model::store::Scope;

/// What the host has said of a call.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    /// It ran, and was surely not started before this time, if the host tells one.
    Ran(Option<DateTime<Utc>>),
    NotKnownToRun,
}

impl Copies {
    pub(crate) fn is_open(&self, key: &str) -> bool {
        self.store.has::<OpenCall>(Scope::Agent(key))
    }

    /// Finds out what the call changed, and gives that if it is anything.
    pub(crate) fn end(&self, key: &str, ending: Ending) -> Result<Option<LostWork>> {
        let file = self.store.path::<OpenCall>(Scope::Agent(key));
        let Some(open) = copies::read::<OpenCall>(&file)? else {
            return Ok(None);
        };
        self.close(&file, &open, ending)
    }

    pub(crate) fn close(
        &self,
        file: &Path,
        open: &OpenCall,
        ending: Ending,
    ) -> Result<Option<LostWork>> {
        let lock = self.share()?;
        let mut work = self.changes_of(open, ending);
        self.unshare_links(open, &mut work);
        self.record(open, &work)?;
        self.release(file, open, &work)?;
        self.note_copied(work.entries.iter().map(|entry| entry.before.size).sum())?;
        drop(lock);
        if ending != Ending::NotKnownToRun && !open.shreds.is_empty() {
            let is_shredded = |path: &Path| open.shreds.iter().any(|gone| path.starts_with(gone));
            self.forget(&Unwanted::Files(&is_shredded))?;
            return Ok(None);
        }
        Ok((!work.is_empty()).then_some(work))
    }

    /// Lets go of the call, and of the commits that were held for it and are not on its list.
    pub(crate) fn release(&self, file: &Path, open: &OpenCall, listed: &LostWork) -> Result<()> {
        for commit in open
            .work
            .commits
            .iter()
            .filter(|held| !listed.commits.contains(held))
        {
            commit.release(&open.work.id);
        }
        files::remove(file)
    }

    /// Saves the list of changes in place of any that was made while the call was open.
    fn record(&self, open: &OpenCall, work: &LostWork) -> Result<()> {
        for commit in work
            .commits
            .iter()
            .filter(|it| !open.work.commits.contains(it))
        {
            commit.hold(&work.id);
        }
        if work.is_empty() {
            return self
                .store
                .take::<LostWork>(Scope::Agent(&work.id))
                .map(drop);
        }
        self.save(work)
    }

    /// The host has said that the call goes on.
    pub(crate) fn goes_on(&self, key: &str) -> Result<()> {
        self.set_progress(key, Progress::InBackground)
    }

    fn set_progress(&self, key: &str, progress: Progress) -> Result<()> {
        let mut record = self.store.lock::<OpenCall>(Scope::Agent(key))?;
        record
            .value
            .iter_mut()
            .for_each(|open| open.progress = progress);
        record.save()
    }

    /// At a prompt, notes what the session's unreported calls have changed so far. Later changes are theirs only if the host says so.
    pub(crate) fn overtake(&self, session: &str) -> Result<()> {
        for (file, open) in self.records::<OpenCall>() {
            if let Ok(open) = open
                && open.progress == Progress::Unreported
                && open.work.session.as_deref() == Some(session)
                && let Some(key) = self.store.key_in::<OpenCall>(&file)
            {
                let _lock = self.share()?;
                self.record(&open, &self.changes_of(&open, Ending::NotKnownToRun))?;
                self.set_progress(&key, Progress::Overtaken)?;
            }
        }
        Ok(())
    }

    /// What differs now from before the call. The caller holds the lock.
    pub(crate) fn changes_of(&self, open: &OpenCall, ending: Ending) -> LostWork {
        let mut work = open.work.clone();
        if let Some((name, root)) = open.checkpoint.as_ref().zip(open.work.root()) {
            let observed = self.observe(name, root, &mut work);
            work.gap = work.gap.or(observed.err().map(Gap::from));
        }
        entry::put_in_order(&mut work.entries);
        work.entries = self.differing(work.entries, work.time);
        if let Ending::Ran(Some(started)) = ending {
            // That was saved while the call still waited for an answer.
            let is_earlier = |after: Stat| (work.time..started).contains(&after.changed_at());
            work.entries
                .retain(|entry| !entry.after.is_some_and(is_earlier));
        }
        if !work.entries.is_empty()
            && (open.checkpoint.is_some() || ending == Ending::NotKnownToRun)
        {
            self.leave_to_other_calls(&mut work);
        }
        work.commits.retain(|commit| !commit.is_there());
        if ending == Ending::NotKnownToRun {
            // A person's own save deletes nothing.
            work.is_doubtful =
                work.commits.is_empty() && !work.entries.iter().any(Entry::is_deleted);
            work.gap = work.gap.filter(|_| !work.entries.is_empty());
        }
        work
    }

    fn observe(&self, name: &str, root: &Path, work: &mut LostWork) -> std::io::Result<()> {
        let checkpoint: Checkpoint = self.objects.read_json(name)?;
        let place = Place::new(Surroundings {
            workspace: Some(root.into()),
            may_look: true,
            ..Surroundings::default()
        });
        let disk = Disk::new(&place).lasting(MAX_TIME);
        let (suspects, gap) = checkpoint.suspects(root, &self.objects, &disk);
        work.entries.extend(suspects);
        work.gap = work.gap.or(gap);
        let mut moved = checkpoint.moved_tips(root);
        let is_held = |tip: &Commit| {
            work.commits
                .iter()
                .any(|it| (&it.id, &it.branch) == (&tip.id, &tip.branch))
        };
        moved.retain(|tip| !is_held(tip));
        work.commits.extend(moved);
        Ok(())
    }

    /// Those that are not as they were, each with how it is now. They are in order.
    fn differing(&self, entries: Vec<Entry>, since: DateTime<Utc>) -> Vec<Entry> {
        let (mut touched, mut same) = (Vec::new(), Vec::new());
        let mut no_folder_now: Option<PathBuf> = None;
        for mut entry in entries {
            // A link in a folder's place would lead to other files.
            let is_gone = no_folder_now
                .as_ref()
                .is_some_and(|above| entry.path().starts_with(above));
            let now = if is_gone {
                Stat::default()
            } else {
                Stat::of(entry.path())
            };
            if !is_gone && entry.is_folder() && !now.is_folder() {
                no_folder_now = Some(entry.path().into());
            }
            entry.after = Some(now);
            // The times of a file that had only just been written prove nothing.
            if now == entry.before && now.changed_at() < since - TICK {
                same.push(entry)
            } else {
                touched.push(entry)
            }
        }
        self.objects
            .fetch_blobs(&mut touched, Some(Instant::now() + MAX_TIME));
        same.extend(touched.extract_if(.., |entry| {
            entry
                .after
                .is_some_and(|now| self.objects.is_unchanged(entry, &now))
        }));
        for entry in touched.iter_mut().filter(|entry| !self.objects.has(entry)) {
            entry.content = Content::Missing(Gap::Private);
        }
        // A database needs all its files of one moment.
        if !same.is_empty() {
            let together: HashSet<_> = touched
                .iter()
                .flat_map(|entry| databases::files_with(entry.path()))
                .collect();
            touched.extend(
                same.into_iter()
                    .filter(|entry| !entry.is_new() && together.contains(entry.path())),
            );
            entry::put_in_order(&mut touched);
        }
        touched
    }

    /// Drops the changes that a call which ran meanwhile has on its own list.
    fn leave_to_other_calls(&self, work: &mut LostWork) {
        let mut theirs = HashMap::new();
        for file in self.store.files::<LostWork>(".json").unwrap_or_default() {
            if Stat::of(&file).changed_at() >= work.time - TICK
                && let Ok(Some(other)) = copies::read::<LostWork>(&file)
                && other.id != work.id
                && !other.is_doubtful
            {
                for entry in other.entries {
                    theirs
                        .entry(entry.path().to_owned())
                        .or_insert_with(Vec::new)
                        .push(entry);
                }
            }
        }
        work.entries.retain(|ours| {
            let others = theirs.get(ours.path()).map_or(&[][..], Vec::as_slice);
            let is_same = |a: &Stat, b: &Stat| a == b || (a.is_folder() && a.mode == b.mode);
            let has_end = |entry: &Entry| {
                entry
                    .after
                    .zip(ours.after)
                    .is_some_and(|(a, b)| is_same(&a, &b))
            };
            !(others
                .iter()
                .any(|entry| is_same(&entry.before, &ours.before))
                && others.iter().any(has_end))
        });
    }

    /// From here on, no copy shares its bytes with another file.
    fn unshare_links(&self, open: &OpenCall, work: &mut LostWork) {
        let link_of = |entry: &Entry| {
            let name = entry
                .objects()
                .first()
                .filter(|name| name.starts_with(LINKED))?;
            Some(self.objects.path(name))
        };
        for entry in &mut work.entries {
            let Some((link, found)) =
                link_of(entry).and_then(|link| Some((link.clone(), link.metadata().ok()?)))
            else {
                continue;
            };
            if !entry.before.looks_like(&Stat::from(&found)) {
                entry.content = Content::Missing(Gap::Failed);
            } else if found.nlink() > 1 {
                // It was moved, as into the trash.
                entry.content = self
                    .objects
                    .add_whole(&link)
                    .unwrap_or_else(|error| Content::Missing(error.into()));
            }
        }
        let needed: HashSet<_> = work.entries.iter().filter_map(link_of).collect();
        for link in open
            .work
            .entries
            .iter()
            .filter_map(link_of)
            .filter(|link| !needed.contains(link))
        {
            let _ = std::fs::remove_file(link);
        }
    }
}
