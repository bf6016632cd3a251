//! Puts a call's copies back.

use std::fs::{self, File, Permissions};
use std::io;
use std::io::{BufReader, Read};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;

use super::copies::Copies;
use super::entry::{Content, Entry};
use super::keeper::Keeper;
use super::record::LostWork;
use crate::base::diagnostic::Result;

/// Each file is written under this name first, so a restore that is killed leaves no half of one in place.
const DRAFT: &str = ".clawhooks-undo";

/// Of a file whose size and time agree, so much is compared.
const COMPARED_BYTES: usize = 1 << 20;

/// How a restore went.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Restored {
    /// How many files, links, branches and stashes are back.
    pub count: usize,
    /// The id under which what they replaced is kept.
    pub replaced_id: Option<String>,
    /// What is not back, each with the reason.
    pub failures: Vec<String>,
}

impl LostWork {
    /// The entries that a restore would put back.
    pub fn to_restore(&self) -> impl Iterator<Item = &Entry> {
        self.entries
            .iter()
            .filter(|entry| entry.gap().is_none() && !entry.is_in_place())
    }
}

impl Copies {
    /// Deletes nothing. What it replaces is kept first, as a call of its own.
    pub fn restore(&self, loss: &LostWork) -> Result<Restored> {
        let _lock = self.lock(false)?;
        let mut restored = Restored::default();
        let wanted: Vec<_> = loss
            .to_restore()
            .filter(|entry| !self.is_back(entry))
            .collect();
        let mut replaced = LostWork::new(&loss.agent, &format!("undo {}", loss.id));
        let mut keeper = Keeper::new(&self.root, &mut replaced, u64::MAX);
        let mut is_unkept = Vec::new();
        for entry in &wanted {
            let (path, before) = (entry.path(), keeper.loss.entries.len());
            let is_in_the_way = !entry.is_folder()
                && path.symlink_metadata().is_ok_and(|found| !found.is_dir())
                && link_above(path).is_none();
            if is_in_the_way {
                keeper.keep(path, false);
            }
            is_unkept.push(
                is_in_the_way
                    && keeper
                        .loss
                        .entries
                        .get(before)
                        .is_none_or(|kept| kept.gap().is_some()),
            );
        }
        if replaced.has_copy() {
            replaced.write(&self.call_file(&replaced.id))?;
            restored.replaced_id = Some(replaced.id);
        }
        for (entry, is_unkept) in wanted.iter().zip(is_unkept) {
            let done = if is_unkept {
                Err(io::Error::other(
                    "the file that is there now could not be kept first",
                ))
            } else {
                self.put_back(entry)
            };
            match done {
                Ok(()) => restored.count += usize::from(!entry.is_folder()),
                Err(error) => restored
                    .failures
                    .push(format!("{}: {error}", entry.path().display())),
            }
        }
        // Filling a folder changes its time, and needs the right to write.
        for folder in wanted.iter().rev().filter(|entry| {
            entry.is_folder() && entry.is_in_place() && link_above(entry.path()).is_none()
        }) {
            restored.failures.extend(
                set_mode_and_time(folder.path(), folder)
                    .err()
                    .map(|error| format!("{}: {error}", folder.path().display())),
            );
        }
        for commit in loss
            .commits
            .iter()
            .rev()
            .filter(|commit| !commit.is_there())
        {
            if commit.restore() {
                restored.count += 1;
            } else {
                restored.failures.push(format!(
                    "{}: git did not restore the commit {}",
                    commit.repository.display(),
                    commit.id
                ));
            }
        }
        Ok(restored)
    }

    /// Whether an earlier restore has put it back.
    fn is_back(&self, entry: &Entry) -> bool {
        let Some(name) = entry.object().filter(|_| {
            entry
                .path()
                .symlink_metadata()
                .is_ok_and(|now| now.is_file() && entry.looks_like(&now))
        }) else {
            return false;
        };
        let start = |path: &Path| {
            File::open(path)
                .and_then(|file| {
                    BufReader::new(file)
                        .bytes()
                        .take(COMPARED_BYTES)
                        .collect::<io::Result<Vec<_>>>()
                })
                .ok()
        };
        start(entry.path())
            .is_some_and(|now| Some(now) == start(&self.root.join("objects").join(name)))
    }

    fn put_back(&self, entry: &Entry) -> io::Result<()> {
        let path = entry.path();
        if let Some(link) = link_above(path) {
            return Err(io::Error::other(format!(
                "{} is a link now",
                link.display()
            )));
        }
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let draft = path.with_file_name(DRAFT);
        let _ = fs::remove_file(&draft);
        let written = match &entry.content {
            Content::Folder => return fs::create_dir(path),
            Content::Missing(_) => return Ok(()),
            Content::Link(target) => symlink(target.get(), &draft),
            Content::Object(name) => fs::copy(self.root.join("objects").join(name), &draft)
                .and_then(|_| set_mode_and_time(&draft, entry)),
        };
        written
            .and_then(|()| fs::rename(&draft, path))
            .inspect_err(|_| drop(fs::remove_file(&draft)))
    }
}

/// Paths are kept with their links followed, so any link in one has appeared since.
fn link_above(path: &Path) -> Option<PathBuf> {
    path.ancestors()
        .skip(1)
        .find(|above| above.is_symlink())
        .map(PathBuf::from)
}

fn set_mode_and_time(path: &Path, entry: &Entry) -> io::Result<()> {
    let (seconds, nanoseconds) = entry.modified;
    let file = File::open(path)?;
    file.set_modified(
        SystemTime::UNIX_EPOCH + Duration::new(seconds.max(0).unsigned_abs(), nanoseconds as u32),
    )?;
    file.set_permissions(Permissions::from_mode(entry.mode & 0o7777))
}
