//! Which rotated files the operator wants deleted.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::folder::{self, Folder};
use super::record::Record;
use crate::base::diagnostic::Result;
use crate::base::files;
use crate::model::event::Event;

/// The action of the record that accounts for deleted files.
const PRUNED: &str = "log_pruned";

pub struct Retention {
    pub files: Option<usize>,
    pub age: Option<Duration>,
}

/// Files to delete, and the record that must be in the log first.
pub struct Pruning {
    pub record: Record,
    paths: Vec<(u64, PathBuf)>,
}

impl Retention {
    /// Only ever the oldest files, so that what stays is one chain.
    pub fn due(&self, folder: &Folder) -> Result<Option<Pruning>> {
        if self.files.is_none() && self.age.is_none() {
            return Ok(None);
        }
        let mut paths = folder.rotated()?;
        let surplus = self
            .files
            .map_or(0, |keep| paths.len().saturating_sub(keep));
        paths.truncate(
            surplus.max(
                paths
                    .iter()
                    .take_while(|(_, path)| self.is_too_old(path))
                    .count(),
            ),
        );
        if paths.is_empty() {
            return Ok(None);
        }
        let through = folder::last_link_in(&paths)?.map(|link| link.seq);
        let ourselves = Event::new(PRUNED, "clawhooks").with("commandSource", "clawhooks");
        let record = Record::of(&ourselves, PRUNED)
            .with("files", paths.len())
            .with("through", through);
        Ok(Some(Pruning { record, paths }))
    }

    fn is_too_old(&self, path: &Path) -> bool {
        let age = || path.metadata().ok()?.modified().ok()?.elapsed().ok();
        self.age
            .is_some_and(|limit| age().is_some_and(|age| age > limit))
    }
}

impl Pruning {
    pub fn delete(self) -> Result<()> {
        self.paths
            .iter()
            .try_for_each(|(_, path)| files::remove(path))
    }
}

/// The last record that was deleted, if this line of ours accounts for a deletion.
pub fn pruned_through(line: &[u8]) -> Option<u64> {
    // Every line passes through here, so it is not parsed unless its action is the right one.
    const ACTION_STARTS: usize = r#"{"timestamp":"2000-01-01T00:00:00.000Z","action":""#.len();
    line.get(ACTION_STARTS..)
        .filter(|action| action.starts_with(PRUNED.as_bytes()))?;
    serde_json::from_slice::<serde_json::Value>(line).ok()?["through"].as_u64()
}
