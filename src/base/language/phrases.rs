//! The phrases in `phrases.txt`. Each is compiled when it is first used.

use std::sync::{LazyLock, OnceLock};

use foldhash::HashMap;
use regex::Regex;

use super::sections::{entries, sections};
use crate::base::pattern;

struct Phrase {
    alternatives: &'static str,
    regex: OnceLock<Regex>,
}

static PHRASES: LazyLock<HashMap<&str, Phrase>> = LazyLock::new(|| {
    let phrase = |(name, alternatives)| {
        (
            name,
            Phrase {
                alternatives,
                regex: OnceLock::new(),
            },
        )
    };
    sections(include_str!("phrases.txt")).map(phrase).collect()
});

/// Whether the text has the phrase with this name.
pub fn says(name: &str, text: &str) -> bool {
    phrase(name).is_match(text)
}

/// The pattern of the phrase with this name.
pub fn phrase(name: &str) -> &'static Regex {
    PHRASES[name]
        .regex
        .get_or_init(|| compile_phrase(&expand(name)))
}

/// A pattern that is written like those in `phrases.txt`.
pub fn compile_phrase(source: &str) -> Regex {
    // Unicode classes take a millisecond each to compile.
    let source = source
        .replace(r"\w", "[[:word:]]")
        .replace(r"\d", "[0-9]")
        .replace(r"\s", "[[:space:]]");
    pattern::compile(&format!("(?i){}", source.replace('\'', "['’]?")))
}

fn expand(name: &str) -> String {
    let source = entries(PHRASES[name].alternatives)
        .collect::<Vec<_>>()
        .join("|");
    let mut pieces = source.split("{{");
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for (inner, rest) in pieces.filter_map(|piece| piece.split_once("}}")) {
        expanded += &format!("(?:{}){rest}", expand(inner));
    }
    expanded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_phrase_compiles_and_has_something_to_match() {
        for (name, known) in PHRASES.iter() {
            assert!(entries(known.alternatives).count() > 0, "{name}");
            assert!(!phrase(name).as_str().contains("{{"), "{name}");
        }
    }
}
