//! Reads a time as people write it: `2h`, `yesterday`, `昨天`, `2027-01-31 14:00`.

use std::ops::RangeInclusive;

use chrono::{
    DateTime, Datelike, Days, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc,
};

use super::tally::moments_at;
use crate::model::config::Zone;

/// The first and last moment that a time stands for. They differ for a day.
type Span = RangeInclusive<DateTime<Utc>>;

/// A weekday is the latest such day, which may be today.
fn day_of(written: &str, today: NaiveDate) -> Option<NaiveDate> {
    match written {
        "TODAY" | "今天" => Some(today),
        "YESTERDAY" | "昨天" => today.pred_opt(),
        _ => match written.parse::<chrono::Weekday>() {
            Ok(weekday) => Some(today - Days::new(today.weekday().days_since(weekday).into())),
            Err(_) => ["%Y-%m-%d", "%Y/%m/%d"]
                .iter()
                .find_map(|form| NaiveDate::parse_from_str(written, form).ok()),
        },
    }
}

pub fn parse_time(written: &str) -> Result<Span, &'static str> {
    span_of(
        &written.trim().to_uppercase(),
        Zone::shown().local(Utc::now()),
    )
    .ok_or(
        "write an age (30m, 2h, 7d, 1w), today, yesterday, \
                2027-01-31, \"2027-01-31 14:00\" or RFC 3339",
    )
}

fn span_of(written: &str, now: DateTime<FixedOffset>) -> Option<Span> {
    let day = day_of(written, now.date_naive());
    // A short year is a date in another order, such as 01/02/27.
    let is_plausible = |year| (1000..=9999).contains(&year);
    if let Some(midnight) = day
        .filter(|day| is_plausible(day.year()))
        .map(|day| day.and_time(NaiveTime::MIN))
    {
        let next = *moments_at(midnight + Days::new(1)).start();
        return Some(*moments_at(midnight).start()..=next - TimeDelta::nanoseconds(1));
    }
    let clock = |form| NaiveDateTime::parse_from_str(&written.replace('T', " "), form).ok();
    let today = || {
        let (day, time) = written.rsplit_once(' ').unwrap_or(("TODAY", written));
        Some(day_of(day.trim(), now.date_naive())?.and_time(time.parse().ok()?))
    };
    if let Some(local) = clock("%Y-%m-%d %H:%M")
        .or_else(|| clock("%Y-%m-%d %H:%M:%S%.f"))
        .or_else(today)
    {
        return is_plausible(local.year()).then(|| moments_at(local));
    }
    let moment = written
        .parse()
        .ok()
        .or_else(|| now.to_utc().checked_sub_signed(age_of(written)?))?;
    (0..=9999)
        .contains(&moment.year())
        .then_some(moment..=moment)
}

pub fn age_of(written: &str) -> Option<TimeDelta> {
    let units = [("分钟", "m"), ("小时", "h"), ("天", "d"), ("周", "w")];
    let in_english = units
        .iter()
        .fold(written.to_lowercase(), |text, (chinese, english)| {
            text.replace(chinese, english)
        });
    match written {
        "NOW" => Some(TimeDelta::zero()),
        _ => {
            TimeDelta::from_std(humantime::parse_duration(in_english.trim_end_matches("ago")).ok()?)
                .ok()
        }
    }
}
