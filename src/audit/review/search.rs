//! Finds the records that a filter wants.

use std::ops::ControlFlow;

use super::entry::{Entry, Flaw};
use super::filter::{Filter, Matcher};
use super::scan::{Lines, scan};
use super::snapshot::{Block, Place, Snapshot};
use crate::diagnostic::{Diagnostic, Result};

/// The lines that are not records: how many, and the first few.
#[derive(Default)]
pub struct BadLines {
    pub count: usize,
    first: Vec<(Place, Flaw)>,
}

impl BadLines {
    const KEPT: usize = 5;

    pub(super) fn add(&mut self, place: Place, flaw: Flaw) {
        self.count += 1;
        self.first.extend((self.first.len() < Self::KEPT).then_some((place, flaw)));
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
        self.first.iter().map(|(place, flaw)| locate(*place, flaw.describe().into())).collect()
    }
}

pub struct Search<'a> {
    pub(super) snapshot: &'a Snapshot,
    pub(super) matcher: Matcher,
    /// Is told of each block that has been read.
    pub(super) progress: &'a dyn Fn(&Block),
}

impl<'a> Search<'a> {
    pub fn new(snapshot: &'a Snapshot, filter: Filter, progress: &'a dyn Fn(&Block)) -> Result<Self> {
        Ok(Self { snapshot, matcher: Matcher::new(filter)?, progress })
    }

    /// Folds the matches of each block into a `T`, and gives those to `take` in order.
    pub fn each<T: Default + Send>(
        &self,
        blocks: &[Block],
        fold: impl Fn(&mut T, &Entry) + Sync,
        mut take: impl FnMut(&Block, T) -> ControlFlow<()>,
    ) -> Result<BadLines> {
        let (matcher, mut all_bad) = (&self.matcher, BadLines::default());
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
        let (mut backwards, mut found, mut wanted) = (self.snapshot.blocks(), Vec::new(), limit);
        backwards.reverse();
        let note_place = |places: &mut Vec<Place>, entry: &Entry| places.push(entry.place);
        let bad = self.each(&backwards, note_place, |block, places| {
            let kept = &places[places.len().saturating_sub(wanted)..];
            if let (Some(first), Some(last)) = (kept.first(), kept.last()) {
                found.push(Block { start: *first, end: block.end.min(last.offset + 1) });
            }
            wanted -= kept.len();
            if wanted == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        found.reverse();
        Ok((found, bad))
    }
}

fn visit_matches(lines: &Lines, matcher: &Matcher, mut visit: impl FnMut(&Entry)) -> BadLines {
    let (mut bad, mut candidate) = (BadLines::default(), matcher.next_candidate(lines.bytes, 0));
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
