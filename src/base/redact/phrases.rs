//! Finds where a password of several words ends, when no quotes say so.

use super::values;

const MOST_WORDS: usize = 12;
/// With these the sentence goes on after a password, or a command after `PASSWORD=…`.
const ENDING_WORDS: &str = "and but so then please pls thanks for if when because next now ok don't do keep use can \
    user username host port npm npx pnpm yarn bun node python python3 make cargo go docker psql pg_dump mysql sudo ssh \
    bash sh curl git java uv";
/// A run of words with one of these says something about the password.
const PROSE_WORDS: &str = "the of on by as be been being are was too very also still already from into over that \
    wrong right weak strong long short fine good bad valid safe secure sent kept set shown hidden blank different \
    visible gone lost old case plain somewhere here known given taken written stolen forgotten secret private";
/// Alone, one of these describes a password. Among other words it may be part of one.
const DESCRIBING_WORDS: &str = "public correct mandatory necessary unique random static dynamic plaintext cleartext \
    insecure unsafe sensitive simple complex present absent temporary permanent broken identical similar obsolete \
    important irrelevant useless shorter longer stronger weaker";

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace()
        .any(|known| known.eq_ignore_ascii_case(word))
}

/// The start of `rest` that belongs to the value whose first word is `first`.
pub fn extend<'a>(rest: &'a str, first: &str) -> &'a str {
    let line = rest
        .split(|c: char| c != ' ' && !c.is_ascii_graphic())
        .next()
        .unwrap_or_default();
    let Some(others) = line[first.len()..].strip_prefix(' ') else {
        return &rest[..first.len()];
    };

    let mut end = first.len();
    let mut cut_short = false;
    for written in others.split(' ').take(MOST_WORDS) {
        let word = written.trim_end_matches(['.', ',', ';', ')', '"', '\'', '`', '?']);
        let is_syntax = word.starts_with([
            '-', '#', '(', '[', '|', '&', '<', '>', '\\', '.', '$', '{', '"', '\'',
        ]) || word.contains(['=', ':'])
            || (word.len() > 1 && word.contains('/'));
        if word.is_empty() || is_syntax || is_among(ENDING_WORDS, word) {
            cut_short = !word.is_empty() && word != "#";
            break;
        }
        end += 1 + word.len();
        if word.len() < written.len() {
            break;
        }
    }
    // After a value that could stand alone, ordinary words are the rest of the sentence.
    let goes_on_in_prose = cut_short || rest[first.len()..end].split(' ').any(is_prose);
    if values::is_odd(first) && goes_on_in_prose {
        end = first.len();
    }
    &rest[..end]
}

/// Whether "the password is …" goes on with the password itself, and not with a statement about it.
pub fn is_spelled_out(phrase: &str) -> bool {
    !is_among(DESCRIBING_WORDS, phrase) && !phrase.split(' ').any(is_prose)
}

fn is_prose(word: &str) -> bool {
    let has_verb_ending = word.len() > 4
        && ["ed", "ing", "ly", "ble"]
            .iter()
            .any(|ending| word.ends_with(ending));
    has_verb_ending || is_among(PROSE_WORDS, word) || values::is_common_word(word)
}
