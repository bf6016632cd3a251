//! Command patterns, such as `git push --force|-f`. `docs/guard.md` describes them.

use glob::{MatchOptions, Pattern};
use memchr::memmem::Finder;

use super::shell::arguments::{before_dashes, has_flag, plain_words, values_of};
use super::shell::{Run, program_name};
use crate::base::files::has_wildcard;

/// Stands for any number of arguments.
const ANY_NUMBER: &str = "...";
/// Longer words are text, not subcommands or names.
const MAX_WORD_BYTES: usize = 512;

/// Finds a program's lines in a table whose lines start with names, as in `rm|unlink -r`. An index
/// would cost a short-lived process more than all its searches.
pub struct NameFinder<'n>(Finder<'n>);

impl<'n> NameFinder<'n> {
    pub fn new(name: &'n str) -> Self {
        Self(Finder::new(name))
    }

    /// What follows the names on each line that has this one.
    pub fn lines_in<'t>(&self, table: &'t str) -> impl Iterator<Item = &'t str> {
        let (bytes, name) = (table.as_bytes(), self.0.needle());
        let ends_name = |byte: &u8| matches!(byte, b'|' | b' ' | b'\n');
        let is_plain = !name.is_empty() && !name.iter().any(ends_name);
        self.0.find_iter(bytes).filter_map(move |start| {
            let (before, after) = (&bytes[..start], &bytes[start + name.len()..]);
            let is_whole = is_plain
                && before.last().is_none_or(ends_name)
                && after.first().is_none_or(ends_name);
            if !is_whole || before.iter().rfind(|byte| matches!(byte, b' ' | b'\n')) == Some(&b' ')
            {
                return None;
            }
            let line = &table
                [start..start + name.len() + memchr::memchr(b'\n', after).unwrap_or(after.len())];
            Some(line.split_once([' ']).unwrap_or_default().1)
        })
    }
}

impl Run {
    /// Whether it starts like a command pattern, such as `git push --force|-f`. `docs/guard.md` describes them.
    pub fn matches(&self, pattern: &str) -> bool {
        self.pattern_for_arguments(pattern).is_some_and(|wanted| {
            if self.implied.is_empty() && self.carried.is_empty() {
                return starts(wanted, &self.arguments);
            }
            starts(
                wanted,
                &[&self.implied[..], &self.arguments, &self.carried].concat(),
            )
        })
    }

    /// Like [`matches`](Self::matches), but the pattern must account for every argument that is no option.
    pub(crate) fn is_covered_by(&self, pattern: &str) -> bool {
        self.pattern_for_arguments(pattern)
            .is_some_and(|wanted| covers(wanted, &self.arguments))
    }

    /// The rest of the pattern, if its first word names this program.
    fn pattern_for_arguments<'p>(&self, pattern: &'p str) -> Option<&'p str> {
        let pattern = pattern.trim();
        // A pattern meets the program that `sudo` starts.
        let pattern = pattern
            .strip_prefix("sudo ")
            .filter(|rest| !rest.starts_with(['-', '.', '*']))
            .unwrap_or(pattern);
        let (names, rest) = pattern
            .split_once(char::is_whitespace)
            .unwrap_or((pattern, ""));
        let is_named = |name: &str| {
            let name = name.rsplit('/').next().unwrap_or_default();
            is_like(name, &self.program)
                || is_like(name, self.stem())
                || (name.starts_with('g') && program_name(name) == self.program)
        };
        names.split('|').any(is_named).then_some(rest)
    }
}

/// Whether the arguments have each of the pattern's options, and start with its other words.
pub fn starts(pattern: &str, arguments: &[String]) -> bool {
    has_first_word(pattern, arguments)
        && ends_of_matches(pattern, arguments, true).is_some_and(|ends| ends.contains(&true))
}

fn covers(pattern: &str, arguments: &[String]) -> bool {
    ends_of_matches(pattern, arguments, false).is_some_and(|ends| ends.last() == Some(&true))
}

/// Most of a program's patterns are for other subcommands, which this shows quickly.
fn has_first_word(pattern: &str, arguments: &[String]) -> bool {
    let first = pattern
        .split_ascii_whitespace()
        .find(|word| !word.starts_with('-') && *word != ANY_NUMBER && *word != "*");
    let Some(choices) = first else { return true };
    choices
        .split('|')
        .any(|choice| arguments.iter().any(|word| is_like(choice, word)))
}

/// For each number of plain arguments, whether the pattern matches just so many.
fn ends_of_matches(pattern: &str, arguments: &[String], skips_values: bool) -> Option<Vec<bool>> {
    let (options, words): (Vec<_>, Vec<_>) = pattern
        .split_whitespace()
        .partition(|word| word.starts_with('-'));
    if !options.iter().all(|choices| {
        choices
            .split('|')
            .any(|option| has_option(arguments, option))
    }) {
        return None;
    }
    let plain: Vec<_> = plain_words(arguments).collect();
    let mut ends = vec![false; plain.len() + 1];
    ends[0] = true;
    for choices in words {
        let mut next = vec![false; ends.len()];
        for (index, (word, may_be_value)) in plain.iter().enumerate() {
            if ends[index] {
                ends[index + 1] |= (skips_values && *may_be_value) || choices == ANY_NUMBER;
                next[index + 1] = choices.split('|').any(|choice| is_like(choice, word));
            }
        }
        if choices != ANY_NUMBER {
            ends = next;
        }
    }
    Some(ends)
}

fn has_option(arguments: &[String], option: &str) -> bool {
    if let Some((name, wanted)) = option.split_once('=') {
        return values_of(arguments, name).any(|value| is_like(wanted, value));
    }
    if option == "--" {
        return before_dashes(arguments).len() < arguments.len();
    }
    let letters = option.strip_prefix('-').unwrap_or(option);
    if (1..=3).contains(&letters.len())
        && letters.bytes().all(|letter| letter.is_ascii_alphabetic())
    {
        return letters.chars().all(|letter| has_flag(arguments, letter));
    }
    before_dashes(arguments).iter().any(|word| {
        let (name, value) = word.split_once('=').unwrap_or((word, ""));
        name.starts_with('-') && is_like(option, name) && !matches!(value, "false" | "none")
    })
}

/// Compares one word with one that may have wildcards, in any letter case.
pub fn is_like(wanted: &str, word: &str) -> bool {
    if !has_wildcard(wanted) {
        return wanted.eq_ignore_ascii_case(word);
    }
    if word.len() > MAX_WORD_BYTES {
        return false;
    }
    if !wanted.split('*').any(has_wildcard) {
        return is_like_stars(wanted, word.as_bytes());
    }
    let options = MatchOptions {
        case_sensitive: false,
        ..MatchOptions::new()
    };
    Pattern::new(wanted).is_ok_and(|pattern| pattern.matches_with(word, options))
}

/// Most patterns have no wildcard but `*`, and need not be compiled.
fn is_like_stars(wanted: &str, mut rest: &[u8]) -> bool {
    let mut pieces = wanted.split('*').map(str::as_bytes).enumerate().peekable();
    while let Some((index, piece)) = pieces.next() {
        let Some(spare) = rest.len().checked_sub(piece.len()) else {
            return false;
        };
        let earliest = if pieces.peek().is_none() { spare } else { 0 };
        let latest = if index == 0 { 0 } else { spare };
        let is_at = |start: &usize| rest[*start..][..piece.len()].eq_ignore_ascii_case(piece);
        let Some(start) = (earliest..=latest).find(is_at) else {
            return false;
        };
        rest = &rest[start + piece.len()..];
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stars_match_as_a_compiled_pattern_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text_of = |letters: &str| -> String {
            let length = random.usize(..7);
            (0..length)
                .filter_map(|_| random.choice(letters.chars().collect::<Vec<_>>()))
                .collect()
        };
        for _ in 0..20_000 {
            let (wanted, word) = (text_of("aB文**"), text_of("aAb文"));
            // To the compiled kind, two stars mean folders.
            if !wanted.contains("**") {
                let compiled = Pattern::new(&wanted.to_lowercase()).unwrap();
                let expected = compiled.matches(&word.to_lowercase());
                assert_eq!(is_like(&wanted, &word), expected, "{wanted} {word}");
            }
        }
    }
}
