//! Makes the copies for one call, within its limits.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};

use super::entry::{Content, Entry, ExactPath, Gap, Stat};
use super::objects::{LINKED, Objects, unique_name};
use crate::base::platform;
use crate::model::effects::disk::{Disk, NAMES};

/// For all that one call has copied or compared. The hook's deadline must not pass.
pub const MAX_TIME: Duration = Duration::from_secs(15);
/// A larger file is copied only for a call that names it.
pub const LARGE_FILE_BYTES: u64 = 100 << 20;
/// In a project, or in the folders that one call names.
pub const MAX_ENTRIES: usize = 200_000;
const MAX_COPIED_BYTES: u64 = 2 << 30;
/// From here on, a tree takes too long to copy.
const LARGE_TREE_ENTRIES: usize = 5000;
const LARGE_TREE_BYTES: u64 = 512 << 20;

/// What a call does to a file that it names, from the least harm to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Threat {
    Moved,
    /// Nothing in the call could write to it.
    OnlyDeleted,
    Replaced,
    Edited,
}

pub struct Keeper<'a> {
    pub objects: &'a Objects,
    pub deadline: Instant,
    /// The bytes that the limit on all copies still allows.
    pub allowance: u64,
    /// What has changed since then is off the record.
    pub private_since: Option<DateTime<Utc>>,
    pub copied: u64,
    pub max_copied: u64,
    /// Why a walk did not see everything.
    pub gap: Option<Gap>,
    room: u64,
}

impl<'a> Keeper<'a> {
    pub fn new(objects: &'a Objects, allowance: u64) -> Self {
        Self {
            objects,
            deadline: Instant::now() + MAX_TIME,
            allowance,
            private_since: None,
            copied: 0,
            max_copied: MAX_COPIED_BYTES,
            gap: None,
            room: spare_bytes(&objects.0).max(0).unsigned_abs(),
        }
    }

    /// Keeps a file or a link, or a folder without what it holds.
    pub fn keep_one(&mut self, path: &Path, stat: Stat, threat: Threat) -> Entry {
        let content = if !stat.exists() {
            Ok(Content::Absent)
        } else if stat.is_folder() {
            Ok(Content::Folder)
        } else if stat.kind().is_symlink() {
            let target = path.read_link().map_err(Gap::from);
            target.map(|target| Content::Link(ExactPath::new(target)))
        } else {
            self.copy(path, &stat, threat)
        };
        Entry::new(path, stat, content.unwrap_or_else(Content::Missing))
    }

    fn copy(&mut self, path: &Path, stat: &Stat, threat: Threat) -> Result<Content, Gap> {
        if self
            .private_since
            .is_some_and(|since| stat.changed_at() > since)
        {
            return Err(Gap::Private);
        } else if stat.size > self.allowance.min(self.max_copied - self.copied)
            || Instant::now() > self.deadline
        {
            return Err(Gap::TooLarge);
        } else if self.copied + stat.size > self.room {
            return Err(Gap::NoRoom);
        }
        self.allowance -= stat.size;
        self.copied += stat.size;
        if stat.size > LARGE_FILE_BYTES && threat != Threat::Edited {
            return Ok(self.objects.add_whole(path)?);
        }
        Ok(self
            .objects
            .add_pieces(&mut platform::open_for_reading(path)?)?)
    }

    /// Keeps what a call names, with all that it holds.
    pub fn keep_tree(&mut self, path: &Path, threat: Threat, disk: &Disk) -> Vec<Entry> {
        let stat = Stat::of(path);
        if threat == Threat::Moved && (stat.is_folder() || stat.size > LARGE_FILE_BYTES) {
            return vec![Entry::new(path, stat, Content::Missing(Gap::Moved))];
        }
        let mut entries = self.walk(path, disk);
        let may_link =
            threat == Threat::OnlyDeleted && is_large(&entries) && !is_in_use(path, &entries, disk);
        for entry in entries.iter_mut().filter(|entry| entry.is_new()) {
            match may_link.then(|| self.link(entry)).flatten() {
                Some(content) => entry.content = content,
                None => *entry = self.keep_one(entry.path(), entry.before, threat),
            }
        }
        entries
    }

    /// The entries have no content yet, except those that are left out.
    fn walk(&mut self, path: &Path, disk: &Disk) -> Vec<Entry> {
        let (mut entries, mut waiting) = (Vec::new(), vec![path.to_owned()]);
        while let Some(path) = waiting.pop() {
            if entries.len() >= MAX_ENTRIES || Instant::now() > self.deadline {
                self.gap = Some(Gap::TooLarge);
                break;
            }
            let stat = Stat::of(&path);
            if !stat.can_be_kept() || path == self.objects.0 {
                continue;
            }
            let mut content = Content::Absent;
            if stat.is_folder() && disk.is_tools_folder(&path) {
                content = Content::Missing(Gap::MadeByTools);
            } else if stat.is_folder() {
                match path.read_dir() {
                    Ok(inner) => waiting.extend(inner.flatten().map(|entry| entry.path())),
                    Err(_) => self.gap = Some(Gap::Failed),
                }
            }
            entries.push(Entry::new(path, stat, content));
        }
        entries
    }

    /// Through a second link that is there already, the bytes could still be changed.
    fn link(&mut self, entry: &Entry) -> Option<Content> {
        let found = entry.path().symlink_metadata().ok()?;
        if !found.is_file() || found.nlink() > 1 || self.private_since.is_some() {
            return None;
        }
        let (left, name) = (
            self.allowance.checked_sub(found.len())?,
            format!("{LINKED}{}", unique_name()),
        );
        fs::hard_link(entry.path(), self.objects.path(&name)).ok()?;
        self.allowance = left;
        Some(Content::Object(name))
    }
}

fn is_large(entries: &[Entry]) -> bool {
    entries.len() > LARGE_TREE_ENTRIES
        || entries.iter().map(|entry| entry.before.size).sum::<u64>() > LARGE_TREE_BYTES
}

/// Whether it is in a project or a workspace, or holds one. OpenClaw refuses to read a file that has a second link.
fn is_in_use(path: &Path, entries: &[Entry], disk: &Disk) -> bool {
    let around = disk.around();
    let mut workspaces = around.workspace.iter().chain(&around.kept);
    let is_home = |folder: &Path| Some(folder) == around.home.as_deref();
    workspaces
        .any(|folder| !is_home(folder) && (path.starts_with(folder) || folder.starts_with(path)))
        || path.ancestors().any(|folder| {
            !is_home(folder) && (NAMES.is_project(folder) || folder.join("AGENTS.md").exists())
        })
        || entries
            .iter()
            .any(|entry| NAMES.marks_project(entry.path()) || entry.path().ends_with("AGENTS.md"))
}

/// The free space beyond what we always leave: 2 GiB, or a tenth of a small disk.
pub fn spare_bytes(root: &Path) -> i64 {
    rustix::fs::statvfs(root).map_or(0, |disk| {
        (disk.f_bavail * disk.f_frsize) as i64
            - (disk.f_blocks * disk.f_frsize / 10).min(2 << 30) as i64
    })
}
