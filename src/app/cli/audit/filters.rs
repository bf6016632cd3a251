//! The options that pick records.

use std::ops::RangeInclusive;

use chrono::{
    DateTime, Datelike, Days, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc,
};
use clap::Args;

use crate::app::cli::global::{Global, ProjectOption};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::builtin::audit::review::{Filter, moments_at};
use crate::model::config::Zone;

/// The first and last moment that a time stands for. They differ for a day.
type Span = RangeInclusive<DateTime<Utc>>;

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    /// From this time: 2h, 7d, today, tuesday, "yesterday 22:00", 2027-01-31, "2027-01-31 14:00"
    #[arg(long, value_name = "TIME", value_parser = checked_time)]
    since: Option<String>,
    /// Up to this time; a day counts in full
    #[arg(long, value_name = "TIME", value_parser = checked_time)]
    until: Option<String>,
    /// Such as new, reset, tool_call, block or hook_failure
    #[arg(long, value_delimiter = ',')]
    action: Vec<String>,
    /// A whole session key
    #[arg(long, value_name = "KEY")]
    session: Vec<String>,
    /// A sender's id
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    sender: Vec<String>,
    /// A channel, such as telegram
    #[arg(long, value_delimiter = ',')]
    source: Vec<String>,
    /// A tool's name
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    tool: Vec<String>,
    /// Only tool calls and hooks that failed
    #[arg(long)]
    failed: bool,
    /// Plain text in any value, in any letter case
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    grep: Option<String>,
    #[command(flatten)]
    project: ProjectOption,
}

impl Filters {
    pub fn checked(&self, global: &Global) -> Result<Filter> {
        // The owner's zone is not known yet when the options are parsed.
        let span = |written: &Option<String>| parse_time(written.as_ref()?).ok();
        let (since, until) = (
            span(&self.since).map(|it| *it.start()),
            span(&self.until).map(|it| *it.end()),
        );
        if since.zip(until).is_some_and(|(since, until)| since > until) {
            return Err(Diagnostic::new("--since is later than --until").fix("swap them"));
        }
        let action = |written: &String| {
            written
                .trim_start_matches("command:")
                .trim_start_matches('/')
                .into()
        };
        Ok(Filter {
            since,
            until,
            actions: self.action.iter().map(action).collect(),
            sessions: self.session.clone(),
            // The log also knows agents that are gone, and must be readable with a broken config.
            agents: match self.project.resolve(global) {
                Ok((installation, Some(_))) => installation.all_ids(),
                _ => global.agent.iter().cloned().collect(),
            },
            senders: self.sender.clone(),
            sources: self.source.clone(),
            tools: self.tool.clone(),
            failed: self.failed,
            grep: self.grep.clone(),
            ..Filter::default()
        })
    }
}

fn checked_time(written: &str) -> Result<String, &'static str> {
    parse_time(written).map(|_| written.into())
}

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

fn parse_time(written: &str) -> Result<Span, &'static str> {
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

fn age_of(written: &str) -> Option<TimeDelta> {
    match written {
        "NOW" => Some(TimeDelta::zero()),
        _ => TimeDelta::from_std(
            humantime::parse_duration(written.to_lowercase().trim_end_matches("ago")).ok()?,
        )
        .ok(),
    }
}
