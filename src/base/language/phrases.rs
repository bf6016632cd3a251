//! The phrases in `phrases.txt`. Each is compiled when it is first used.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use regex::Regex;

use crate::base::pattern;

// The build makes `Phrase`, with a variant for each section, and their `SOURCES`.
include!(concat!(env!("OUT_DIR"), "/phrases.rs"));

/// Up to this much text, the engine that compiles at once is quicker than the one that searches fast.
const LITTLE_TEXT: usize = 1500;

static COMPILED: [OnceLock<Regex>; SOURCES.len()] = [const { OnceLock::new() }; SOURCES.len()];
static LIGHT: [OnceLock<Option<regex_lite::Regex>>; SOURCES.len()] =
    [const { OnceLock::new() }; SOURCES.len()];
static SEARCHED: [AtomicUsize; SOURCES.len()] = [const { AtomicUsize::new(0) }; SOURCES.len()];

impl Phrase {
    pub fn is_in(self, text: &str) -> bool {
        match self.light_for(text) {
            Some(light) => light.is_match(text),
            None => self.regex().is_match(text),
        }
    }

    /// The text with `filler` in place of each match.
    pub fn replaced<'t>(self, text: &'t str, filler: &str) -> Cow<'t, str> {
        match self.light_for(text) {
            Some(light) => light.replace_all(text, filler),
            None => self.regex().replace_all(text, filler),
        }
    }

    pub fn regex(self) -> &'static Regex {
        COMPILED[self as usize]
            .get_or_init(|| pattern::compile(&spelled_out(SOURCES[self as usize])))
    }

    /// The light engine knows the two cases of ASCII letters only.
    fn light_for(self, text: &str) -> Option<&'static regex_lite::Regex> {
        let index = self as usize;
        if COMPILED[index].get().is_some()
            || SEARCHED[index].fetch_add(text.len() + 1, Relaxed) + text.len() > LITTLE_TEXT
            || text.contains(|c: char| !c.is_ascii() && (c.is_uppercase() || c.is_lowercase()))
        {
            return None;
        }
        LIGHT[index].get_or_init(|| light(SOURCES[index])).as_ref()
    }
}

/// Its own classes are ASCII already. A pattern that names a Unicode class is left to the other engine.
fn light(source: &str) -> Option<regex_lite::Regex> {
    let source = without_captures(source).replace('\'', "['’]?");
    regex_lite::Regex::new(&format!("(?i){source}")).ok()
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
    format!("(?i){}", source.replace('\'', "['’]?"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_phrase_has_its_parts_filled_in_and_means_the_same_to_both_engines() {
        let lines = include_str!("texts.txt")
            .lines()
            .chain(include_str!("phrases.txt").split(['|', '\n']));
        let samples: Vec<_> = lines.filter(|line| line.len() < 60).step_by(9).collect();
        for source in SOURCES {
            assert!(!source.contains("{{"), "{source}");
            let (full, light) = (pattern::compile(&spelled_out(source)), light(source));
            for (light, sample) in light
                .iter()
                .flat_map(|light| samples.iter().map(move |it| (light, it)))
            {
                assert_eq!(
                    full.is_match(sample),
                    light.is_match(sample),
                    "{source}: {sample}"
                );
            }
        }
    }
}
