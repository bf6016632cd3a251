//! Finds the records that a filter wants.

use std::ops::ControlFlow;

use super::entry::{Entry, Flaw, StoredEntry};
use super::filter::{Filter, Matcher};
use super::scan::{Lines, scan};
use super::snapshot::{Block, Place, Snapshot};
use crate::base::diagnostic::{Diagnostic, Result};

/// The lines that are not records: how many, and the first few.
#[derive(Default)]
pub struct BadLines {
    /// How many there are.
    pub count: usize,
    first: Vec<(Place, Flaw)>,
}

impl BadLines {
    const KEPT: usize = 5;

    pub(super) fn add(&mut self, place: Place, flaw: Flaw) {
        self.count += 1;
        if self.first.len() < Self::KEPT {
            self.first.push((place, flaw));
        }
    }

    fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.first.extend(other.first);
        self.first.sort_unstable();
        self.first.truncate(Self::KEPT);
    }

    /// The first few, each with its file and line.
    pub fn examples(&self, snapshot: &Snapshot) -> Result<Vec<Diagnostic>> {
        let mut locate = snapshot.locator();
        self.first
            .iter()
            .map(|(place, flaw)| locate(*place, flaw.describe().into()))
            .collect()
    }
}

/// A filter over one state of the log.
pub struct Search<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) matcher: Matcher,
    /// Is told of each block that has been read.
    pub(super) progress: &'a dyn Fn(&Block),
}

impl<'a> Search<'a> {
    /// `progress` is told of each block that has been read.
    pub fn new(
        snapshot: &'a Snapshot,
        filter: Filter,
        progress: &'a dyn Fn(&Block),
    ) -> Result<Self> {
        Ok(Self {
            snapshot,
            matcher: Matcher::new(filter)?,
            progress,
        })
    }

    /// Folds the matches of each block into a `T`, and gives those to `take` in order.
    pub fn each<T: Default + Send>(
        &self,
        blocks: &[Block],
        fold: impl Fn(&mut T, &Entry) + Sync,
        mut take: impl FnMut(&Block, T) -> ControlFlow<()>,
    ) -> Result<BadLines> {
        let matcher = &self.matcher;
        let mut all_bad = BadLines::default();
        let work = |lines: &Lines| {
            let mut folded = T::default();
            let bad = visit_matches(lines, matcher, |entry| fold(&mut folded, entry));
            (folded, bad)
        };
        scan(self.snapshot, blocks, work, |block, (folded, bad)| {
            (self.progress)(block);
            all_bad.merge(bad);
            take(block, folded)
        })?;
        Ok(all_bad)
    }

    /// The blocks that hold the newest `limit` matches, oldest first. The log is read from its end,
    /// and no further back than it takes.
    pub fn newest(&self, limit: usize) -> Result<(Vec<Block>, BadLines)> {
        let mut found = Vec::new();
        let mut wanted = limit;
        let mut backwards = self.snapshot.blocks();
        backwards.reverse();
        let note_place = |places: &mut Vec<Place>, entry: &Entry| places.push(entry.place);
        let bad = self.each(&backwards, note_place, |block, places| {
            let kept = &places[places.len().saturating_sub(wanted)..];
            if let (Some(first), Some(last)) = (kept.first(), kept.last()) {
                found.push(Block {
                    start: *first,
                    end: block.end.min(last.offset + 1),
                });
            }
            wanted -= kept.len();
            if wanted == 0 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        found.reverse();
        Ok((found, bad))
    }

    /// The newest `limit` matches, oldest first.
    pub fn newest_entries(&self, limit: usize) -> Result<Vec<StoredEntry>> {
        self.newest_of(limit, |entry| vec![entry.stored()])
    }

    /// The newest `limit` of the items that `items_in` finds in the matches, oldest first.
    pub fn newest_of<T: Send>(
        &self,
        limit: usize,
        items_in: impl Fn(&Entry) -> Vec<T> + Sync,
    ) -> Result<Vec<T>> {
        let mut backwards = self.snapshot.blocks();
        backwards.reverse();
        let mut newest = Vec::new();
        let collect = |items: &mut Vec<T>, entry: &Entry| items.extend(items_in(entry));
        self.each(&backwards, collect, |_, items| {
            newest.extend(items.into_iter().rev().take(limit - newest.len()));
            if newest.len() == limit {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        newest.reverse();
        Ok(newest)
    }
}

fn visit_matches(lines: &Lines, matcher: &Matcher, mut visit: impl FnMut(&Entry)) -> BadLines {
    let mut bad = BadLines::default();
    let mut candidate = matcher.next_candidate(lines.bytes, 0);
    for line in lines.iter() {
        let is_candidate = candidate < line.end;
        if is_candidate {
            candidate = matcher.next_candidate(lines.bytes, line.end);
        }
        let looks_whole = line.bytes.starts_with(b"{") && line.bytes.ends_with(b"}");
        if !looks_whole || (is_candidate && matcher.may_match(line.bytes)) {
            Entry::read(line, |_, read| match read {
                Ok(entry) if matcher.matches(&entry) => visit(&entry),
                Ok(_) => {}
                Err(flaw) => bad.add(line.place, flaw),
            });
        }
    }
    bad
}
