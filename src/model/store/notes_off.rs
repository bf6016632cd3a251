//! When a session's owner had `/notes off`.

use std::path::Path;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::format::{self, Stored};
use crate::base::diagnostic::Result;
use crate::base::text::digest;

/// It never expires: the host keeps the transcript, and what was private in it stays so.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NotesOff {
    /// Oldest first. Only the last can be without an end.
    periods: Vec<(DateTime<Utc>, Option<DateTime<Utc>>)>,
    /// Digests of what was said meanwhile, for a host that gives its messages no time.
    said: Vec<String>,
}

impl Stored for NotesOff {
    const NAME: &str = "notes/off";
    const VERSION: u32 = 1;
}

impl NotesOff {
    /// A file that cannot be read counts as off, since it was written to keep something private.
    pub(super) fn read(path: &Path) -> Self {
        let read = || -> Result<Option<Self>> {
            format::read_json::<Self>(path)?
                .map(|json| format::parse(&json, path))
                .transpose()
        };
        match read() {
            Ok(Some(known)) => known,
            // The first format was an empty file with no extension.
            Ok(None) if !path.with_extension("").exists() => Self::default(),
            _ => Self {
                periods: vec![(DateTime::UNIX_EPOCH, None)],
                said: Vec::new(),
            },
        }
    }

    pub fn is_off(&self) -> bool {
        self.periods.last().is_some_and(|(_, end)| end.is_none())
    }

    /// When notes were switched off, if they are off.
    pub fn off_since(&self) -> Option<DateTime<Utc>> {
        let (start, end) = self.periods.last()?;
        end.is_none().then_some(*start)
    }

    pub fn switch_off(&mut self, now: DateTime<Utc>) {
        if !self.is_off() {
            self.periods.push((now, None));
        }
    }

    pub fn switch_on(&mut self, now: DateTime<Utc>) {
        if let Some((_, end)) = self.periods.last_mut() {
            end.get_or_insert(now);
        }
    }

    pub fn hear(&mut self, words: &str) {
        let digest = self.digest(words);
        if !self.said.contains(&digest) {
            self.said.push(digest);
        }
    }

    /// Whether these words were said while notes were off.
    pub fn covers(&self, words: &str, time: Option<DateTime<Utc>>) -> bool {
        match time {
            Some(time) => self
                .periods
                .iter()
                .any(|(start, end)| *start <= time && end.is_none_or(|end| time < end)),
            None => {
                self.is_off() || (!self.said.is_empty() && self.said.contains(&self.digest(words)))
            }
        }
    }

    fn digest(&self, words: &str) -> String {
        digest(format!(
            "{:?}{}",
            self.periods.first().map(|(start, _)| start),
            words.trim()
        ))
    }
}
