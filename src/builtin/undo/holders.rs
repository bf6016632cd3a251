//! Which records need which objects.

use std::collections::HashSet;
use std::path::PathBuf;

use super::checkpoint::{Checkpoint, Latest};
use super::copies::Copies;
use super::entry::Entry;
use super::open_call::OpenCall;
use super::record::LostWork;
use crate::base::diagnostic::Result;
use crate::base::files::{self, file_name};
use crate::model::store::Stored;

/// A record that keeps objects alive.
pub struct Holder {
    pub file: PathBuf,
    pub objects: Vec<String>,
    /// It is open, or this version cannot read it.
    pub must_stay: bool,
    pub work: Option<LostWork>,
}

impl Copies {
    /// A checkpoint does not keep alive a folder in which `goes` picks something.
    pub(super) fn holders(&self, goes: &dyn Fn(&LostWork, &Entry) -> bool) -> Vec<Holder> {
        let of_checkpoint = |name: &String, work: &LostWork| {
            let checkpoint: Checkpoint = self.objects.read_json(name).unwrap_or_default();
            let mut objects = vec![name.clone()];
            for (listing, entries) in checkpoint.contents(&self.objects) {
                // The listing has the file's name, which may have the words.
                if !entries.iter().any(|entry| goes(work, entry)) {
                    objects.push(listing.into());
                    objects.extend(entries.iter().flat_map(Entry::objects).cloned());
                }
            }
            objects
        };
        let mut holders = self.holders_of(|work: LostWork| (Vec::new(), Some(work)));
        holders.extend(self.holders_of(|latest: Latest| {
            (
                of_checkpoint(&latest.checkpoint, &LostWork::default()),
                None,
            )
        }));
        let open = self.holders_of(|open: OpenCall| {
            let objects = open
                .checkpoint
                .as_ref()
                .map(|name| of_checkpoint(name, &open.work));
            (objects.unwrap_or_default(), Some(open.work))
        });
        holders.extend(open.into_iter().map(|holder| Holder {
            must_stay: true,
            ..holder
        }));
        holders
    }

    fn holders_of<T: Stored>(
        &self,
        read: impl Fn(T) -> (Vec<String>, Option<LostWork>),
    ) -> Vec<Holder> {
        let holder = |(file, record): (PathBuf, Result<T>)| {
            let must_stay = record.is_err();
            let (mut objects, work) = record.map(&read).unwrap_or_else(|_| {
                // Any text in it may be the name of an object.
                let text = files::read_text(&file, T::MAX_BYTES)
                    .ok()
                    .flatten()
                    .unwrap_or_default();
                (text.split('"').map(Into::into).collect(), None)
            });
            objects.extend(
                work.iter()
                    .flat_map(|work| &work.entries)
                    .flat_map(Entry::objects)
                    .cloned(),
            );
            Holder {
                file,
                objects,
                must_stay,
                work,
            }
        };
        self.records::<T>().map(holder).collect()
    }

    pub(super) fn sweep(&self, wanted: &HashSet<&str>) -> Result<()> {
        // Version 1 kept a cache there.
        let _ = std::fs::remove_dir_all(self.root.join("seen"));
        let mut unwanted = files::list_dir(&self.objects.0)?;
        unwanted.retain(|file| !wanted.contains(file_name(file)));
        unwanted.iter().try_for_each(|file| files::remove(file))
    }
}

pub fn delete(holder: &Holder) -> Result<()> {
    for work in holder.work.iter() {
        work.commits
            .iter()
            .for_each(|commit| commit.release(&work.id));
    }
    files::remove(&holder.file)
}
