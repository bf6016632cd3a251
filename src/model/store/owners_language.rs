//! The language in which an agent's owner last wrote, for events that have no words of theirs.

use serde::{Deserialize, Serialize};

use super::format::{Scope, Stored};
use super::records::Store;
use crate::base::diagnostic::Result;
use crate::base::language::Language;

/// Fewer words in English may be a command, or an "ok" from someone who writes Chinese.
const TELLING_WORDS: usize = 6;

#[derive(Default, Serialize, Deserialize)]
pub struct OwnersLanguage {
    language: Language,
}

impl Stored for OwnersLanguage {
    const NAME: &str = "language";
    const VERSION: u32 = 1;
    const IS_DISPOSABLE: bool = true;
}

impl OwnersLanguage {
    /// The language of these words if they show one, and else the stored one.
    pub fn of(store: &Store, agent: &str, words: &str) -> Language {
        match Language::of(words) {
            Language::En if words.split_whitespace().nth(TELLING_WORDS - 1).is_none() => {
                store
                    .get::<Self>(Scope::Agent(agent))
                    .unwrap_or_default()
                    .language
            }
            language => language,
        }
    }

    pub fn hear(store: &Store, agent: &str, words: &str) -> Result<()> {
        let language = Self::of(store, agent, words);
        if store.is_incognito() || language == Self::of(store, agent, "") {
            return Ok(());
        }
        store.update(Scope::Agent(agent), |known: &mut Self| {
            known.language = language
        })
    }
}
