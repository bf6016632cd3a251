//! The records behind each finding.

use std::collections::HashMap;
use std::ops::{ControlFlow, RangeInclusive};

use chrono::{DateTime, TimeDelta, Utc};

use super::entry::{Entry, StoredEntry};
use super::finding::{Evidence, Finding};
use super::search::Search;
use super::snapshot::Block;
use super::tally::{Counts, Names, Seen};
use crate::base::diagnostic::Result;

const EXAMPLES: usize = 3;
const TOP_NAMES: usize = 3;

#[derive(Default)]
struct Gathered {
    records: usize,
    senders: Names,
    tools: Names,
    examples: Vec<StoredEntry>,
}

impl Gathered {
    fn add(&mut self, entry: &Entry) {
        let seen = Seen {
            counts: Counts::of(entry),
            first: entry.time,
        };
        self.records += 1;
        self.senders.add(&entry.sender_id.text(), seen);
        self.tools.add(&entry.tool.text(), seen);
        if self.examples.len() < EXAMPLES {
            self.examples.push(entry.stored());
        }
    }

    fn merge(&mut self, other: Self) {
        self.records += other.records;
        self.senders.merge(other.senders);
        self.tools.merge(other.tools);
        self.examples.extend(other.examples);
        self.examples.truncate(EXAMPLES);
    }
}

/// Fills in each finding's evidence. `spans` has the first and last minute of each block.
pub(super) fn gather(
    search: &Search,
    spans: &[(Block, RangeInclusive<DateTime<Utc>>)],
    findings: &mut [Finding],
) -> Result<()> {
    let is_needed = |span: &RangeInclusive<_>| {
        let mut periods = findings.iter().map(|finding| &finding.period);
        periods.any(|period| {
            period.end() >= span.start() && *period.start() < *span.end() + TimeDelta::minutes(1)
        })
    };
    let blocks: Vec<_> = spans
        .iter()
        .filter(|(_, span)| is_needed(span))
        .map(|(block, _)| *block)
        .collect();
    let mut all: Vec<_> = findings.iter().map(|_| Gathered::default()).collect();
    let fold = |gathered: &mut HashMap<usize, Gathered>, entry: &Entry| {
        for (index, finding) in findings.iter().enumerate() {
            if finding.rests_on(entry) {
                gathered.entry(index).or_default().add(entry);
            }
        }
    };
    search.each(&blocks, fold, |_, gathered| {
        for (index, more) in gathered {
            all[index].merge(more);
        }
        ControlFlow::Continue(())
    })?;
    for (
        finding,
        Gathered {
            records,
            senders,
            tools,
            examples,
        },
    ) in findings.iter_mut().zip(all)
    {
        let top = |names: Names| names.ranked().into_iter().take(TOP_NAMES).collect();
        finding.evidence = Evidence {
            records,
            senders: top(senders),
            tools: top(tools),
            examples,
        };
    }
    Ok(())
}
