//! Follows the chain and works out what happened wherever it breaks.

use std::ops::Range;

use serde::Serialize;

use super::entry::Flaw;
use super::snapshot::Place;
use crate::builtin::audit::chain::{Link, Recovery, Sealed};

/// Beyond this many, breaks are only counted.
const MAX_KEPT: usize = 1000;

/// What happened to a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum BreakKind {
    /// It is not as it was written.
    Changed,
    /// It is gone.
    Removed,
    /// It stands twice.
    Repeated,
    /// It is out of order.
    Moved,
    /// A line poses as a record.
    Inserted,
    /// The end of the log is not the one that was kept.
    Head,
    /// A crash took the record. It is the one kind that is no sign of tampering.
    Torn,
}

pub struct Break {
    pub kind: BreakKind,
    pub record: Option<u64>,
    pub place: Place,
    pub message: String,
}

impl Break {
    pub fn of(kind: BreakKind, record: u64, place: Place, what: &str) -> Self {
        Self {
            kind,
            record: Some(record),
            place,
            message: format!("record {record} {what}"),
        }
    }
}

/// A line that may be what is left of a record. No flaw means that it reads well but its hash is wrong.
type Suspect = (Place, Option<Flaw>);

/// Where the numbers jump or damaged lines stand. What it means may depend on the rest of the log.
struct Gap {
    missing: Range<u64>,
    /// The place of the record after it, or of the log's end.
    place: Place,
    suspects: Vec<Suspect>,
    /// Whether the line before that place had no end when the log was next written or read.
    follows_crash: bool,
    /// Of the missing records that turned up later: the lowest, its place, and how many.
    found: Option<(u64, Place, u64)>,
}

enum Sign {
    Gap(Gap),
    Break(Break),
}

pub struct Walk {
    /// The highest record so far.
    pub last: Link,
    last_place: Place,
    suspects: Vec<Suspect>,
    signs: Vec<Sign>,
    uncounted: usize,
}

impl Walk {
    pub fn after(last: Link) -> Self {
        Self {
            last,
            last_place: Place::default(),
            suspects: Vec::new(),
            signs: Vec::new(),
            uncounted: 0,
        }
    }

    pub fn damaged(&mut self, place: Place, flaw: Option<Flaw>) {
        if self.suspects.len() < MAX_KEPT {
            self.suspects.push((place, flaw));
        } else if flaw.is_none() {
            self.uncounted += 1;
        }
    }

    pub fn intact(&mut self, place: Place, sealed: &Sealed) {
        let seq = sealed.link.seq;
        if seq <= self.last.seq {
            return self.came_late(place, seq);
        }
        if seq - 1 == self.last.seq && sealed.prev != self.last.hash {
            self.report(match self.last.seq {
                0 => Break::of(
                    BreakKind::Changed,
                    seq,
                    place,
                    "was rewritten: it does not start a chain",
                ),
                last => {
                    let what =
                        format!("was rewritten, or record {seq} was: their hashes do not join");
                    Break::of(BreakKind::Changed, last, self.last_place, &what)
                }
            });
        }
        self.reach(seq, place, sealed.recovered == Some(Recovery::TornLine));
        self.last = sealed.link;
        self.last_place = place;
    }

    pub fn report(&mut self, found: Break) {
        self.keep(Sign::Break(found));
    }

    /// Notes that record `next` stands at `place`, or would be written there.
    pub fn reach(&mut self, next: u64, place: Place, follows_crash: bool) {
        let missing = self.last.seq.saturating_add(1)..next;
        let suspects = std::mem::take(&mut self.suspects);
        if !missing.is_empty() || suspects.iter().any(|(_, flaw)| flaw.is_none()) {
            self.keep(Sign::Gap(Gap {
                missing,
                place,
                suspects,
                follows_crash,
                found: None,
            }));
        }
    }

    /// The breaks in the log's order, and how many more there are. Records up to `pruned` may be absent.
    pub fn finish(self, pruned: u64) -> (Vec<Break>, usize) {
        let breaks = self.signs.into_iter().flat_map(|sign| match sign {
            Sign::Gap(gap) => gap.explain(pruned),
            Sign::Break(found) => vec![found],
        });
        (breaks.collect(), self.uncounted)
    }

    fn came_late(&mut self, place: Place, seq: u64) {
        let gap = self.signs.iter_mut().find_map(|sign| match sign {
            Sign::Gap(gap) if gap.missing.contains(&seq) => Some(gap),
            _ => None,
        });
        match gap {
            Some(gap) => {
                let (lowest, at, count) = gap.found.unwrap_or((seq, place, 0));
                gap.found = Some(if seq < lowest {
                    (seq, place, count + 1)
                } else {
                    (lowest, at, count + 1)
                });
            }
            None => self.report(Break::of(BreakKind::Repeated, seq, place, "is repeated")),
        }
    }

    fn keep(&mut self, sign: Sign) {
        if self.signs.len() < MAX_KEPT {
            self.signs.push(sign);
        } else {
            self.uncounted += 1;
        }
    }
}

impl Gap {
    fn explain(self, pruned: u64) -> Vec<Break> {
        let Self {
            mut missing,
            place,
            mut suspects,
            follows_crash,
            found,
        } = self;
        if missing.start == 1 {
            missing.start = pruned.saturating_add(1).min(missing.end);
        }
        let mut breaks = Vec::new();
        let mut absent = missing.end - missing.start;
        if let Some((lowest, at, count)) = found {
            let what = format!(
                "was moved, or record {} was: they are out of order",
                missing.end
            );
            breaks.push(Break::of(BreakKind::Moved, lowest, at, &what));
            absent = absent.saturating_sub(count);
            missing.start += if lowest == missing.start { count } else { 0 };
        }
        // A crash tears one line. It cannot explain more than one record.
        if let Some((at, _)) =
            suspects.pop_if(|(_, flaw)| follows_crash && *flaw == Some(Flaw::Torn))
            && absent == 1
            && suspects.iter().all(|(_, flaw)| flaw.is_some())
        {
            breaks.push(Break::of(
                BreakKind::Torn,
                missing.start,
                at,
                "is lost: its line is torn, as by a power cut",
            ));
            return breaks;
        }
        suspects.sort_by_key(|(_, flaw)| flaw.is_some());
        for (at, flaw) in suspects {
            if absent > 0 {
                breaks.push(Break::of(
                    BreakKind::Changed,
                    missing.start,
                    at,
                    "was changed",
                ));
                absent -= 1;
                missing.start += 1;
            } else if flaw.is_none() {
                let message =
                    "this line poses as a record of the chain, and its hash is wrong".into();
                breaks.push(Break {
                    kind: BreakKind::Inserted,
                    record: None,
                    place: at,
                    message,
                });
            }
        }
        if absent > 0 {
            let others = format!(
                "was removed, and {} more up to record {}",
                absent - 1,
                missing.end - 1
            );
            breaks.push(Break::of(
                BreakKind::Removed,
                missing.start,
                place,
                if absent > 1 { &others } else { "was removed" },
            ));
        }
        breaks
    }
}
