//! Counts the records of a period, and compares them with all that came before.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::ControlFlow;

use chrono::{DateTime, NaiveDate, Timelike, Utc};
use serde::Serialize;

use super::entry::Entry;
use super::evidence;
use super::filter::{Filter, Matcher};
use super::finding::Finding;
use super::risky::RiskyCalls;
use super::search::{BadLines, Search};
use super::snapshot::{Block, Snapshot};
use super::tally::{Counts, NameCounts, Names, Seen};
use super::unusual::{self, History};
use crate::base::diagnostic::Result;
use crate::model::config::Zone;

const MAX_FINDINGS: usize = 50;

/// The counts and findings of a period.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    /// Of all its records.
    #[serde(flatten)]
    pub total: Counts,
    /// Named by local date.
    pub days: Vec<NameCounts>,
    /// The busiest first.
    pub senders: Vec<NameCounts>,
    /// The busiest first.
    pub tools: Vec<NameCounts>,
    /// The newest of each kind, oldest first.
    pub findings: Vec<Finding>,
    /// How many were left out.
    pub more_findings: usize,
    /// By local date and hour.
    #[serde(skip)]
    pub hours: BTreeMap<NaiveDate, [Counts; 24]>,
}

/// What one block holds.
#[derive(Default)]
struct Partial {
    /// By minute, and whether that is in the period. Neighbours that are alike are joined.
    minutes: Vec<(DateTime<Utc>, bool, Counts)>,
    senders: Names,
    tools: Names,
    risky: RiskyCalls,
}

impl Partial {
    fn add(&mut self, entry: &Entry, in_period: bool) {
        let counts = Counts::of(entry);
        let minute = DateTime::from_timestamp(entry.time.timestamp().div_euclid(60) * 60, 0)
            .unwrap_or(entry.time);
        match self.minutes.last_mut() {
            Some((last, was_in_period, sum)) if (*last, *was_in_period) == (minute, in_period) => {
                *sum += counts
            }
            _ => self.minutes.push((minute, in_period, counts)),
        }
        let seen = Seen {
            counts: if in_period { counts } else { Counts::default() },
            first: entry.time,
        };
        self.senders.add(&entry.sender_id.text(), seen);
        self.tools.add(&entry.tool.text(), seen);
        if in_period {
            self.risky.add(entry);
        }
    }
}

impl Stats {
    /// Records that the filter leaves out are not counted, but they show what is usual.
    pub fn of(
        snapshot: &Snapshot,
        filter: &Filter,
        progress: &dyn Fn(&Block),
    ) -> Result<(Self, BadLines)> {
        let search = Search::new(
            snapshot,
            Filter {
                until: filter.until,
                ..Filter::default()
            },
            progress,
        )?;
        let matcher = Matcher::new(filter.clone())?;
        let mut history = History::default();
        let mut risky = RiskyCalls::default();
        let mut spans = Vec::new();
        let mut hours = BTreeMap::<_, [Counts; 24]>::new();
        let fold =
            |partial: &mut Partial, entry: &Entry| partial.add(entry, matcher.matches(entry));
        let bad = search.each(&snapshot.blocks(), fold, |block, partial| {
            let minutes = || partial.minutes.iter().map(|(minute, ..)| *minute);
            if let (Some(first), Some(last)) = (minutes().min(), minutes().max()) {
                spans.push((*block, first..=last));
            }
            for (minute, in_period, counts) in partial.minutes {
                let local = Zone::shown().local(minute).naive_local();
                history.rhythm.add(local, counts);
                if in_period {
                    hours.entry(local.date()).or_default()[local.hour() as usize] += counts;
                }
            }
            history.senders.merge(partial.senders);
            history.tools.merge(partial.tools);
            risky.merge(partial.risky);
            ControlFlow::Continue(())
        })?;

        let mut findings = unusual::find(&history, filter.since);
        let is_counted = |names: &Names, name: &str| {
            names
                .seen
                .get(name)
                .is_some_and(|seen| seen.counts.records > 0)
        };
        findings.retain(|finding| {
            finding.name.as_ref().is_none_or(|name| {
                is_counted(&history.senders, name) || is_counted(&history.tools, name)
            })
        });
        findings.extend(risky.findings());
        findings.sort_by_cached_key(|finding| {
            (
                finding.kind,
                Reverse(*finding.period.start()),
                finding.name.clone(),
            )
        });
        let more_findings = keep_some_of_each_kind(&mut findings);
        findings.sort_by_key(|finding| *finding.period.start());
        evidence::gather(
            &Search::new(snapshot, filter.clone(), &|_| {})?,
            &spans,
            &mut findings,
        )?;
        // The filter may leave nothing of one.
        findings.retain(|finding| finding.evidence.records > 0);
        if *filter != filter.period() {
            // A finding is about all the records of its time, and must not be blamed on the few that match.
            evidence::gather(
                &Search::new(snapshot, filter.period(), &|_| {})?,
                &spans,
                &mut findings,
            )?;
        }
        let days = hours.iter().map(|(day, hours)| NameCounts {
            name: day.to_string(),
            counts: hours.iter().sum(),
        });
        let stats = Self {
            total: hours.values().flatten().sum(),
            days: days.collect(),
            senders: history.senders.ranked(),
            tools: history.tools.ranked(),
            findings,
            more_findings,
            hours,
        };
        Ok((stats, bad))
    }

    /// The findings in the order in which to read them: the most serious first, and of one kind the newest.
    pub fn findings_by_weight(&self) -> Vec<&Finding> {
        let mut findings: Vec<_> = self.findings.iter().collect();
        findings.sort_by_key(|finding| {
            (
                finding.is_minor(),
                finding.kind,
                Reverse(*finding.period.start()),
            )
        });
        findings
    }
}

/// Takes the kinds in turn, so that daily deletions cannot crowd out a stranger. Gives how many were dropped.
fn keep_some_of_each_kind(findings: &mut Vec<Finding>) -> usize {
    let mut ranked = Vec::new();
    let mut counts = BTreeMap::new();
    for finding in findings.drain(..) {
        let rank: &mut usize = counts.entry(finding.kind).or_default();
        *rank += 1;
        ranked.push((*rank, finding));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    let dropped = ranked.len().saturating_sub(MAX_FINDINGS);
    findings.extend(
        ranked
            .into_iter()
            .take(MAX_FINDINGS)
            .map(|(_, finding)| finding),
    );
    dropped
}
