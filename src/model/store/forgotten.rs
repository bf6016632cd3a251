//! Remembers that something was forgotten, without holding it.
//!
//! The host still has the transcript, so the next save would otherwise bring it back.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::format::{Scope, Stored};
use super::records::Store;
use crate::base::diagnostic::Result;
use crate::base::language::words;
use crate::base::{redact, text};

/// A message is known by its start, which shortening leaves alone.
const START_CHARS: usize = 300;
/// A shorter message, such as "ok", tells nothing and will be said again.
const MIN_MESSAGE_BYTES: usize = 12;

/// What was forgotten for one agent, and for all.
#[derive(Default)]
pub struct Forgotten([SaltedDigests; 2]);

/// Salted digests of what `memory forget` removed, and when.
#[derive(Default, Serialize, Deserialize)]
struct SaltedDigests {
    salt: String,
    words: Vec<Words>,
    messages: BTreeMap<String, DateTime<Utc>>,
}

#[derive(Serialize, Deserialize)]
struct Words {
    terms: Vec<String>,
    time: DateTime<Utc>,
}

impl Stored for SaltedDigests {
    const NAME: &str = "notes/forgotten";
    const VERSION: u32 = 1;
}

impl Forgotten {
    pub fn load(store: &Store, agent: &str) -> Result<Self> {
        Ok(Self([
            store.get(Scope::Agent(agent))?,
            store.get(Scope::Installation)?,
        ]))
    }

    /// Whether this text is one that was forgotten. What is said anew afterwards is not.
    pub fn covers(&self, text: &str, said_at: Option<DateTime<Utc>>) -> bool {
        self.0.iter().any(|digests| digests.covers(text, said_at))
    }

    /// An agent that has forgotten nothing itself takes over what another has.
    pub fn inherit(store: &Store, from: &str, to: &str) -> Result<()> {
        if store.has::<SaltedDigests>(Scope::Agent(to)) {
            return Ok(());
        }
        store.copy::<SaltedDigests>(Scope::Agent(from), Scope::Agent(to))
    }

    /// Records these terms, which count together, and these messages.
    pub fn add<'t>(
        store: &Store,
        scope: Scope,
        terms: &[String],
        messages: impl Iterator<Item = &'t String>,
    ) -> Result<()> {
        let time = Utc::now();
        store.update(scope, |known: &mut SaltedDigests| {
            if known.salt.is_empty() {
                known.salt = format!("{:016x}", RandomState::new().hash_one(time));
            }
            if !terms.is_empty() {
                let terms = terms.iter().map(|term| known.digest(term)).collect();
                known.words.push(Words { terms, time });
            }
            for message in messages.filter(|message| message.len() >= MIN_MESSAGE_BYTES) {
                known
                    .messages
                    .insert(known.digest_of_message(message), time);
            }
        })
    }
}

impl SaltedDigests {
    fn covers(&self, text: &str, said_at: Option<DateTime<Utc>>) -> bool {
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

    fn digest_of_message(&self, text: &str) -> String {
        self.digest(&text.trim().chars().take(START_CHARS).collect::<String>())
    }

    fn digest(&self, text: &str) -> String {
        text::digest(format!("{}{text}", self.salt))[..16].into()
    }
}
