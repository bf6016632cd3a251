//! Finds the dates that a question names, as terms that dated passages have too.

use std::ops::RangeInclusive;

use chrono::{Datelike, Months, NaiveDate, TimeDelta};
use regex::Captures;

const MONTHS: [&str; 12] = [
    "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
];
const DATE: &str = r"(?xi)
    \b(?<iso>\d{4}-\d\d-\d\d)\b
  | (?:(?<zh_year>\d{4})\s?年\s?)?(?<zh_month>\d{1,2})\s?月份?(?:\s?(?<zh_day>\d{1,2})\s?[日号號])?
  | (?:\b(?<day_before>\d{1,2})(?:st|nd|rd|th)?\ ?(?:of\ )?|\b)
    (?<month>january|february|march|april|may|june|july|august|september|october|november|december|(?:jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b)
    (?:\ (?<day_after>\d{1,2})(?:st|nd|rd|th)?\b)?(?:,?\ ?(?:of\ )?(?<year>(?:19|20)\d\d))?\b
  | \b(?:in|of|during)\ (?<only_year>(?:19|20)\d\d)\b
  | (?<yesterday>\byesterday\b|昨天|昨晚) | (?<last_week>\blast\ week\b|上周|上週|上个?星期) | (?<last_month>\blast\ month\b|上个月|上個月)";

/// A time that a question names.
pub struct Period {
    pub terms: Vec<String>,
    /// The time just after it, when people tell of what happened.
    pub soon_after: Vec<String>,
}

/// The terms of a passage from this day. The mark keeps them apart from words.
pub fn terms(day: NaiveDate) -> [String; 5] {
    [
        day_term(day, true),
        day_term(day, false),
        month_term(day, true),
        month_term(day, false),
        format!("§{}", day.year()),
    ]
}

fn day_term(day: NaiveDate, with_year: bool) -> String {
    format!("{}d{}", month_term(day, with_year), day.day())
}

fn month_term(day: NaiveDate, with_year: bool) -> String {
    if with_year {
        format!("§{}m{}", day.year(), day.month())
    } else {
        format!("§m{}", day.month())
    }
}

/// The periods that a text names.
pub fn periods(text: &str, today: NaiveDate) -> Vec<Period> {
    regex!(PATTERN = DATE.replace(r"\d", "[0-9]"));
    PATTERN
        .captures_iter(text)
        .take(3)
        .filter_map(|found| read(&found, today))
        .flatten()
        .collect()
}

fn read(found: &Captures, today: NaiveDate) -> Option<Vec<Period>> {
    let number = |names: &[&str]| {
        names
            .iter()
            .find_map(|name| found.name(name)?.as_str().parse::<u32>().ok())
    };
    if found.name("yesterday").is_some() {
        return Some(vec![Period {
            terms: days(today, -1..=-1, true),
            soon_after: Vec::new(),
        }]);
    }
    if found.name("last_week").is_some() {
        return Some(vec![Period {
            terms: days(today, -13..=-1, true),
            soon_after: Vec::new(),
        }]);
    }
    if found.name("last_month").is_some() {
        return Some(vec![month(today.checked_sub_months(Months::new(1))?, true)]);
    }
    if let Some(year) = number(&["only_year"]) {
        return Some(vec![Period {
            terms: vec![format!("§{year}")],
            soon_after: Vec::new(),
        }]);
    }
    if let Some(iso) = found.name("iso") {
        return Some(day_and_month(iso.as_str().parse().ok()?, true));
    }
    let year = number(&["year", "zh_year"]);
    let day = number(&["day_before", "day_after", "zh_day"]);
    let month_number = match found.name("month").map(|name| name.as_str()) {
        // These are also verbs.
        Some("may" | "march" | "mar") if year.is_none() && day.is_none() => return None,
        Some("May") if found.get_match().start() == 0 => return None,
        Some(name) => {
            MONTHS
                .iter()
                .position(|month| name.to_lowercase().starts_with(month))? as u32
                + 1
        }
        None => number(&["zh_month"])?,
    };
    let date = NaiveDate::from_ymd_opt(
        year.map_or(today.year(), |year| year as i32),
        month_number,
        day.unwrap_or(1),
    )?;
    Some(if day.is_some() {
        day_and_month(date, year.is_some())
    } else {
        vec![month(date, year.is_some())]
    })
}

fn days(from: NaiveDate, offsets: RangeInclusive<i64>, with_year: bool) -> Vec<String> {
    offsets
        .filter_map(|offset| from.checked_add_signed(TimeDelta::days(offset)))
        .map(|day| day_term(day, with_year))
        .collect()
}

fn day_and_month(date: NaiveDate, with_year: bool) -> Vec<Period> {
    let day = Period {
        terms: days(date, 0..=2, with_year),
        soon_after: days(date, -3..=10, with_year),
    };
    vec![day, month(date, with_year)]
}

fn month(date: NaiveDate, with_year: bool) -> Period {
    let next = date
        .checked_add_months(Months::new(1))
        .map(|next| month_term(next, with_year));
    Period {
        terms: vec![month_term(date, with_year)],
        soon_after: next.into_iter().collect(),
    }
}
