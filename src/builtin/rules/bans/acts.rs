//! Looks verbs up in `acts.txt`.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::language::compile_phrase;
use crate::model::effects::Act;

/// What a verb stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Verb {
    Acts(Vec<Act>),
    All,
    /// It only introduces a command or a flag, as "use" does.
    Literal,
}

fn rows() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("acts.txt")
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_once(" <= "))
}

/// The verb that the text starts with, and its length.
pub fn verb_at(text: &str) -> Option<(Verb, usize)> {
    static VERBS: LazyLock<Regex> = LazyLock::new(|| {
        let groups: Vec<_> = rows()
            .map(|(_, words)| {
                format!(
                    "({})",
                    words
                        .replace("(?", "\0")
                        .replace('(', "(?:")
                        .replace('\0', "(?")
                )
            })
            .collect();
        compile_phrase(&format!("^(?:{})", groups.join("|")))
    });
    let found = VERBS.captures(text)?;
    let (names, _) = rows().nth(found.iter().skip(1).position(|group| group.is_some())?)?;
    let verb = match names {
        "all" => Verb::All,
        "literal" => Verb::Literal,
        "git" => Verb::Acts(vec![Act::ChangeGit, Act::Merge, Act::OpenPullRequest]),
        "files" => Verb::Acts(vec![
            Act::Edit,
            Act::Create,
            Act::Replace,
            Act::Delete,
            Act::Move,
        ]),
        _ => Verb::Acts(names.split(' ').map(Act::named).collect()),
    };
    Some((verb, found.get_match().end()))
}

/// The first verb anywhere in a short stretch of Chinese, where the object may come first, and where it lies.
pub fn verb_in(text: &str) -> Option<(Verb, std::ops::Range<usize>)> {
    text.char_indices()
        .take(40)
        .filter(|(_, c)| !c.is_ascii())
        .find_map(|(at, _)| verb_at(&text[at..]).map(|(verb, length)| (verb, at..at + length)))
}
