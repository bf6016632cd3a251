//! Keeps each workspace's index open between events.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use chrono::NaiveDate;
use parking_lot::Mutex;

use super::index::Index;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::builtin::memory::notes::audience::Reader;
use crate::builtin::memory::notes::folder::workspace_dir;
use crate::builtin::memory::notes::found::{Recalled, SearchHit};
use crate::model::config::Config;
use crate::model::event::Event;

/// How long one session waits while another builds the index.
const LOCK_WAIT: Duration = Duration::from_secs(2);

pub struct Indexes {
    open: Mutex<HashMap<PathBuf, Arc<Mutex<Index>>>>,
    time_limit: Duration,
}

impl Indexes {
    /// One call spends at most `time_limit` on indexing.
    pub fn new(time_limit: Duration) -> Self {
        Self {
            open: Mutex::default(),
            time_limit,
        }
    }

    /// The passages in the event's workspace that bear on a message, without those that the model has.
    pub fn recall(
        &self,
        event: &mut Event,
        config: &Config,
        message: &str,
        reader: &Reader,
        is_known: &dyn Fn(&str) -> bool,
    ) -> Result<Option<Recalled>> {
        self.with(event, config, |index, today| {
            index.recall(message, reader, today, is_known)
        })
    }

    /// The passages in the event's workspace that match, the best first.
    pub fn search(
        &self,
        event: &mut Event,
        config: &Config,
        words: &str,
        reader: &Reader,
    ) -> Result<Vec<SearchHit>> {
        self.with(event, config, |index, today| {
            index.search(words, Some(reader), today)
        })
    }

    fn with<T>(
        &self,
        event: &mut Event,
        config: &Config,
        work: impl FnOnce(&mut Index, NaiveDate) -> Result<T>,
    ) -> Result<T> {
        let dir = workspace_dir(&config.workspace_of(event));
        let new = |dir: &PathBuf| {
            Arc::new(Mutex::new(Index::new(
                config.places(),
                dir,
                self.time_limit,
            )))
        };
        let index = self.open.lock().entry(dir).or_insert_with_key(new).clone();
        let mut index = index
            .try_lock_for(LOCK_WAIT)
            .ok_or_else(|| Diagnostic::new("the notes are still being indexed"))?;
        let result = work(
            &mut index,
            config
                .time_zone()
                .unwrap_or_default()
                .local(event.timestamp)
                .date_naive(),
        );
        for problem in index.problems.drain(..) {
            event.warn(format!("a note is left out of recall: {problem}"));
        }
        result
    }
}
