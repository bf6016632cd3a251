//! The phrases in `phrases.txt`. Each is compiled when it is first used.

use std::sync::OnceLock;

use regex::Regex;

use crate::base::pattern;

// The build makes `Phrase`, with a variant for each section, and their `SOURCES`.
include!(concat!(env!("OUT_DIR"), "/phrases.rs"));

static COMPILED: [OnceLock<Regex>; SOURCES.len()] = [const { OnceLock::new() }; SOURCES.len()];

impl Phrase {
    pub fn is_in(self, text: &str) -> bool {
        self.regex().is_match(text)
    }

    pub fn regex(self) -> &'static Regex {
        COMPILED[self as usize].get_or_init(|| compile_phrase(SOURCES[self as usize]))
    }
}

/// A pattern that is written like those in `phrases.txt`.
fn compile_phrase(source: &str) -> Regex {
    // Unicode classes take a millisecond each to compile.
    let source = source
        .replace(r"\w", "[[:word:]]")
        .replace(r"\d", "[0-9]")
        .replace(r"\s", "[[:space:]]");
    pattern::compile(&format!("(?i){}", source.replace('\'', "['’]?")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_phrase_compiles_with_its_parts_filled_in() {
        for source in SOURCES {
            assert!(!compile_phrase(source).as_str().contains("{{"), "{source}");
        }
    }
}
