//! Counts the records of a period, and compares them with all that came before.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use chrono::{DateTime, Local, NaiveDate, Timelike, Utc};
use serde::Serialize;

use super::entry::Entry;
use super::evidence;
use super::filter::{Filter, Matcher};
use super::findings::{self, Finding, History};
use super::search::{BadLines, Search};
use super::snapshot::{Block, Snapshot};
use super::tally::{Counts, NameCounts, Names, Seen};
use crate::diagnostic::Result;

const MAX_FINDINGS: usize = 50;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stats {
    #[serde(flatten)]
    pub total: Counts,
    /// Named by local date.
    pub days: Vec<NameCounts>,
    pub senders: Vec<NameCounts>,
    pub tools: Vec<NameCounts>,
    /// The newest ones, oldest first.
    pub findings: Vec<Finding>,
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
}

impl Partial {
    fn add(&mut self, entry: &Entry, in_period: bool) {
        let counts = Counts::of(entry);
        let minute = DateTime::from_timestamp(entry.time.timestamp().div_euclid(60) * 60, 0).unwrap_or(entry.time);
        match self.minutes.last_mut() {
            Some((last, was_in_period, sum)) if (*last, *was_in_period) == (minute, in_period) => *sum += counts,
            _ => self.minutes.push((minute, in_period, counts)),
        }
        let seen = Seen { counts: if in_period { counts } else { Counts::default() }, first: entry.time };
        self.senders.add(&entry.sender_id.text(), seen);
        self.tools.add(&entry.tool.text(), seen);
    }
}

impl Stats {
    /// Records that the filter leaves out are not counted, but they show what is usual.
    pub fn of(snapshot: &Snapshot, filter: &Filter, progress: &dyn Fn(&Block)) -> Result<(Self, BadLines)> {
        let search = Search::new(snapshot, Filter { until: filter.until, ..Filter::default() }, progress)?;
        let (since, matcher) = (filter.since, Matcher::new(filter.clone())?);
        let (mut history, mut spans) = (History::default(), Vec::new());
        let mut hours = BTreeMap::<_, [Counts; 24]>::new();
        let fold = |partial: &mut Partial, entry: &Entry| partial.add(entry, matcher.matches(entry));
        let bad = search.each(&snapshot.blocks(), fold, |block, partial| {
            let minutes = || partial.minutes.iter().map(|(minute, ..)| *minute);
            spans.extend(minutes().min().zip(minutes().max()).map(|(first, last)| (*block, first..=last)));
            for (minute, in_period, counts) in partial.minutes {
                let local = minute.with_timezone(&Local).naive_local();
                history.rhythm.add(local, counts);
                if in_period {
                    hours.entry(local.date()).or_default()[local.hour() as usize] += counts;
                }
            }
            history.senders.merge(partial.senders);
            history.tools.merge(partial.tools);
            ControlFlow::Continue(())
        })?;

        let mut findings = findings::find(&history, since);
        let is_counted = |names: &Names, name: &str| names.seen.get(name).is_some_and(|seen| seen.counts.records > 0);
        findings.retain(|finding| {
            finding
                .name
                .as_ref()
                .is_none_or(|name| is_counted(&history.senders, name) || is_counted(&history.tools, name))
        });
        let more_findings = findings.drain(..findings.len().saturating_sub(MAX_FINDINGS)).count();
        evidence::gather(&Search::new(snapshot, filter.clone(), &|_| {})?, &spans, &mut findings)?;
        // The filter may leave nothing of one.
        findings.retain(|finding| finding.evidence.records > 0);
        if *filter != filter.period() {
            // A finding is about all the records of its time, and must not be blamed on the few that match.
            findings.iter_mut().for_each(|finding| finding.evidence = Default::default());
            evidence::gather(&Search::new(snapshot, filter.period(), &|_| {})?, &spans, &mut findings)?;
        }
        let days = hours.iter().map(|(day, hours)| NameCounts { name: day.to_string(), counts: hours.iter().sum() });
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
}
