//! Works out which words a text must have for a phrase to match, so that most phrases are never compiled.

use std::collections::BTreeSet;

use regex_syntax::hir::literal::Extractor;
use regex_syntax::hir::{Class, Hir, HirKind, Look};

/// A class with more characters than this says too little to be worth a search.
const SMALL_CLASS: usize = 12;
/// So many bytes tell most first words apart.
const START_BYTES: usize = 4;

/// A Rust condition on `has(word)` and `starts(bytes)`, which is true of every text that `pattern` matches. Words are in lower case.
pub fn condition(pattern: &str) -> String {
    let parsed = regex_syntax::parse(pattern).unwrap_or_else(|error| panic!("{error}"));
    needed(&parsed).unwrap_or_else(|| "true".to_owned())
}

/// `None` if it can match without any particular word.
fn needed(part: &Hir) -> Option<String> {
    match part.kind() {
        HirKind::Literal(literal) => word(std::str::from_utf8(&literal.0).ok()?),
        HirKind::Class(Class::Unicode(class)) => {
            let characters = class.iter().flat_map(|range| range.start()..=range.end());
            let characters: Vec<_> = characters.take(SMALL_CLASS + 1).collect();
            if characters.len() > SMALL_CLASS {
                return None;
            }
            any(characters.iter().map(|it| word(&it.to_string())))
        }
        HirKind::Repetition(repeated) if repeated.min > 0 => needed(&repeated.sub),
        HirKind::Capture(group) => needed(&group.sub),
        HirKind::Alternation(choices) => any(choices.iter().map(needed)),
        HirKind::Concat(parts) => {
            let words = parts.iter().filter_map(needed);
            joined(
                needed_start(part).into_iter().chain(words).collect(),
                " && ",
            )
        }
        _ => None,
    }
}

/// For a part that matches only at the start. Its words say little: "ok" is in "look".
fn needed_start(part: &Hir) -> Option<String> {
    if !part.properties().look_set_prefix().contains(Look::Start) {
        return None;
    }
    let mut extractor = Extractor::new();
    extractor.limit_literal_len(START_BYTES).limit_total(20_000);
    let found = extractor.extract(part);
    let starts: BTreeSet<_> = (found.literals()?.iter())
        .map(|start| start.as_bytes().to_ascii_lowercase())
        .collect();
    any(starts
        .iter()
        .map(|start| (!start.is_empty()).then(|| format!("starts(b\"{}\")", start.escape_ascii()))))
}

/// Nearly every text has any one ASCII letter or space.
fn word(text: &str) -> Option<String> {
    let is_common = text.len() < 2 && text.chars().all(|c| c.is_ascii_alphabetic() || c == ' ');
    (!is_common).then(|| format!("has({:?})", text.to_lowercase()))
}

fn any(choices: impl Iterator<Item = Option<String>>) -> Option<String> {
    joined(choices.collect::<Option<_>>()?, " || ")
}

fn joined(conditions: Vec<String>, operator: &str) -> Option<String> {
    match conditions.as_slice() {
        [] => None,
        [only] => Some(only.clone()),
        _ => Some(format!("({})", conditions.join(operator))),
    }
}
