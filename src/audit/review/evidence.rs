//! The records behind each finding.

use std::collections::HashMap;
use std::ops::{ControlFlow, RangeInclusive};

use chrono::{DateTime, TimeDelta, Utc};
use serde::Serialize;
use serde_json::value::RawValue;

use super::entry::Entry;
use super::findings::{Finding, Kind};
use super::search::Search;
use super::snapshot::Block;
use super::tally::{Counts, NameCounts, Names, Seen};
use crate::diagnostic::Result;

const EXAMPLES: usize = 3;
const TOP_NAMES: usize = 3;

#[derive(Default, Serialize)]
pub struct Evidence {
    pub records: usize,
    /// Who and what most of them are from.
    pub senders: Vec<NameCounts>,
    pub tools: Vec<NameCounts>,
    /// The first few records.
    pub examples: Vec<Box<RawValue>>,
}

impl Evidence {
    pub fn example_entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.examples.iter().filter_map(|json| Entry::parse(json.get().as_bytes()).ok())
    }
}

#[derive(Default)]
struct Gathered {
    records: usize,
    senders: Names,
    tools: Names,
    examples: Vec<Box<RawValue>>,
}

impl Gathered {
    fn add(&mut self, entry: &Entry) {
        let seen = Seen { counts: Counts::of(entry), first: entry.time };
        self.records += 1;
        self.senders.add(&entry.sender_id.text(), seen);
        self.tools.add(&entry.tool.text(), seen);
        if self.examples.len() < EXAMPLES {
            self.examples.extend(RawValue::from_string(entry.json().into()).ok());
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
        periods.any(|period| period.end() >= span.start() && *period.start() < *span.end() + TimeDelta::minutes(1))
    };
    let blocks: Vec<_> = spans.iter().filter(|(_, span)| is_needed(span)).map(|(block, _)| *block).collect();
    let mut all: Vec<_> = findings.iter().map(|_| Gathered::default()).collect();
    let fold = |gathered: &mut HashMap<usize, Gathered>, entry: &Entry| {
        let supported = findings.iter().enumerate().filter(|(_, finding)| supports(entry, finding));
        supported.for_each(|(index, _)| gathered.entry(index).or_default().add(entry));
    };
    search.each(&blocks, fold, |_, gathered| {
        gathered.into_iter().for_each(|(index, more)| all[index].merge(more));
        ControlFlow::Continue(())
    })?;
    for (finding, Gathered { records, senders, tools, examples }) in findings.iter_mut().zip(all) {
        let top = |names: Names| names.ranked().into_iter().take(TOP_NAMES).collect();
        finding.evidence = Evidence { records, senders: top(senders), tools: top(tools), examples };
    }
    Ok(())
}

fn supports(entry: &Entry, finding: &Finding) -> bool {
    finding.period.contains(&entry.time)
        && match finding.kind {
            Kind::NewSender => finding.name.as_deref() == Some(&entry.sender_id.text()),
            Kind::NewTool => finding.name.as_deref() == Some(&entry.tool.text()),
            Kind::RepeatedFailures => entry.is_failure(),
            Kind::RepeatedDenials => entry.is_denial(),
            Kind::Burst | Kind::QuietHour => true,
        }
}
