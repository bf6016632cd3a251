//! A whole project at one moment.
//!
//! Each folder has a listing of its own among the objects, so a checkpoint costs a scan, and beyond that only what has changed.

mod changes;
mod take;

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use take::TICK;

use super::entry::{Entry, ExactPath, Gap};
use super::objects::Objects;
use super::scan::Guide;
use crate::model::effects::Commit;
use crate::model::effects::disk::Disk;
use crate::model::effects::git::main_checkout;
use crate::model::store::Stored;

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    folders: Vec<Folder>,
    pub left_out: Vec<(ExactPath, Gap)>,
    tips: Vec<Commit>,
    tips_mark: String,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Folder {
    path: ExactPath,
    fingerprint: u64,
    /// The object with its entries, whose paths are bare names.
    listing: String,
    /// What the copies of its files take.
    bytes: u64,
    /// Its files that have no copy.
    gaps: Vec<(ExactPath, Gap)>,
    /// Time or room ran out, so the next checkpoint goes on with it.
    is_unfinished: bool,
}

/// A project's last checkpoint. Its key is the project's folder.
#[derive(Serialize, Deserialize)]
pub struct Latest {
    pub root: ExactPath,
    pub agent: String,
    pub checkpoint: String,
}

impl Stored for Latest {
    const NAME: &str = "undo/projects";
    const VERSION: u32 = 1;
    const IS_DISPOSABLE: bool = true;
}

impl Folder {
    /// With their whole paths.
    fn entries(&self, objects: &Objects) -> io::Result<Vec<Entry>> {
        let mut entries: Vec<Entry> = objects.read_json(&self.listing)?;
        for entry in &mut entries {
            entry.path = ExactPath::new(self.path.get().join(entry.path()));
        }
        Ok(entries)
    }
}

impl Checkpoint {
    /// The folders and files of which it has no copy.
    pub fn gaps(&self) -> impl Iterator<Item = (&Path, Gap)> {
        let files = self.folders.iter().flat_map(|folder| &folder.gaps);
        self.left_out
            .iter()
            .chain(files)
            .map(|(path, gap)| (path.get(), *gap))
    }

    /// Whether it can bring back all that is at this path of its project, except for tools' folders inside.
    pub fn covers(&self, path: &Path) -> bool {
        !self.gaps().any(|(missing, gap)| {
            path.starts_with(missing) || (missing.starts_with(path) && gap != Gap::MadeByTools)
        })
    }

    /// The names of its listings, and the entries in those that can be read.
    pub fn contents<'a>(
        &'a self,
        objects: &'a Objects,
    ) -> impl Iterator<Item = (&'a str, Vec<Entry>)> {
        let read = |folder: &'a Folder| {
            (
                folder.listing.as_str(),
                folder.entries(objects).unwrap_or_default(),
            )
        };
        self.folders.iter().map(read)
    }

    fn guide<'a>(&'a self, disk: &'a Disk<'a>, purpose: Purpose) -> Known<'a> {
        let folders = self
            .folders
            .iter()
            .map(|folder| (folder.path.get(), folder));
        let left_out = self.left_out.iter().map(|(path, gap)| (path.get(), *gap));
        Known {
            folders: folders.collect(),
            left_out: left_out.collect(),
            disk,
            purpose,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    /// To compare, so the same folders must be left out.
    Compare,
    Renew,
    /// After a commit or a checkout, git may track or ignore other folders.
    JudgeAnew,
}

/// What the last checkpoint knew, so that git is asked only about new folders.
struct Known<'a> {
    folders: HashMap<&'a Path, &'a Folder>,
    left_out: HashMap<&'a Path, Gap>,
    disk: &'a Disk<'a>,
    purpose: Purpose,
}

impl Guide for Known<'_> {
    fn expected_fingerprint(&self, folder: &Path) -> Option<u64> {
        let known = self.folders.get(folder)?;
        (self.purpose == Purpose::Compare || !known.is_unfinished).then_some(known.fingerprint)
    }

    fn reason_to_leave_out(&self, folder: &Path) -> Option<Gap> {
        match (self.purpose, self.left_out.get(folder)) {
            (Purpose::Compare, Some(gap)) | (Purpose::Renew, Some(gap @ Gap::MadeByTools)) => {
                return Some(*gap);
            }
            (Purpose::Compare | Purpose::Renew, None) if self.folders.contains_key(folder) => {
                return None;
            }
            _ => {}
        }
        let is_state = |state: &PathBuf| state == folder && state.join("clawhooks").is_dir();
        if folder.ends_with(".git") || main_checkout(folder) != folder {
            Some(Gap::Git)
        } else if self.disk.around().kept.iter().any(is_state) || self.disk.is_tools_folder(folder)
        {
            Some(Gap::MadeByTools)
        } else {
            None
        }
    }
}
