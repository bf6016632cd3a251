//! Deletes copies: the old, those beyond the limit, and those that the owner wants gone.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::copies::Copies;
use super::entry::Entry;
use super::keeper::spare_bytes;
use super::record::LostWork;
use crate::base::diagnostic::Result;
use crate::base::files::file_name;
use crate::base::platform;

const INTERVAL: Duration = Duration::from_secs(3600);
/// After a loss of this size, the limits are looked at without waiting.
const LARGE_BYTES: u64 = 100 << 20;

fn age(file: &Path) -> Duration {
    platform::age(file).unwrap_or(Duration::MAX)
}

impl Copies {
    /// The bytes that the copies take.
    pub fn bytes(&self) -> u64 {
        self.files_in("objects")
            .iter()
            .filter_map(|file| file.metadata().ok())
            .map(|found| found.len())
            .sum()
    }

    /// Applies the limits, once an hour or after a large loss.
    pub fn tidy(&self, newest: Option<&LostWork>) -> Result<()> {
        let marker = self.root.join("tidied");
        let is_large = newest.is_some_and(|loss| {
            loss.entries.iter().map(|entry| entry.size).sum::<u64>()
                > LARGE_BYTES.min(self.limits.bytes / 10)
        });
        if !self.root.exists() || (age(&marker) < INTERVAL && !is_large) {
            return Ok(());
        }
        let _lock = self.lock(true)?;
        fs_err::File::create(marker)?
            .file()
            .set_modified(SystemTime::now())?;
        let used = self.bytes();
        let allowed = self
            .limits
            .bytes
            .min(used.saturating_add_signed(spare_bytes(&self.root)));
        let mut lists = self.lists();
        lists.sort_by_key(|(_, loss)| std::cmp::Reverse(loss.time));
        let (mut wanted, mut total) = (HashSet::new(), 0);
        for (file, loss) in &lists {
            let new = loss
                .entries
                .iter()
                .filter(|entry| entry.object().is_some_and(|name| !wanted.contains(name)));
            total += new.map(|entry| entry.size).sum::<u64>();
            // The newest stays a while even on a full disk, since it is the one that may be needed.
            if age(file) > self.limits.age
                || (total > allowed && !(wanted.is_empty() && age(file) < INTERVAL))
            {
                fs_err::remove_file(file)?;
            } else {
                wanted.extend(loss.entries.iter().filter_map(Entry::object));
            }
        }
        // A copy that no call needs saves reading its file again, while there is room.
        self.sweep(|name, file| {
            wanted.contains(name) || (used <= allowed && age(file) < self.limits.age)
        })
    }

    /// Deletes every copy.
    pub fn clear(&self) -> Result<()> {
        let _lock = self.lock(true)?;
        [self.files_in("calls"), self.files_in("open")]
            .concat()
            .iter()
            .try_for_each(fs_err::remove_file)?;
        self.sweep(|_, _| false)
    }

    /// Deletes the copies of the files that `goes` picks by their path, and all copies that no call needs.
    pub fn forget(&self, goes: impl Fn(&Path) -> bool) -> Result<()> {
        if !self.root.exists() {
            return Ok(());
        }
        let _lock = self.lock(true)?;
        let mut wanted = HashSet::new();
        for (file, mut loss) in self.lists() {
            let count = loss.entries.len();
            loss.entries.retain(|entry| !goes(entry.path()));
            if loss.entries.len() < count {
                // The command may hold the words too.
                loss.call.clear();
                if loss.is_empty() {
                    fs_err::remove_file(&file)?
                } else {
                    loss.write(&file)?
                }
            }
            wanted.extend(
                loss.entries
                    .iter()
                    .filter_map(|entry| entry.object().map(String::from)),
            );
        }
        self.sweep(|name, _| wanted.contains(name))
    }

    fn lists(&self) -> Vec<(PathBuf, LostWork)> {
        let files = [self.files_in("calls"), self.files_in("open")].concat();
        files
            .into_iter()
            .filter_map(|file| Some((file.clone(), LostWork::read(&file).ok()??)))
            .collect()
    }

    fn sweep(&self, stays: impl Fn(&str, &Path) -> bool) -> Result<()> {
        self.files_in("objects")
            .iter()
            .filter(|file| !stays(file_name(file), file))
            .try_for_each(fs_err::remove_file)?;
        let is_stale = |seen: &&PathBuf| {
            !seen
                .read_link()
                .is_ok_and(|name| self.root.join("objects").join(name).exists())
        };
        Ok(self
            .files_in("seen")
            .iter()
            .filter(is_stale)
            .try_for_each(fs_err::remove_file)?)
    }
}
