//! Remembers that something was forgotten, without holding it.
//!
//! The host still has the transcript, so the next save would otherwise bring it back.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::language::words;
use crate::config::Places;
use crate::diagnostic::Result;
use crate::files::stored::{self, Stored};
use crate::redact;

/// A message is known by its start, which shortening leaves alone.
const START_CHARS: usize = 300;
/// A shorter message, such as "ok", tells nothing and will be said again.
const MIN_MESSAGE_BYTES: usize = 12;

/// Salted digests of what `memory forget` removed, and when.
#[derive(Default, Serialize, Deserialize)]
pub struct Forgotten {
    salt: String,
    words: Vec<Words>,
    messages: BTreeMap<String, DateTime<Utc>>,
}

#[derive(Serialize, Deserialize)]
struct Words {
    terms: Vec<String>,
    time: DateTime<Utc>,
}

impl Stored for Forgotten {
    const VERSION: u32 = 1;
}

impl Forgotten {
    pub fn load(places: &Places) -> Result<Self> {
        Ok(Self::load_or_set_aside(&file(places))?.unwrap_or_default())
    }

    /// Whether this text is one that was forgotten. What is said anew afterwards is not.
    pub fn covers(&self, text: &str, said_at: Option<DateTime<Utc>>) -> bool {
        let came_later =
            |forgotten_at: &DateTime<Utc>| said_at.is_none_or(|said_at| said_at <= *forgotten_at);
        if !self.messages.is_empty()
            && self
                .messages
                .get(&self.digest_of_message(&redact::mask(text)))
                .is_some_and(came_later)
        {
            return true;
        }
        let applicable: Vec<_> = self
            .words
            .iter()
            .filter(|words| came_later(&words.time))
            .collect();
        if applicable.is_empty() {
            return false;
        }
        let terms: HashSet<_> = words::terms(text).into_iter().collect();
        let digests: HashSet<_> = terms.iter().map(|term| self.digest(term)).collect();
        applicable
            .iter()
            .any(|words| words.terms.iter().all(|term| digests.contains(term)))
    }

    /// Records these terms, which count together, and these messages.
    pub(super) fn add<'t>(
        places: &Places,
        terms: &[String],
        messages: impl Iterator<Item = &'t String>,
    ) -> Result<()> {
        let mut forgotten = Self::load(places)?;
        let time = Utc::now();
        if forgotten.salt.is_empty() {
            forgotten.salt = format!("{:016x}", RandomState::new().hash_one(time));
        }
        if !terms.is_empty() {
            let terms = terms.iter().map(|term| forgotten.digest(term)).collect();
            forgotten.words.push(Words { terms, time });
        }
        for message in messages.filter(|message| message.len() >= MIN_MESSAGE_BYTES) {
            forgotten
                .messages
                .insert(forgotten.digest_of_message(message), time);
        }
        forgotten.save(&file(places))
    }

    fn digest_of_message(&self, text: &str) -> String {
        self.digest(&text.trim().chars().take(START_CHARS).collect::<String>())
    }

    fn digest(&self, text: &str) -> String {
        stored::digest(format!("{}{text}", self.salt))[..16].into()
    }
}

fn file(places: &Places) -> PathBuf {
    places.own("notes").join("forgotten.json")
}
