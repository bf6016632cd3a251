//! Finds the turns that a rewind has undone. They stay in the file, but no later line descends from them.

use chrono::{DateTime, Utc};

use crate::model::conversation::{Entry, Speaker};

/// If a line's parent has not come after this many entries, it is taken to be missing from the file.
const MAX_WAITING: usize = 50_000;

pub type Timed = (Entry, Option<DateTime<Utc>>);

/// A line's place in the tree of a conversation.
pub struct Lineage {
    pub id: String,
    pub parent: Option<String>,
    /// Without a parent, it starts the conversation anew. A compaction's line has none either, and does not.
    pub may_be_root: bool,
}

/// Takes lines newest first, and holds back those between a line and its parent until it is clear what they are.
#[derive(Default)]
pub struct Rewinds {
    /// The parent that the newest branch waits for. The inner `None` is the start of the file.
    awaited: Option<Option<String>>,
    waiting: Vec<Timed>,
    /// Whether the waiting lines name parents, as they do unless the file was made by another program.
    has_links: bool,
}

impl Rewinds {
    /// Takes a line's entries, newest first, and gives the entries that are now settled.
    pub fn take(&mut self, link: Option<Lineage>, entries: Vec<Timed>) -> Vec<Timed> {
        let is_awaited = link.as_ref().is_some_and(|link| {
            self.awaited
                .as_ref()
                .is_some_and(|awaited| awaited.as_ref() == Some(&link.id))
        });
        if self.awaited.is_some() && !is_awaited && self.waiting.len() < MAX_WAITING {
            self.has_links |= link.is_some_and(|link| link.parent.is_some());
            self.waiting.extend(entries);
            return Vec::new();
        }
        let mut settled = self.settle(is_awaited);
        settled.extend(entries);
        self.awaited = link
            .filter(|link| link.parent.is_some() || link.may_be_root)
            .map(|link| link.parent);
        settled
    }

    pub fn finish(&mut self) -> Vec<Timed> {
        self.settle(self.awaited == Some(None) && self.has_links)
    }

    /// Parallel tool calls branch too, but only a rewind leaves a person's message behind.
    fn settle(&mut self, is_dead_branch: bool) -> Vec<Timed> {
        let mut settled = std::mem::take(&mut self.waiting);
        self.has_links = false;
        if is_dead_branch
            && settled.iter().any(|(entry, _)| {
                matches!(
                    entry,
                    Entry::Said {
                        by: Speaker::Owner,
                        ..
                    }
                )
            })
        {
            let turns = settled
                .iter()
                .filter(|(entry, _)| matches!(entry, Entry::Said { .. } | Entry::Commanded { .. }))
                .count();
            settled.insert(0, (Entry::Rewound(turns), None));
        }
        settled
    }
}
