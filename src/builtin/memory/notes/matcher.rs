//! Tells which texts have the words that are to be forgotten. It covers all that a search for them finds.

use crate::base::language::words;
use crate::base::text;

/// A shorter word is part of too many others.
const MIN_PART_CHARS: usize = 4;

/// How closely a text must match. Each step is tried only if the one before finds nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Looseness {
    /// It has all the words in some form, or has them inside other words if they are long enough.
    #[default]
    Words,
    /// It has them all inside other words, however short they are.
    Parts,
    /// Its note has them all, and it has one.
    Spread,
}

#[derive(Debug, Default)]
pub struct ForgottenWords {
    pub terms: Vec<String>,
    parts: Vec<String>,
    pub looseness: Looseness,
}

impl ForgottenWords {
    pub fn new(words: &str) -> Self {
        let parts = text::fold(words)
            .split_whitespace()
            .map(Into::into)
            .collect();
        Self {
            terms: words::terms(words),
            parts,
            looseness: Looseness::Words,
        }
    }

    pub fn has_all(&self, text: &str) -> bool {
        if self.terms.is_empty() {
            return false;
        }
        let (terms, folded) = (words::terms(text), text::fold(text));
        let is_part = |part: &String| {
            (self.looseness != Looseness::Words || part.len() >= MIN_PART_CHARS)
                && folded.contains(part)
        };
        self.terms.iter().all(|term| terms.contains(term)) || self.parts.iter().all(is_part)
    }

    /// Whether a message goes, in a note that has all the words somewhere.
    pub fn takes(&self, message: &str) -> bool {
        self.has_all(message)
            || (self.looseness == Looseness::Spread
                && self
                    .parts
                    .iter()
                    .any(|part| Self::new(part).has_all(message)))
    }
}
