//! Has the log been changed?

use std::ops::ControlFlow;

use serde::Serialize;

use super::breaks::{Break, BreakKind, Walk};
use super::entry::{Entry, Flaw};
use super::scan::{Line, Lines, scan};
use super::search::BadLines;
use super::snapshot::{Block, Place, Snapshot};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::builtin::audit::chain::{Hash, Link, Recovery, Sealed};
use crate::builtin::audit::retention;

const MAX_SHOWN: usize = 20;

/// What a check of the chain found.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Verification {
    /// Whether there is no sign of tampering.
    pub ok: bool,
    /// Chained records that are as they were written.
    pub records: usize,
    /// The newest one's hash.
    pub head: Option<String>,
    /// Its number.
    pub last_record: u64,
    /// The retention deleted the records up to this one.
    pub pruned_through: u64,
    /// Records without a seal, such as OpenClaw's own. Nothing is known about them.
    pub unchained: usize,
    /// Lines that a crash cut short.
    pub torn: usize,
    /// Other lines that are no records.
    pub unreadable: usize,
    /// The first signs of tampering, in the log's order.
    pub problems: Vec<Problem>,
    /// How many were left out.
    pub more_problems: usize,
    /// Damage that is no sign of tampering.
    pub notes: Vec<Diagnostic>,
}

/// A sign of tampering.
#[derive(Serialize)]
pub struct Problem {
    /// What happened.
    pub kind: BreakKind,
    /// To which record.
    pub record: Option<u64>,
    /// The same in words, with the file and line.
    #[serde(flatten)]
    pub detail: Diagnostic,
}

enum Seen {
    Intact(Sealed),
    Pruning { through: u64 },
    Unchained,
    Damaged(Option<Flaw>),
}

impl Verification {
    /// Checks the whole log. With `kept`, the record that has that hash must still be in it.
    pub fn of(snapshot: &Snapshot, kept: Option<Hash>, progress: &dyn Fn(&Block)) -> Result<Self> {
        Check::new(snapshot, Link::START, kept).run(&snapshot.blocks(), progress)
    }

    /// Checks only the records from `start` on, which must follow `link`.
    pub(super) fn after(snapshot: &Snapshot, start: Place, link: Link) -> Result<Self> {
        Check::new(snapshot, link, None).run(&snapshot.blocks_from(start), &|_| {})
    }
}

fn look_at_all(lines: &Lines) -> Vec<(Place, Seen)> {
    let mut seen = Vec::with_capacity(lines.bytes.len() / 256);
    for line in lines.iter() {
        look_at(line, |found| seen.push((line.place, found)));
    }
    seen
}

fn look_at(line: Line, mut tell: impl FnMut(Seen)) {
    if let Some(sealed) = Sealed::check(line.bytes) {
        tell(Seen::Intact(sealed));
        if let Some(through) = retention::pruned_through(line.bytes) {
            tell(Seen::Pruning { through });
        }
        return;
    }
    Entry::read(line, |bytes, read| {
        tell(match read {
            Ok(entry) if entry.claims_seal() => {
                Sealed::check(bytes).map_or(Seen::Damaged(None), Seen::Intact)
            }
            Ok(_) => Seen::Unchained,
            Err(flaw) => Seen::Damaged(Some(flaw)),
        });
    });
}

struct Check<'a> {
    snapshot: &'a Snapshot,
    walk: Walk,
    verification: Verification,
    /// The head that was kept elsewhere, until it turns up.
    unseen: Option<Hash>,
    bad: BadLines,
    lost_head: Option<(Place, u64)>,
}

impl<'a> Check<'a> {
    fn new(snapshot: &'a Snapshot, start: Link, kept: Option<Hash>) -> Self {
        let (verification, bad) = Default::default();
        Self {
            snapshot,
            walk: Walk::after(start),
            verification,
            unseen: kept,
            bad,
            lost_head: None,
        }
    }

    fn run(mut self, blocks: &[Block], progress: &dyn Fn(&Block)) -> Result<Verification> {
        let has_kept_head = self.unseen.is_some();
        scan(self.snapshot, blocks, look_at_all, |block, lines| {
            progress(block);
            for (place, seen) in &lines {
                self.take(*place, seen);
            }
            ControlFlow::Continue(())
        })?;
        self.finish(has_kept_head)
    }

    fn take(&mut self, place: Place, seen: &Seen) {
        match seen {
            Seen::Intact(sealed) => {
                self.verification.records += 1;
                self.walk.intact(place, sealed);
                if self.unseen == Some(sealed.link.hash) {
                    self.unseen = None;
                }
                if self
                    .snapshot
                    .head
                    .is_some_and(|head| head.seq == sealed.link.seq && head != sealed.link)
                {
                    let what =
                        "was rewritten, or one before it: its hash is not the one in the head file";
                    self.walk
                        .report(Break::of(BreakKind::Changed, sealed.link.seq, place, what));
                }
                if sealed.recovered == Some(Recovery::LostHead) {
                    self.lost_head = Some((place, sealed.link.seq));
                }
            }
            Seen::Pruning { through } => {
                self.verification.pruned_through = self.verification.pruned_through.max(*through)
            }
            Seen::Unchained => self.verification.unchained += 1,
            Seen::Damaged(flaw) => {
                self.walk.damaged(place, *flaw);
                if let Some(flaw) = flaw {
                    self.bad.add(place, *flaw);
                }
                self.verification.torn += usize::from(*flaw == Some(Flaw::Torn));
            }
        }
    }

    fn finish(self, has_kept_head: bool) -> Result<Verification> {
        let Self {
            snapshot,
            mut walk,
            mut verification,
            unseen,
            bad,
            lost_head,
        } = self;
        let last = walk.last;
        let newest = snapshot
            .head
            .map_or(last.seq, |head| head.seq.max(last.seq));
        walk.reach(
            newest.saturating_add(1),
            snapshot.end(),
            snapshot.lacks_last_newline()?,
        );
        let (breaks, uncounted) = walk.finish(verification.pruned_through);
        let (torn, breaks): (Vec<_>, Vec<_>) = breaks
            .into_iter()
            .partition(|found| found.kind == BreakKind::Torn);

        let mut locate = snapshot.locator();
        verification.more_problems = uncounted + breaks.len().saturating_sub(MAX_SHOWN);
        for Break {
            kind,
            record,
            place,
            message,
        } in breaks.into_iter().take(MAX_SHOWN)
        {
            verification.problems.push(Problem {
                kind,
                record,
                detail: locate(place, message)?,
            });
        }
        let mut distrust_end = |detail| {
            verification.problems.push(Problem {
                kind: BreakKind::Head,
                record: None,
                detail,
            })
        };
        if let Some(kept) = unseen {
            let problem = format!(
                "no record has the hash {kept}: the log was cut or rewritten since that was its head"
            );
            let fix = "if the retention has deleted that record, check against a newer head";
            let fix = (verification.pruned_through > 0).then(|| fix.into());
            distrust_end(Diagnostic {
                fix,
                ..Diagnostic::new(problem).in_file(snapshot.path())
            });
        } else if snapshot.head.is_none() && last.seq > 0 && !has_kept_head {
            let problem = Diagnostic::new(
                "the head file is missing or damaged, so the log's end may have been cut",
            );
            distrust_end(
                problem
                    .in_file(&snapshot.folder.head)
                    .fix("pass --head with a head that you kept"),
            );
        }

        verification.notes = bad.examples(snapshot)?;
        for Break { place, message, .. } in torn.into_iter().take(MAX_SHOWN) {
            verification.notes.push(locate(place, message)?);
        }
        if let Some((place, seq)) = lost_head {
            let note = format!(
                "the head file was gone when record {seq} was written, so a cut there would not show"
            );
            verification.notes.push(locate(place, note)?);
        }
        Ok(Verification {
            ok: verification.problems.is_empty() && verification.more_problems == 0,
            head: (last.seq > 0).then(|| last.hash.to_string()),
            last_record: last.seq,
            unreadable: bad.count - verification.torn,
            ..verification
        })
    }
}
