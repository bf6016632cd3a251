//! What is unusual, judged by the log's own habits.

use std::collections::HashSet;
use std::ops::Range;

use chrono::{DateTime, NaiveDate, TimeDelta, Utc};

use super::finding::{Evidence, Finding, FindingKind};
use super::tally::{
    Counts, Names, Rhythm, SLOT_MINUTES, SLOTS_PER_HOUR, moments_at, slot_of, slot_start,
};
use crate::base::text;
use crate::builtin::audit::record::UNKNOWN;
use crate::model::config::Zone;

/// Nothing is new while the log itself is: for a week, or for half its span if that is less.
const SETTLING: TimeDelta = TimeDelta::days(7);
const MIN_EARLIER_RECORDS: u32 = 10;
/// Where newcomers arrive on most days, and on this many at least, they are the routine.
const ROUTINE_DAYS: usize = 5;

const BURST_SLOTS: usize = 2;
const BURST_MIN_RECORDS: u32 = 20;
const BURST_FACTOR: u32 = 3;
const MIN_REPEATS: u32 = 5;
const QUIET_MIN_OTHER_DAYS: usize = 4;
const QUIET_MIN_OTHER_RECORDS: u64 = 50;

#[derive(Default)]
pub(super) struct History {
    pub rhythm: Rhythm,
    pub senders: Names,
    pub tools: Names,
}

/// The findings that reach past `since`.
pub(super) fn find(history: &History, since: Option<DateTime<Utc>>) -> Vec<Finding> {
    let rhythm = &history.rhythm;
    let mut findings = newcomers(
        FindingKind::NewSender,
        "sender",
        &history.senders,
        rhythm,
        since,
    );
    findings.extend(newcomers(
        FindingKind::NewTool,
        "tool",
        &history.tools,
        rhythm,
        since,
    ));
    findings.extend(bursts(rhythm));
    findings.extend(repeats(
        FindingKind::RepeatedFailures,
        "failures",
        |counts| counts.failures,
        rhythm,
    ));
    findings.extend(repeats(
        FindingKind::RepeatedDenials,
        "denials",
        |counts| counts.denials,
        rhythm,
    ));
    findings.extend(quiet_hours(rhythm));
    findings.retain(|finding| since.is_none_or(|since| *finding.period.end() >= since));
    findings
}

fn newcomers(
    kind: FindingKind,
    noun: &str,
    names: &Names,
    rhythm: &Rhythm,
    since: Option<DateTime<Utc>>,
) -> Vec<Finding> {
    let (Some(start), Some(end)) = (
        rhythm.active_slots().next(),
        rhythm.active_slots().next_back(),
    ) else {
        return Vec::new();
    };
    let settled = start + SETTLING.min((end - start) / 2);
    let local = |time: DateTime<Utc>| Zone::shown().local(time).naive_local();
    let day_totals: Vec<_> = rhythm
        .0
        .iter()
        .map(|(day, slots)| (*day, slots.iter().sum::<Counts>()))
        .collect();
    let records_before = |time| {
        let (day, slot) = slot_of(local(time));
        let earlier_days = day_totals
            .iter()
            .take_while(|(earlier, _)| *earlier < day)
            .map(|(_, total)| total);
        earlier_days
            .chain(rhythm.0.get(&day).map_or(&[][..], |slots| &slots[..slot]))
            .sum::<Counts>()
            .records
    };
    let period = since.filter(|since| records_before(*since) >= MIN_EARLIER_RECORDS);
    let is_new = |first| {
        period.is_some_and(|since| first >= since)
            || (local(first) >= settled && records_before(first) >= MIN_EARLIER_RECORDS)
    };
    let new: Vec<_> = names
        .seen
        .iter()
        .filter(|(name, seen)| &***name != UNKNOWN && is_new(seen.first))
        .collect();

    let arrival_days: HashSet<_> = new
        .iter()
        .map(|(_, seen)| local(seen.first).date())
        .collect();
    if arrival_days.len() >= ROUTINE_DAYS
        && arrival_days.len() * 2 > rhythm.0.range(settled.date()..).count()
    {
        return Vec::new();
    }
    let in_period = new
        .into_iter()
        .filter(|(_, seen)| since.is_none_or(|since| seen.first >= since));
    let finding = |(name, first): (&str, DateTime<Utc>)| Finding {
        kind,
        name: Some(name.into()),
        summary: format!(
            "First-seen {noun} {}: it is in none of {} earlier records",
            text::quoted(&text::clip(name, 80)),
            records_before(first)
        ),
        evidence: Evidence::default(),
        period: first..=DateTime::<Utc>::MAX_UTC,
    };
    in_period
        .map(|(name, seen)| finding((name, seen.first)))
        .collect()
}

/// Far more than a usual day's busiest stretch, so that a daily job is no burst.
fn bursts(rhythm: &Rhythm) -> Vec<Finding> {
    let loads = |slots| {
        windows(slots, BURST_SLOTS)
            .map(|(_, sum)| sum.records)
            .filter(|load| *load > 0)
    };
    let peaks: Vec<_> = rhythm
        .0
        .values()
        .filter_map(|slots| loads(&slots[..]).max())
        .collect();
    let all: Vec<_> = rhythm
        .0
        .values()
        .flat_map(|slots| loads(&slots[..]))
        .collect();
    let usual = if peaks.len() >= 3 {
        median(peaks).max(median(all))
    } else {
        median(all)
    };
    let is_burst =
        |sum: Counts| sum.records >= BURST_MIN_RECORDS.max(usual.saturating_mul(BURST_FACTOR));
    stretches(
        FindingKind::Burst,
        rhythm,
        &[BURST_SLOTS],
        is_burst,
        |sum, minutes| {
            let busy = BURST_SLOTS * SLOT_MINUTES;
            format!(
                "Burst of {} records within {minutes} minutes; a busy {busy} minutes usually have {usual}",
                sum.records
            )
        },
    )
}

/// More than chance would put anywhere in a log of this length, at the rate of the rest of it.
fn repeats(
    kind: FindingKind,
    noun: &str,
    count: fn(Counts) -> u32,
    rhythm: &Rhythm,
) -> Vec<Finding> {
    let all_slots = || rhythm.0.values().flat_map(|slots| slots.iter());
    let total: Counts = all_slots().sum();
    let chances = all_slots().filter(|slot| slot.records > 0).count() as f64;
    let rate_elsewhere = |sum: Counts| {
        f64::from(count(total) - count(sum)) / f64::from((total.records - sum.records).max(1))
    };
    let is_repeated = |sum: Counts| {
        let (seen, expected) = (
            f64::from(count(sum)),
            f64::from(sum.records) * rate_elsewhere(sum),
        );
        // Chernoff's bound: the chance of this many is at most e^-surprise.
        let surprise = || seen * (seen / expected).ln() - seen + expected;
        count(sum) >= MIN_REPEATS && seen > 2.0 * expected && surprise() > chances.ln() + 3.0
    };
    stretches(
        kind,
        rhythm,
        &[1, 2, SLOTS_PER_HOUR],
        is_repeated,
        |sum, minutes| {
            let (percent, records) = (100.0 * rate_elsewhere(sum), sum.records);
            format!(
                "{} {noun} among {records} records within {minutes} minutes; the rate elsewhere is {percent:.1}%",
                count(sum)
            )
        },
    )
}

/// An hour that, with both its neighbours, is empty on nine of ten other days.
fn quiet_hours(rhythm: &Rhythm) -> Vec<Finding> {
    let by_hour = |slots: &[Counts]| -> Vec<u64> {
        slots
            .chunks(SLOTS_PER_HOUR)
            .map(|hour| hour.iter().sum::<Counts>().records.into())
            .collect()
    };
    let days: Vec<_> = rhythm
        .0
        .iter()
        .map(|(day, slots)| (*day, by_hour(&slots[..])))
        .collect();
    let is_stirring = |hours: &[u64], hour: usize| {
        [23, 0, 1]
            .iter()
            .any(|shift| hours[(hour + shift) % 24] > 0)
    };
    let stirring: [_; 24] =
        std::array::from_fn(|hour| days.iter().filter(|day| is_stirring(&day.1, hour)).count());
    let total: u64 = days.iter().flat_map(|(_, hours)| hours).sum();
    let other_days = days.len().saturating_sub(1);

    let mut findings = Vec::new();
    for (day, hours) in &days {
        if other_days < QUIET_MIN_OTHER_DAYS
            || total - hours.iter().sum::<u64>() < QUIET_MIN_OTHER_RECORDS
        {
            continue;
        }
        for hour in
            (0..24).filter(|hour| hours[*hour] > 0 && (stirring[*hour] - 1) * 10 <= other_days)
        {
            let summary = format!(
                "{} at a quiet hour, {hour:02}:00; {} of {other_days} other days have any around then",
                text::counted(hours[hour] as usize, "record"),
                stirring[hour] - 1
            );
            findings.push(during(
                FindingKind::QuietHour,
                *day,
                hour * SLOTS_PER_HOUR..(hour + 1) * SLOTS_PER_HOUR,
                summary,
            ));
        }
    }
    findings
}

/// One finding for each run of touching windows that are unusual. A wider window counts only where no
/// narrower one does, which keeps ordinary records out of the evidence.
fn stretches(
    kind: FindingKind,
    rhythm: &Rhythm,
    widths: &[usize],
    is_unusual: impl Fn(Counts) -> bool,
    summary: impl Fn(Counts, usize) -> String,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (day, slots) in &rhythm.0 {
        let mut marked = vec![false; slots.len()];
        for width in widths {
            let narrower = marked.clone();
            let unusual = windows(&slots[..], *width)
                .filter(|(_, sum)| is_unusual(*sum))
                .map(|(window, _)| window);
            for window in unusual {
                if !narrower[window.clone()].contains(&true) {
                    marked[window].fill(true);
                }
            }
        }
        let mut start = 0;
        for run in marked.chunk_by(bool::eq) {
            let stretch = start..start + run.len();
            start = stretch.end;
            if run[0] {
                let summary = summary(
                    slots[stretch.clone()].iter().sum(),
                    run.len() * SLOT_MINUTES,
                );
                findings.push(during(kind, *day, stretch, summary));
            }
        }
    }
    findings
}

fn windows(slots: &[Counts], width: usize) -> impl Iterator<Item = (Range<usize>, Counts)> {
    slots
        .windows(width)
        .enumerate()
        .map(move |(start, window)| (start..start + width, window.iter().sum()))
}

fn during(kind: FindingKind, day: NaiveDate, stretch: Range<usize>, summary: String) -> Finding {
    let (first, last) = (
        slot_start(day, stretch.start),
        slot_start(day, stretch.end) - TimeDelta::nanoseconds(1),
    );
    let period = *moments_at(first).start()..=*moments_at(last).end();
    Finding {
        kind,
        name: None,
        summary,
        evidence: Evidence::default(),
        period,
    }
}

fn median(mut values: Vec<u32>) -> u32 {
    values.sort_unstable();
    values
        .get(values.len().saturating_sub(1) / 2)
        .copied()
        .unwrap_or_default()
}
