//! What a sentence is about, to tell whether a later one speaks of the same thing.

use std::collections::BTreeSet;

use super::phrases::Phrase;
use super::words;
use crate::base::text::is_han;

/// Word stems, and pairs of Chinese characters.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Topics(BTreeSet<String>);

impl Topics {
    pub fn of(text: &str) -> Self {
        let mut topics = BTreeSet::new();
        for word in words::split(&Phrase::Framing.replaced(text, " ")) {
            if !word.starts_with(is_han) {
                topics.extend(words::term(word).filter(|term| term.len() > 1));
                continue;
            }
            for piece in words::between_stop_words(word, true) {
                topics.extend(
                    words::grams(piece, piece.chars().count().min(2))
                        .into_iter()
                        .map(String::from),
                );
            }
        }
        Self(topics)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many of these topics `other` has too. A lone Chinese character matches a pair that holds it.
    pub fn shared_with(&self, other: &Self) -> usize {
        let is_lone = |topic: &str| topic.starts_with(is_han) && topic.chars().count() == 1;
        let is_shared = |topic: &&String| {
            other.0.contains(*topic)
                || (is_lone(topic) && other.0.iter().any(|pair| pair.contains(topic.as_str())))
        };
        self.0.iter().filter(is_shared).count()
    }
}
