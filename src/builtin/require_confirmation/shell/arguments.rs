//! Reads a command's arguments the way option parsers do.

use super::syntax::Word;

/// Whether the word after this one may be its value.
pub fn is_option(word: &str) -> bool {
    word.starts_with('-') && word != "--"
}

/// The values of these `options`: `-c X`, `-Atc X`, `-cX`, `--command X` and `--command=X`.
pub fn values_of<'w>(arguments: &'w [Word], options: &'w str) -> impl Iterator<Item = &'w str> {
    arguments.iter().enumerate().filter_map(move |(index, word)| {
        let glued = options.split_whitespace().find_map(|option| glued_value(&word.text, option))?;
        if glued.is_empty() { arguments.get(index + 1).map(|next| &*next.text) } else { Some(glued) }
    })
}

/// What follows `option` within `word`, if the word has that option.
fn glued_value<'w>(word: &'w str, option: &str) -> Option<&'w str> {
    if option.len() > 2 {
        let rest = word.strip_prefix(option)?;
        return if rest.is_empty() { Some(rest) } else { rest.strip_prefix('=') };
    }
    let (cluster, rest) = word.strip_prefix('-')?.split_once(option.strip_prefix('-')?)?;
    cluster.bytes().all(|letter| letter.is_ascii_alphanumeric()).then_some(rest)
}

/// Short options match in any order and company, so `rm -rf` finds `rm -fvr`.
pub fn same_argument(wanted: &str, given: &str) -> bool {
    let letters = |word: &str| word.strip_prefix('-').filter(|letters| !letters.starts_with('-')).map(String::from);
    wanted == given
        || letters(wanted).zip(letters(given)).is_some_and(|(wanted, given)| wanted.chars().all(|c| given.contains(c)))
}

/// What is left after a wrapper's options, its variable assignments and its own `operands`.
pub fn after_options<'w>(mut words: &'w [Word], valued: &str, mut operands: usize) -> &'w [Word] {
    while let Some((word, rest)) = words.split_first() {
        let text = word.text.as_str();
        // In `-uroot`, what follows the first such letter is its value and no more options.
        let value =
            valued.split_whitespace().filter_map(|option| glued_value(text, option)).max_by_key(|value| value.len());
        words = match text {
            _ if value == Some("") => rest.get(1..).unwrap_or_default(),
            _ if text.starts_with('-') || text.split_once('=').is_some_and(|(name, _)| !name.contains([' ', '/'])) => {
                rest
            }
            _ if operands > 0 => {
                operands -= 1;
                rest
            }
            _ => break,
        };
    }
    words
}
