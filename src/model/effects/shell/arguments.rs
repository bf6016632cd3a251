//! Reads a command's arguments the way option parsers do.

use serde_json::Value;

/// A command that is given as text, or as a list of arguments.
pub fn command_in(value: &Value) -> Option<String> {
    if let Some(command) = value.as_str() {
        return Some(command.into());
    }
    let words: Vec<String> = value
        .as_array()?
        .iter()
        .map(|word| word.as_str().map_or_else(|| word.to_string(), Into::into))
        .collect();
    shlex::Quoter::new()
        .allow_nul(true)
        .join(words.iter().map(String::as_str))
        .ok()
}

/// Whether `word` is in a list that spaces separate.
pub fn is_in(list: &str, word: &str) -> bool {
    list.contains(word) && list.split_ascii_whitespace().any(|listed| listed == word)
}

/// Whether the word after this one may be its value.
pub fn is_option(word: &str) -> bool {
    word.starts_with('-') && word != "--" && word != "-"
}

/// Each argument that is no option, and whether it may be the value of one.
/// In `kubectl -n prod delete`, only the program knows that `prod` is.
pub fn plain_words(arguments: &[String]) -> impl Iterator<Item = (&str, bool)> {
    let words = || arguments.iter().map(String::as_str);
    let with_earlier = words().zip(std::iter::once("").chain(words()));
    with_earlier
        .filter(|(word, _)| !word.starts_with('-'))
        .map(|(word, before)| (word, is_option(before) && !before.contains('=')))
}

/// The arguments before any `--`.
pub fn before_dashes(arguments: &[String]) -> &[String] {
    &arguments[..arguments
        .iter()
        .position(|word| word == "--")
        .unwrap_or(arguments.len())]
}

/// The arguments that are no options.
pub fn operands(arguments: &[String]) -> Vec<&str> {
    let options = before_dashes(arguments);
    let literal = arguments.iter().skip(options.len() + 1);
    options
        .iter()
        .filter(|word| !is_option(word))
        .chain(literal)
        .map(String::as_str)
        .collect()
}

/// The same, without the values of the `valued` options.
pub fn operands_beside<'w>(arguments: &'w [String], valued: &str) -> Vec<&'w str> {
    let mut operands = Vec::new();
    let mut words = arguments.iter().map(String::as_str);
    while let Some(word) = words.next() {
        if word == "--" {
            operands.extend(words);
            break;
        } else if takes_next_word(word, valued) {
            words.next();
        } else if !is_option(word) {
            operands.push(word);
        }
    }
    operands
}

/// In `-uroot`, what follows the first valued letter is its value and no more options.
fn takes_next_word(word: &str, valued: &str) -> bool {
    glued_values(word, valued).max_by_key(|value| value.len()) == Some("")
}

/// Whether a short option is given, alone or in a cluster such as `-rf`.
pub fn has_flag(arguments: &[String], letter: char) -> bool {
    let mut clusters = before_dashes(arguments)
        .iter()
        .filter_map(|word| word.strip_prefix('-'));
    clusters.any(|cluster| {
        cluster
            .chars()
            .take_while(char::is_ascii_alphanumeric)
            .any(|given| given == letter)
    })
}

/// The values of these `options`: `-c X`, `-Atc X`, `-cX`, `--command X` and `--command=X`.
pub fn values_of<'w>(arguments: &'w [String], options: &'w str) -> impl Iterator<Item = &'w str> {
    arguments
        .iter()
        .enumerate()
        .filter_map(move |(index, word)| {
            let glued = glued_values(word, options).next()?;
            if glued.is_empty() {
                arguments.get(index + 1).map(String::as_str)
            } else {
                Some(glued)
            }
        })
}

/// What follows each of the `options` that `word` has.
fn glued_values<'w>(word: &'w str, options: &'w str) -> impl Iterator<Item = &'w str> {
    let options = if word.starts_with('-') { options } else { "" };
    options
        .split_whitespace()
        .filter_map(|option| glued_value(word, option))
}

fn glued_value<'w>(word: &'w str, option: &str) -> Option<&'w str> {
    if option.len() > 2 {
        let rest = word.strip_prefix(option)?;
        return if rest.is_empty() {
            Some(rest)
        } else {
            rest.strip_prefix('=')
        };
    }
    let (cluster, rest) = word
        .strip_prefix('-')?
        .split_once(option.strip_prefix('-')?)?;
    cluster
        .bytes()
        .all(|letter| letter.is_ascii_alphanumeric())
        .then_some(rest)
}

/// What is left after a wrapper's options, its variable assignments and its own `operands`.
pub fn after_options<'w>(
    mut words: &'w [String],
    valued: &str,
    mut operands: usize,
) -> &'w [String] {
    while let Some((word, rest)) = words.split_first() {
        let is_assignment = word
            .split_once('=')
            .is_some_and(|(name, _)| !name.contains([' ', '/']));
        if takes_next_word(word, valued) {
            words = rest.get(1..).unwrap_or_default();
        } else if word.starts_with('-') || is_assignment {
            words = rest;
        } else if operands > 0 {
            operands -= 1;
            words = rest;
        } else {
            break;
        }
    }
    words
}
