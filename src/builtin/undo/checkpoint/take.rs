//! Takes a checkpoint, reusing what the last one has.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use chrono::Utc;

use super::{Checkpoint, Folder, Purpose};
use crate::builtin::undo::entry::{Content, Entry, ExactPath, Gap, Stat};
use crate::builtin::undo::keeper::{Keeper, LARGE_FILE_BYTES, MAX_ENTRIES, Threat};
use crate::builtin::undo::objects::PIECE_BYTES;
use crate::builtin::undo::scan::{Scanned, scan};
use crate::model::effects::disk::Disk;
use crate::model::effects::git::{self, checkout_of, shared_git_folder};

const MAX_COPYING: Duration = Duration::from_secs(5);
const MAX_BYTES: u64 = 1_000_000_000;
/// Up to here, copying is quicker than asking git what it holds.
const FEW_FILES: usize = 100;
const FEW_BYTES: u64 = 256 << 10;
/// The file system's clock moves in steps of up to this.
pub const TICK: Duration = Duration::from_millis(10);

/// A folder that has changed. Its files have no content until one is found for them.
struct Draft {
    path: PathBuf,
    fingerprint: u64,
    entries: Vec<Entry>,
}

impl Checkpoint {
    /// The project as it is now. `self` is its last checkpoint, or an empty one.
    pub fn renewed(&self, root: &Path, keeper: &mut Keeper, disk: &Disk) -> io::Result<Self> {
        let checkout = checkout_of(root);
        let tips_mark = checkout.map(git::tips_mark).unwrap_or_default();
        let (tips, purpose) = match checkout.filter(|_| tips_mark != self.tips_mark) {
            Some(checkout) => (git::tips(checkout), Purpose::JudgeAnew),
            None => (self.tips.clone(), Purpose::Renew),
        };
        let known = self.guide(disk, purpose);
        let scan = scan(root, &known, MAX_ENTRIES);
        let (mut folders, mut drafts) = (Vec::new(), Vec::new());
        for Scanned {
            path,
            fingerprint,
            children,
        } in scan.folders
        {
            let old = known.folders.get(path.as_path()).copied();
            let Some(children) = children else {
                folders.extend(old.cloned());
                continue;
            };
            let old = old.and_then(|old| old.entries(keeper.objects).ok());
            let entries = carried_over(&path, children, old.unwrap_or_default());
            drafts.push(Draft {
                path,
                fingerprint,
                entries,
            });
        }
        let drafted = drafts.iter().flat_map(|draft| &draft.entries);
        let used = folders
            .iter()
            .map(|folder| folder.bytes)
            .chain(drafted.map(copied_bytes))
            .sum();
        let allowance = MAX_BYTES.min(keeper.allowance / 2).saturating_sub(used);
        fill(&mut drafts, allowance, keeper, disk);
        for draft in drafts {
            folders.push(draft.finish(keeper)?);
        }
        folders.sort_by(|a, b| a.path.get().as_os_str().cmp(b.path.get().as_os_str()));
        let left_out = scan
            .left_out
            .into_iter()
            .map(|(path, gap)| (ExactPath::new(path), gap));
        Ok(Self {
            folders,
            left_out: left_out.collect(),
            tips,
            tips_mark,
        })
    }
}

fn carried_over(folder: &Path, mut children: Vec<(OsString, Stat)>, old: Vec<Entry>) -> Vec<Entry> {
    let kept = old.into_iter().filter(|entry| entry.gap().is_none());
    let mut kept: HashMap<_, _> = kept.map(|entry| (entry.before, entry.content)).collect();
    children.sort_by(|a, b| a.0.cmp(&b.0));
    let entry = |(name, stat)| {
        Entry::new(
            folder.join(name),
            stat,
            kept.remove(&stat).unwrap_or(Content::Absent),
        )
    };
    children.into_iter().map(entry).collect()
}

fn copied_bytes(entry: &Entry) -> u64 {
    if entry.objects().is_empty() {
        0
    } else {
        entry.before.size
    }
}

/// Finds a content for each entry that has none.
fn fill(drafts: &mut [Draft], mut allowance: u64, keeper: &mut Keeper, disk: &Disk) {
    let entries = drafts.iter_mut().flat_map(|draft| &mut draft.entries);
    let mut wanting: Vec<_> = entries.filter(|entry| entry.is_new()).collect();
    wait_for_tick(wanting.iter().map(|entry| &entry.before));
    let files = || wanting.iter().filter(|entry| !entry.is_folder());
    if files().count() > FEW_FILES
        || files().map(|entry| entry.before.size).sum::<u64>() > FEW_BYTES
    {
        leave_to_git(&mut wanting, disk);
        wanting.retain(|entry| entry.is_new());
    }
    wanting.sort_by_key(|entry| entry.before.size > PIECE_BYTES);
    let deadline = Instant::now() + MAX_COPYING;
    for entry in wanting {
        let size = entry.before.size;
        if !entry.before.kind().is_file()
            || (size <= allowance.min(LARGE_FILE_BYTES) && Instant::now() < deadline)
        {
            *entry = keeper.keep_one(entry.path(), entry.before, Threat::Edited);
            allowance -= copied_bytes(entry);
        } else if size <= allowance.min(LARGE_FILE_BYTES) {
            // It keeps no content, and so marks its folder as unfinished.
        } else {
            entry.content = Content::Missing(Gap::TooLarge);
        }
    }
}

/// A file that was written in this tick could be written again with no change of its times.
fn wait_for_tick<'a>(files: impl Iterator<Item = &'a Stat>) {
    let newest = files
        .filter(|stat| !stat.is_folder())
        .map(Stat::changed_at)
        .max();
    if let Some(age) = newest.and_then(|time| (Utc::now() - time).to_std().ok()) {
        std::thread::sleep(TICK.saturating_sub(age));
    }
}

/// Git already holds the clean files, so only their version is noted.
fn leave_to_git(entries: &mut [&mut Entry], disk: &Disk) {
    let mut checkouts = HashMap::new();
    for same_folder in entries.chunk_by_mut(|a, b| a.path().parent() == b.path().parent()) {
        let Some(checkout) = same_folder[0].path().parent().and_then(checkout_of) else {
            continue;
        };
        let ask = |checkout: &PathBuf| {
            let clean = disk.repository(checkout)?.clean_files(disk.deadline)?;
            Some((ExactPath::new(shared_git_folder(checkout)), clean))
        };
        let Some((git_folder, clean)) =
            checkouts.entry(checkout.to_owned()).or_insert_with_key(ask)
        else {
            continue;
        };
        for entry in same_folder
            .iter_mut()
            .filter(|entry| entry.before.kind().is_file())
        {
            if let Some((id, size)) = clean.remove(entry.path())
                && size == entry.before.size
            {
                entry.content = Content::Blob(git_folder.clone(), id);
            }
        }
    }
}

impl Draft {
    fn finish(mut self, keeper: &Keeper) -> io::Result<Folder> {
        let (mut gaps, mut is_unfinished) = (Vec::new(), false);
        for entry in &mut self.entries {
            is_unfinished |=
                entry.is_new() || matches!(entry.gap(), Some(Gap::NoRoom | Gap::Private));
            if entry.is_new() {
                entry.content = Content::Missing(Gap::TooLarge);
            }
            gaps.extend(entry.gap().map(|gap| (entry.path.clone(), gap)));
            entry.path = ExactPath::new(entry.path().file_name().unwrap_or_default());
        }
        Ok(Folder {
            path: ExactPath::new(self.path),
            fingerprint: self.fingerprint,
            listing: keeper.objects.add_json(&self.entries)?,
            bytes: self.entries.iter().map(copied_bytes).sum(),
            gaps,
            is_unfinished,
        })
    }
}
