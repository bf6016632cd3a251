//! Works out which words a text must have for a phrase to match, so that most phrases are never compiled.

use regex_syntax::hir::{Class, Hir, HirKind};

/// A class with more characters than this says too little to be worth a search.
const SMALL_CLASS: usize = 12;

/// A Rust condition on `has(word)`, which is true of every text that `pattern` matches. Words are in lower case.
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
        HirKind::Concat(parts) => joined(parts.iter().filter_map(needed).collect(), " && "),
        _ => None,
    }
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
