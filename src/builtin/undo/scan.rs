//! Reads the names, sizes and times of a project's files, and no content.

use std::ffi::OsString;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

use super::entry::{Gap, Stat};
use crate::base::parallel;

/// One folder, with what lies straight in it.
pub struct Scanned {
    pub path: PathBuf,
    /// It changes when any of its children does, but not for what happens inside a subfolder.
    pub fingerprint: u64,
    /// `None` if the fingerprint is as expected.
    pub children: Option<Vec<(OsString, Stat)>>,
}

#[derive(Default)]
pub struct Scan {
    /// The shallow ones come first.
    pub folders: Vec<Scanned>,
    pub left_out: Vec<(PathBuf, Gap)>,
}

/// What a scan needs to be told about each folder.
pub trait Guide: Sync {
    fn expected_fingerprint(&self, folder: &Path) -> Option<u64>;
    fn reason_to_leave_out(&self, folder: &Path) -> Option<Gap>;
}

/// Past `max_entries`, the folders that it has not reached are left out.
pub fn scan(root: &Path, guide: &impl Guide, max_entries: usize) -> Scan {
    /// So many are read before the limit is looked at again.
    const BATCH: usize = 1024;
    let (mut scan, mut count) = (Scan::default(), 0);
    let mut waiting = std::collections::VecDeque::from([root.to_owned()]);
    while !waiting.is_empty() && count <= max_entries {
        let batch = waiting.drain(..waiting.len().min(BATCH)).collect();
        let mut results = Vec::new();
        let read = |path: PathBuf| read(&path, guide, max_entries).map_err(|gap| (path, gap));
        parallel::each(batch, read, |result| results.push(result));
        let mut found = Vec::new();
        for result in results {
            match result {
                Ok(folder) => found.push(folder),
                Err(left_out) => scan.left_out.push(left_out),
            }
        }
        found.sort_by(|a, b| a.scanned.path.cmp(&b.scanned.path));
        for folder in found {
            count += folder.count;
            for path in folder.subfolders {
                match guide.reason_to_leave_out(&path) {
                    Some(gap) => scan.left_out.push((path, gap)),
                    None => waiting.push_back(path),
                }
            }
            scan.folders.push(folder.scanned);
        }
    }
    scan.left_out
        .extend(waiting.into_iter().map(|path| (path, Gap::TooLarge)));
    scan.left_out.sort_by(|a, b| a.0.cmp(&b.0));
    scan
}

struct Folder {
    scanned: Scanned,
    subfolders: Vec<PathBuf>,
    count: usize,
}

fn read(path: &Path, guide: &impl Guide, max_entries: usize) -> Result<Folder, Gap> {
    let hasher = foldhash::quality::FixedState::default();
    let (mut children, mut subfolders, mut fingerprint) = (Vec::new(), Vec::new(), 1u64);
    for child in path.read_dir()? {
        let child = child?;
        let stat = match child.metadata() {
            Ok(found) => Stat::from(&found),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => continue,
            Err(error) => return Err(error.into()),
        };
        if children.len() > max_entries {
            return Err(Gap::TooLarge);
        } else if !stat.can_be_kept() {
            continue;
        }
        let name = child.file_name();
        let hash = if stat.is_folder() {
            subfolders.push(path.join(&name));
            hasher.hash_one((&name, stat.mode))
        } else {
            hasher.hash_one((&name, stat))
        };
        fingerprint = fingerprint.wrapping_add(hash);
        children.push((name, stat));
    }
    subfolders.sort();
    let is_expected = guide.expected_fingerprint(path) == Some(fingerprint);
    Ok(Folder {
        subfolders,
        count: children.len(),
        scanned: Scanned {
            path: path.into(),
            fingerprint,
            children: (!is_expected).then_some(children),
        },
    })
}
