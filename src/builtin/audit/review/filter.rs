//! Which records are wanted, and how to rule most others out without parsing them.

use chrono::{DateTime, Utc};
use regex::bytes::{Regex, RegexBuilder};
use serde_json::Value;

use super::entry::{Entry, FAILED, Field, LINE_START};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::json;
use crate::model::event::iso_time;

const ISO_TIME_BYTES: usize = 24;

/// A record must meet every condition. An empty list is no condition; of a longer one, any value will do.
#[derive(Clone, Default, PartialEq)]
pub struct Filter {
    /// From this time.
    pub since: Option<DateTime<Utc>>,
    /// Up to this time.
    pub until: Option<DateTime<Utc>>,
    /// Such as `tool_call`.
    pub actions: Vec<String>,
    /// Session keys.
    pub sessions: Vec<String>,
    /// Agent ids.
    pub agents: Vec<String>,
    /// Sender ids.
    pub senders: Vec<String>,
    /// Channels.
    pub sources: Vec<String>,
    /// Tool names.
    pub tools: Vec<String>,
    /// Turn ids.
    pub turns: Vec<String>,
    /// A record's number.
    pub seq: Option<u64>,
    /// Only calls and hooks that failed.
    pub failed: bool,
    /// Text that some value holds, in any letter case.
    pub grep: Option<String>,
}

impl Filter {
    /// Every record of the same period.
    pub(super) fn period(&self) -> Self {
        Self {
            since: self.since,
            until: self.until,
            ..Self::default()
        }
    }
}

/// A [`Filter`], ready for use.
pub(super) struct Matcher {
    pub filter: Filter,
    /// A wanted line's bytes match all of these. The likely rarest is first.
    needles: Vec<Regex>,
    grep: Option<Regex>,
    since: Option<String>,
    until: Option<String>,
}

impl Matcher {
    pub fn new(filter: Filter) -> Result<Self> {
        let failed = if filter.failed {
            FAILED.map(String::from).into()
        } else {
            Vec::new()
        };
        let whole = [
            &filter.sessions,
            &filter.senders,
            &filter.tools,
            &failed,
            &filter.actions,
            &filter.sources,
        ];
        let mut needles = vec![needle(filter.grep.as_slice(), false, true)];
        needles.extend(whole.map(|values| needle(values, true, false)));
        needles.push(needle(&filter.agents, false, false));
        needles.push(needle(&filter.turns, true, false));
        needles.push(
            filter
                .seq
                .map(|seq| compile(&format!(r#""seq":\s*{seq}\b"#), false)),
        );
        // Such times sort as text, as long as the year has four digits.
        let sortable = |time: Option<_>| {
            time.as_ref()
                .map(iso_time)
                .filter(|text| text.len() == ISO_TIME_BYTES)
        };
        Ok(Self {
            needles: needles.into_iter().flatten().collect::<Result<_>>()?,
            grep: filter
                .grep
                .as_deref()
                .map(|text| compile(&regex::escape(text), true))
                .transpose()?,
            since: sortable(filter.since),
            until: sortable(filter.until),
            filter,
        })
    }

    /// An offset in the next line, at or after `from`, that might be wanted.
    pub fn next_candidate(&self, block: &[u8], from: usize) -> usize {
        let Some(rarest) = self.needles.first() else {
            return from;
        };
        rarest
            .find(&block[from.min(block.len())..])
            .map_or(usize::MAX, |found| from + found.start())
    }

    /// Whether a candidate is worth parsing.
    pub fn may_match(&self, line: &[u8]) -> bool {
        let time = line
            .strip_prefix(LINE_START)
            .and_then(|rest| rest.get(..ISO_TIME_BYTES));
        let is_outside = time
            .filter(|time| time.ends_with(b"Z") && time[10] == b'T')
            .is_some_and(|time| {
                self.since
                    .as_ref()
                    .is_some_and(|since| time < since.as_bytes())
                    || self
                        .until
                        .as_ref()
                        .is_some_and(|until| time > until.as_bytes())
            });
        !is_outside
            && self
                .needles
                .iter()
                .skip(1)
                .all(|needle| needle.is_match(line))
    }

    pub fn matches(&self, entry: &Entry) -> bool {
        let filter = &self.filter;
        let among = |values: &[String], field: Field| {
            values.is_empty() || values.iter().any(|it| *it == field.text())
        };
        filter.since.is_none_or(|since| entry.time >= since)
            && filter.until.is_none_or(|until| entry.time <= until)
            && among(&filter.actions, entry.action)
            && among(&filter.sessions, entry.session_key)
            && among(&filter.senders, entry.sender_id)
            && among(&filter.sources, entry.source)
            && among(&filter.tools, entry.tool)
            && among(&filter.turns, entry.turn_id)
            && filter
                .seq
                .is_none_or(|seq| entry.seq.text().parse() == Ok(seq))
            && (filter.agents.is_empty()
                || filter.agents.iter().any(|agent| *agent == entry.agent()))
            && (!filter.failed || entry.is_failure())
            && self.grep.as_ref().is_none_or(|grep| {
                entry
                    .fields()
                    .values()
                    .any(|field| field_holds(*field, grep))
            })
    }
}

/// A pattern for each way in which a JSON writer may spell these values.
fn needle(values: &[String], is_whole_value: bool, any_case: bool) -> Option<Result<Regex>> {
    if values.is_empty() || values.iter().any(String::is_empty) {
        return None;
    }
    let spellings = values.iter().map(|value| {
        // Any other text may be a number or the like, which has no quotes.
        let is_string = is_whole_value && serde_json::from_str::<Value>(value).is_err();
        let quote = if is_string { "\"" } else { "" };
        let escapes = match value {
            _ if value.contains(|c: char| matches!(c, '"' | '\\') || c.is_control()) => r"|\\",
            _ if value.contains(|c: char| !c.is_ascii() || "/<>&'".contains(c)) => r"|\\[u/]",
            _ => "",
        };
        format!("{}{quote}{escapes}", regex::escape(value))
    });
    Some(compile(&spellings.collect::<Vec<_>>().join("|"), any_case))
}

fn compile(pattern: &str, any_case: bool) -> Result<Regex> {
    let built = RegexBuilder::new(pattern)
        .case_insensitive(any_case)
        .unicode(!pattern.is_ascii())
        .build();
    built.map_err(|_| {
        Diagnostic::new("the text to look for is too long").fix("look for a part of it")
    })
}

fn field_holds(field: Field, grep: &Regex) -> bool {
    match field.json() {
        Some(nested) if nested.starts_with(['{', '[']) && nested.contains('\\') => {
            grep.is_match(nested.as_bytes())
                || json::parse(nested).is_ok_and(|value| value_holds(&value, grep))
        }
        _ => grep.is_match(field.text().as_bytes()),
    }
}

fn value_holds(value: &Value, grep: &Regex) -> bool {
    match value {
        Value::String(text) => grep.is_match(text.as_bytes()),
        Value::Array(items) => items.iter().any(|item| value_holds(item, grep)),
        Value::Object(members) => members.values().any(|member| value_holds(member, grep)),
        _ => false,
    }
}
