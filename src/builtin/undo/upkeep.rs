//! Deletes copies: the old, and those beyond the limit.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::Duration;

use super::copies::Copies;
use super::holders::delete;
use super::keeper::spare_bytes;
use super::open_call::{Ending, OpenCall, Progress};
use super::record::LostWork;
use crate::base::diagnostic::Result;
use crate::base::{files, platform};
use crate::model::store::Scope;

const INTERVAL: Duration = Duration::from_secs(3600);
/// A call whose end the host never reports is over after this.
const MAX_OPEN: Duration = Duration::from_secs(24 * 3600);

fn age(file: &Path) -> Duration {
    platform::age(file).unwrap_or(Duration::MAX)
}

impl Copies {
    /// The bytes that the copies take.
    pub fn bytes(&self) -> u64 {
        self.object_sizes().values().sum()
    }

    fn object_sizes(&self) -> HashMap<String, u64> {
        let files = self.objects.0.read_dir().into_iter().flatten().flatten();
        let sized = files.filter_map(|file| {
            Some((
                file.file_name().into_string().ok()?,
                file.metadata().ok()?.len(),
            ))
        });
        sized.collect()
    }

    /// Applies the limits, once an hour or after much was copied.
    pub fn tidy(&self) -> Result<()> {
        let marker = self.tidy_marker();
        if age(&marker) < INTERVAL || !self.objects.0.exists() {
            return Ok(());
        }
        files::write_unsynced(&marker, b"")?;
        self.close_old_calls()?;
        let _lock = files::lock_dir(&self.root)?;
        let sizes = self.object_sizes();
        let room = sizes
            .values()
            .sum::<u64>()
            .saturating_add_signed(spare_bytes(&self.root));
        let mut holders = self.holders(&|_, _| false);
        holders.sort_by_cached_key(|holder| (!holder.must_stay, age(&holder.file)));
        let (mut wanted, mut total, mut is_newest) = (HashSet::new(), 0, true);
        for holder in &holders {
            let new: HashSet<_> = holder
                .objects
                .iter()
                .filter(|name| !wanted.contains(name.as_str()))
                .collect();
            let size: u64 = new.iter().filter_map(|name| sizes.get(*name)).sum();
            // The newest loss stays a while even on a full disk, since it is the one that may be needed.
            let is_spared = holder.must_stay
                || (holder.work.is_some()
                    && std::mem::take(&mut is_newest)
                    && age(&holder.file) < INTERVAL);
            if age(&holder.file) > self.limits.age
                || (total + size > self.limits.bytes.min(room) && !is_spared)
            {
                delete(holder)?;
            } else {
                total += size;
                wanted.extend(new.into_iter().map(String::as_str));
            }
        }
        self.sweep(&wanted)
    }

    fn close_old_calls(&self) -> Result<()> {
        for (file, open) in self
            .records::<OpenCall>()
            .filter(|(file, _)| age(file) > MAX_OPEN)
        {
            let Ok(open) = open else { continue };
            match open.progress {
                Progress::Unreported => drop(self.close(&file, &open, Ending::NotKnownToRun)?),
                Progress::InBackground => drop(self.close(&file, &open, Ending::Ran(None))?),
                Progress::Overtaken => {
                    let listed = self.store.get::<LostWork>(Scope::Agent(&open.work.id))?;
                    self.release(&file, &open, &listed)?;
                }
            }
        }
        Ok(())
    }

    /// Deletes every copy.
    pub fn clear(&self) -> Result<()> {
        let _lock = files::lock_dir(&self.root)?;
        self.holders(&|_, _| false).iter().try_for_each(delete)?;
        self.sweep(&HashSet::new())
    }
}
