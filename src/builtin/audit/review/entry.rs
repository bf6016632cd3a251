//! A record as it is read, whoever wrote it.

use std::borrow::Cow;

use chrono::{DateTime, Datelike, Utc};
use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::scan::Line;
use super::snapshot::Place;
use crate::base::{json, text};
use crate::builtin::audit::chain::MAX_LINE_BYTES;
use crate::builtin::audit::record::is_plain;
use crate::model::config::Zone;
use crate::model::event::{SessionKey, time_of};

/// How every line starts, ours and OpenClaw's.
pub const LINE_START: &[u8] = br#"{"timestamp":""#;
/// The outcomes that are failures.
pub const FAILED: [&str; 3] = ["error", "failed", "timeout"];
const SEAL_FIELDS: [&str; 4] = ["v", "seq", "prev", "hash"];

/// A field of any type, decoded only if it is looked at.
#[derive(Clone, Copy, Default)]
pub struct Field<'a>(Option<&'a str>);

impl<'de: 'a, 'a> Deserialize<'de> for Field<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Option::deserialize(deserializer)?.map(RawValue::get)))
    }
}

impl<'a> Field<'a> {
    /// A string's text, another value's JSON, or nothing.
    pub fn text(self) -> Cow<'a, str> {
        let json = self.0.unwrap_or_default();
        match json
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'))
        {
            Some(plain) if !plain.contains('\\') => plain.into(),
            Some(escaped) => json::parse(json).map_or(escaped.into(), Cow::Owned),
            None => json.into(),
        }
    }

    /// The value as JSON, if the record has the field.
    pub fn json(self) -> Option<&'a str> {
        self.0
    }

    pub(super) fn strings(self) -> Vec<String> {
        self.0
            .and_then(|list| serde_json::from_str(list).ok())
            .unwrap_or_default()
    }
}

/// One record. `docs/audit.md` describes the fields.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Entry<'a> {
    #[serde(skip)]
    line: &'a str,
    #[serde(skip)]
    pub(super) place: Place,
    /// When it happened.
    #[serde(skip)]
    pub time: DateTime<Utc>,
    timestamp: Field<'a>,
    /// What happened.
    pub action: Field<'a>,
    /// In which session.
    pub session_key: Field<'a>,
    /// Whose request led to it.
    pub sender_id: Field<'a>,
    /// The channel.
    pub source: Field<'a>,
    agent_id: Field<'a>,
    /// The tool, if it is about a call.
    pub tool: Field<'a>,
    /// How a call or hook ended.
    pub outcome: Field<'a>,
    /// Its number in the chain.
    pub seq: Field<'a>,
    pub(super) turn_id: Field<'a>,
    pub(super) parent_session_key: Field<'a>,
    pub(super) call_id: Field<'a>,
    pub(super) args: Field<'a>,
    pub(super) risks: Field<'a>,
    pub(super) wrote: Field<'a>,
    pub(super) deleted: Field<'a>,
    pub(super) moved: Field<'a>,
    pub(super) job: Field<'a>,
    pub(super) guest: Field<'a>,
    pub(super) effects: Field<'a>,
    hash: Field<'a>,
}

/// A record's line, kept. It serializes as the record.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct StoredEntry(String);

impl StoredEntry {
    /// The record.
    pub fn entry(&self) -> Entry<'_> {
        Entry::parse(self.0.as_bytes()).unwrap_or_default()
    }
}

impl Serialize for StoredEntry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serde_json::from_str::<&RawValue>(&self.0)
            .map_err(serde::ser::Error::custom)?
            .serialize(serializer)
    }
}

/// Why a line is not a record.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Flaw {
    Torn,
    NotRecord,
    NotUtf8,
    TooLong,
}

impl Flaw {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Torn => "a torn line, as a crash leaves one",
            Self::NotRecord => "not a JSON record with a timestamp and an action",
            Self::NotUtf8 => "not UTF-8 text",
            Self::TooLong => "over the limit of 1 MiB for a line",
        }
    }
}

impl<'a> Entry<'a> {
    /// Shows `visit` what a line holds. That is two things where OpenClaw's logger wrote onto a torn line.
    pub(super) fn read(line: Line<'a>, mut visit: impl FnMut(&'a [u8], Result<Self, Flaw>)) {
        let parse = |bytes| {
            Self::parse(bytes).map(|entry| Self {
                place: line.place,
                ..entry
            })
        };
        let whole = parse(line.bytes);
        if whole.is_err()
            && let Some(start @ 1..) = memchr::memmem::rfind(line.bytes, LINE_START)
            && let (before, after) = line.bytes.split_at(start)
            && let Ok(second) = parse(after)
        {
            visit(before, parse(before));
            return visit(after, Ok(second));
        }
        visit(line.bytes, whole);
    }

    pub(super) fn parse(bytes: &'a [u8]) -> Result<Self, Flaw> {
        if bytes.len() > MAX_LINE_BYTES {
            return Err(Flaw::TooLong);
        }
        let flaw = |other| if is_torn(bytes) { Flaw::Torn } else { other };
        let line = str::from_utf8(bytes).map_err(|_| flaw(Flaw::NotUtf8))?;
        let entry: Self = serde_json::from_str(line).map_err(|_| flaw(Flaw::NotRecord))?;
        let time = DateTime::parse_from_rfc3339(&entry.timestamp.text())
            .ok()
            .map(|time| time.to_utc());
        let time = time.or_else(|| time_of(&json::parse(entry.timestamp.json()?).ok()?));
        let is_record = line.starts_with('{') && entry.action.0.is_some();
        Ok(Self {
            line,
            time: time
                .filter(|time| is_record && (0..=9999).contains(&time.year()))
                .ok_or(Flaw::NotRecord)?,
            ..entry
        })
    }

    /// The record's line, in a form that cannot drive a terminal.
    pub fn json(&self) -> Cow<'a, str> {
        if is_plain(self.line.as_bytes()) {
            return self.line.into();
        }
        // In valid JSON these two can only stand between values, where an escape may not.
        text::one_line(&self.line.replace(['\t', '\r'], " "))
            .into_owned()
            .into()
    }

    /// Every field but those of the seal, in order.
    pub fn fields(&self) -> IndexMap<String, Field<'a>> {
        let mut fields: IndexMap<String, Field> =
            serde_json::from_str(self.line).unwrap_or_default();
        fields.retain(|name, field| field.0.is_some() && !SEAL_FIELDS.contains(&name.as_str()));
        fields
    }

    /// The text of a field that is seldom needed.
    pub(super) fn field(&self, name: &str) -> String {
        self.fields()
            .get(name)
            .copied()
            .unwrap_or_default()
            .text()
            .into()
    }

    /// The agent whose record it is.
    pub fn agent(&self) -> Cow<'a, str> {
        match self.agent_id.0 {
            Some(_) => self.agent_id.text(),
            None => SessionKey(&self.session_key.text())
                .agent()
                .unwrap_or_default()
                .to_owned()
                .into(),
        }
    }

    /// Whether a tool or a hook failed.
    pub fn is_failure(&self) -> bool {
        FAILED.contains(&&*self.outcome.text())
    }

    /// A copy that outlives the search.
    pub fn stored(&self) -> StoredEntry {
        StoredEntry(self.json().into())
    }

    /// As `2027-01-31 14:00:00`.
    pub fn local_time(&self) -> String {
        Zone::shown()
            .local(self.time)
            .format("%Y-%m-%d %H:%M:%S")
            .to_string()
    }

    pub(super) fn claims_seal(&self) -> bool {
        self.seq.0.is_some() || self.hash.0.is_some()
    }
}

/// Whether this is the start of a record and no more. After a power cut, zeros may stand for the rest.
fn is_torn(bytes: &[u8]) -> bool {
    let written = &bytes[..bytes
        .iter()
        .rposition(|byte| *byte != 0)
        .map_or(0, |last| last + 1)];
    written.first().is_none_or(|first| *first == b'{')
        && serde_json::from_slice::<serde::de::IgnoredAny>(written)
            .is_err_and(|error| error.is_eof())
}
