//! What differs from a checkpoint now.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::{Checkpoint, Purpose};
use crate::builtin::undo::entry::{Content, Entry, Gap};
use crate::builtin::undo::keeper::MAX_ENTRIES;
use crate::builtin::undo::objects::Objects;
use crate::builtin::undo::scan::scan;
use crate::model::effects::Commit;
use crate::model::effects::disk::Disk;
use crate::model::effects::git::{self, checkout_of};

impl Checkpoint {
    /// All that lay in the folders which have changed or are gone, and an absent entry for all that is new.
    /// There is a gap if a folder's listing has been forgotten.
    pub fn suspects(
        &self,
        root: &Path,
        objects: &Objects,
        disk: &Disk,
    ) -> (Vec<Entry>, Option<Gap>) {
        let known = self.guide(disk, Purpose::Compare);
        let scan = scan(root, &known, 2 * MAX_ENTRIES);
        let unwatched: HashMap<_, _> = scan
            .left_out
            .iter()
            .map(|(path, gap)| (path.as_path(), *gap))
            .collect();
        let is_tools =
            |path: &Path| matches!(unwatched.get(path), Some(Gap::MadeByTools | Gap::Git));
        let (mut entries, mut unchanged) = (Vec::new(), HashSet::new());
        let (mut present, mut gap) = (Vec::new(), None);
        for folder in &scan.folders {
            match &folder.children {
                Some(children) => {
                    present.extend(children.iter().map(|(name, _)| folder.path.join(name)))
                }
                None => drop(unchanged.insert(folder.path.as_path())),
            }
        }
        for folder in self
            .folders
            .iter()
            .filter(|folder| !unchanged.contains(folder.path.get()))
        {
            match folder.entries(objects) {
                Ok(listed) => entries.extend(listed),
                Err(_) => {
                    present.retain(|path| path.parent() != Some(folder.path.get()));
                    gap = Some(Gap::Failed);
                }
            }
        }
        for entry in &mut entries {
            if let Some(gap) = known.left_out.get(entry.path()) {
                entry.content = Content::Missing(*gap);
            }
        }
        let old: HashSet<_> = entries.iter().map(Entry::path).collect();
        present.retain(|path| !old.contains(path.as_path()) && !is_tools(path));
        entries.extend(present.into_iter().map(Entry::absent));
        (entries, gap)
    }

    /// Its branches and stashes that are no longer as they were.
    pub fn moved_tips(&self, root: &Path) -> Vec<Commit> {
        let Some(checkout) = checkout_of(root).filter(|it| git::tips_mark(it) != self.tips_mark)
        else {
            return Vec::new();
        };
        let now = git::tips(checkout);
        self.tips
            .iter()
            .filter(|tip| !now.contains(tip))
            .cloned()
            .collect()
    }
}
