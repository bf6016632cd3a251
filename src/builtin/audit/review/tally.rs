//! Counts by name and by local time, in bounded memory.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::iter::Sum;
use std::ops::{AddAssign, RangeInclusive};

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike, Utc};
use serde::Serialize;

use super::entry::Entry;
use crate::model::config::Zone;

/// Further names are counted together.
const MAX_NAMES: usize = 10_000;
/// What is usual is learned from the newest this many days with activity.
const MAX_DAYS: usize = 3660;

pub const SLOT_MINUTES: usize = 10;
pub const SLOTS_PER_HOUR: usize = 60 / SLOT_MINUTES;

/// How many records there are of each sort.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Counts {
    /// All of them.
    pub records: u32,
    /// Calls and hooks that failed.
    pub failures: u32,
    /// What was blocked, or asked about without a yes.
    pub denials: u32,
}

impl Counts {
    pub(super) fn of(entry: &Entry) -> Self {
        Self {
            records: 1,
            failures: entry.is_failure().into(),
            denials: entry.is_denial().into(),
        }
    }
}

impl std::fmt::Display for Counts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let records = crate::base::text::counted(self.records as usize, "record");
        write!(
            f,
            "{records}, {} failed, {} denied",
            self.failures, self.denials
        )
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.records = self.records.saturating_add(other.records);
        self.failures = self.failures.saturating_add(other.failures);
        self.denials = self.denials.saturating_add(other.denials);
    }
}

impl<'a> Sum<&'a Self> for Counts {
    fn sum<I: Iterator<Item = &'a Self>>(all: I) -> Self {
        let mut sum = Self::default();
        for counts in all {
            sum += *counts;
        }
        sum
    }
}

#[derive(Clone, Copy)]
pub struct Seen {
    pub counts: Counts,
    pub first: DateTime<Utc>,
}

/// Senders or tools.
#[derive(Default)]
pub struct Names {
    pub seen: HashMap<Box<str>, Seen>,
    /// The records of the names that found no room.
    pub others: Counts,
}

impl Names {
    pub fn add(&mut self, name: &str, more: Seen) {
        if let Some(seen) = self.seen.get_mut(name) {
            seen.counts += more.counts;
            seen.first = seen.first.min(more.first);
        } else if self.seen.len() == MAX_NAMES {
            self.others += more.counts;
        } else if !name.is_empty() {
            self.seen.insert(name.into(), more);
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (name, seen) in &other.seen {
            self.add(name, *seen);
        }
        self.others += other.others;
    }

    /// The busiest first.
    pub fn ranked(&self) -> Vec<NameCounts> {
        let counted = self.seen.iter().filter(|(_, seen)| seen.counts.records > 0);
        let mut ranked: Vec<_> = counted.collect();
        ranked.sort_unstable_by_key(|(name, seen)| (Reverse(seen.counts.records), *name));
        let named = ranked.into_iter().map(|(name, seen)| NameCounts {
            name: name.to_string(),
            counts: seen.counts,
        });
        let others = NameCounts {
            name: format!("(beyond the first {MAX_NAMES} names)"),
            counts: self.others,
        };
        named
            .chain((self.others.records > 0).then_some(others))
            .collect()
    }
}

/// The counts of one day, sender or tool.
#[derive(Serialize)]
pub struct NameCounts {
    /// Which one.
    pub name: String,
    /// Its counts.
    #[serde(flatten)]
    pub counts: Counts,
}

/// Each day's records by time of day.
#[derive(Default)]
pub struct Rhythm(pub BTreeMap<NaiveDate, Box<[Counts; 24 * SLOTS_PER_HOUR]>>);

impl Rhythm {
    pub fn add(&mut self, local: NaiveDateTime, counts: Counts) {
        let (day, slot) = slot_of(local);
        self.0
            .entry(day)
            .or_insert_with(|| Box::new([Counts::default(); _]))[slot] += counts;
        if self.0.len() > MAX_DAYS {
            self.0.pop_first();
        }
    }

    /// The start of each slot that has a record.
    pub fn active_slots(&self) -> impl DoubleEndedIterator<Item = NaiveDateTime> {
        self.0.iter().flat_map(|(day, slots)| {
            (0..slots.len())
                .filter(|slot| slots[*slot].records > 0)
                .map(|slot| slot_start(*day, slot))
        })
    }
}

pub fn slot_of(local: NaiveDateTime) -> (NaiveDate, usize) {
    (
        local.date(),
        local.num_seconds_from_midnight() as usize / 60 / SLOT_MINUTES,
    )
}

pub fn slot_start(day: NaiveDate, slot: usize) -> NaiveDateTime {
    day.and_time(NaiveTime::MIN) + TimeDelta::minutes((slot * SLOT_MINUTES) as i64)
}

/// The first and last moment at which the owner's clocks show this time.
pub fn moments_at(local: NaiveDateTime) -> RangeInclusive<DateTime<Utc>> {
    Zone::shown().moments_at(local)
}
