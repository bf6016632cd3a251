//! The phrases in `phrases.txt`. Each is compiled when it is first used.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use regex::Regex;

use crate::base::pattern;

// The build makes `Phrase`, with a variant for each section, their `SOURCES`, and `has_needed_words`.
include!(concat!(env!("OUT_DIR"), "/phrases.rs"));

/// Beyond this much text, compiling a phrase is quicker than looking for its words.
const MUCH_TEXT: usize = 20_000;
/// Up to this much text, the engine that compiles at once is quicker than the one that searches fast.
const LITTLE_TEXT: usize = 1500;

static COMPILED: [OnceLock<Regex>; SOURCES.len()] = [const { OnceLock::new() }; SOURCES.len()];
static LIGHT: [OnceLock<Option<regex_lite::Regex>>; SOURCES.len()] =
    [const { OnceLock::new() }; SOURCES.len()];
static SIFTED: [AtomicUsize; SOURCES.len()] = [const { AtomicUsize::new(0) }; SOURCES.len()];
static SEARCHED: [AtomicUsize; SOURCES.len()] = [const { AtomicUsize::new(0) }; SOURCES.len()];

/// What searches one text for one phrase.
enum Engine {
    /// The text lacks a word that every match has.
    NotNeeded,
    Light(&'static regex_lite::Regex),
    Full(&'static Regex),
}

impl Phrase {
    pub fn is_in(self, text: &str) -> bool {
        match self.engine_for(text) {
            Engine::NotNeeded => false,
            Engine::Light(light) => light.is_match(text),
            Engine::Full(full) => full.is_match(text),
        }
    }

    /// Where the first match starts.
    pub fn start_in(self, text: &str) -> Option<usize> {
        match self.engine_for(text) {
            Engine::NotNeeded => None,
            Engine::Light(light) => Some(light.find(text)?.start()),
            Engine::Full(full) => Some(full.find(text)?.start()),
        }
    }

    /// The text with `filler` in place of each match.
    pub fn replaced<'t>(self, text: &'t str, filler: &str) -> Cow<'t, str> {
        match self.engine_for(text) {
            Engine::NotNeeded => text.into(),
            Engine::Light(light) => light.replace_all(text, filler),
            Engine::Full(full) => full.replace_all(text, filler),
        }
    }

    pub fn regex(self) -> &'static Regex {
        COMPILED[self as usize]
            .get_or_init(|| pattern::compile(&spelled_out(SOURCES[self as usize])))
    }

    fn engine_for(self, text: &str) -> Engine {
        let index = self as usize;
        // The two shortcuts know the cases of ASCII letters only.
        let has_other_cases =
            || text.contains(|c: char| !c.is_ascii() && (c.is_uppercase() || c.is_lowercase()));
        if COMPILED[index].get().is_some()
            || adds_up(&SIFTED[index], text) > MUCH_TEXT
            || has_other_cases()
        {
            return Engine::Full(self.regex());
        }
        if !self.may_be_in(text) {
            return Engine::NotNeeded;
        }
        if adds_up(&SEARCHED[index], text) <= LITTLE_TEXT
            && let Some(light) = LIGHT[index].get_or_init(|| light(SOURCES[index]))
        {
            return Engine::Light(light);
        }
        Engine::Full(self.regex())
    }

    fn may_be_in(self, text: &str) -> bool {
        let lower = text.to_ascii_lowercase();
        let starts = |bytes: &[u8]| lower.as_bytes().starts_with(bytes);
        self.has_needed_words(&|word| lower.contains(word), &starts)
    }
}

/// Adds the text's length to `total`, and returns the sum.
fn adds_up(total: &AtomicUsize, text: &str) -> usize {
    total.fetch_add(text.len() + 1, Relaxed) + text.len()
}

/// Its own classes are ASCII already. A pattern that names a Unicode class is left to the other engine.
fn light(source: &str) -> Option<regex_lite::Regex> {
    regex_lite::Regex::new(&format!("(?i){}", without_captures(source))).ok()
}

/// The light engine's memory is its states times its groups, which would be tens of megabytes.
fn without_captures(source: &str) -> String {
    let mut plain = String::new();
    let (mut is_escaped, mut in_class) = (false, false);
    for (at, c) in source.char_indices() {
        plain.push(c);
        match c {
            _ if is_escaped => {}
            '[' | ']' => in_class = c == '[',
            '(' if !in_class && !source[at..].starts_with("(?") => plain.push_str("?:"),
            _ => {}
        }
        is_escaped = !is_escaped && c == '\\';
    }
    plain
}

/// A pattern that is written like those in `phrases.txt`.
fn spelled_out(source: &str) -> String {
    // Unicode classes take a millisecond each to compile.
    let source = source
        .replace(r"\w", "[[:word:]]")
        .replace(r"\d", "[0-9]")
        .replace(r"\s", "[[:space:]]");
    format!("(?i){source}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_phrase_has_its_parts_filled_in_and_no_shortcut_changes_what_it_finds() {
        let lines = include_str!("texts.txt")
            .lines()
            .chain(include_str!("phrases.txt").split(['|', '\n']));
        let samples: Vec<_> = lines.filter(|line| line.len() < 60).step_by(9).collect();
        for phrase in ALL {
            let source = SOURCES[phrase as usize];
            assert!(!source.contains("{{"), "{source}");
            let light = light(source);
            for sample in &samples {
                let is_found = phrase.regex().is_match(sample);
                let by_light = light.as_ref().map_or(is_found, |it| it.is_match(sample));
                assert_eq!(by_light, is_found, "{phrase:?}: {sample}");
                assert!(
                    phrase.may_be_in(sample) || !is_found,
                    "{phrase:?}: {sample}"
                );
            }
        }
    }
}
