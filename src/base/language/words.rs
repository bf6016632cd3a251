//! Cuts text into words, and into the terms under which it is indexed.

use std::cell::RefCell;

use unicode_normalization::char::is_combining_mark;

use super::lexicon;
use crate::base::text;

const MAX_WORD_BYTES: usize = 64;
const MAX_KNOWN_WORDS: usize = 14_000;

/// Whether a character is from a script that is written without spaces, or with few.
pub fn is_unspaced(c: char) -> bool {
    text::is_han(c)
        || matches!(c, '\u{0e00}'..='\u{0e7f}' | '\u{3041}'..='\u{30ff}' | '\u{ac00}'..='\u{d7af}')
}

/// The words of a text as they are written. A stretch of Chinese counts as one.
pub fn split(text: &str) -> Vec<&str> {
    let kind = |c: char| {
        if c.is_ascii() {
            c.is_ascii_alphanumeric().then_some(false)
        } else {
            (c.is_alphanumeric() || is_combining_mark(c)).then(|| is_unspaced(c))
        }
    };
    let mut words = Vec::new();
    let mut start = 0;
    let mut open = None;
    for (offset, c) in text.char_indices().chain([(text.len(), ' ')]) {
        let kind = kind(c);
        if kind != open {
            if open.is_some() {
                words.push(&text[start..offset]);
            }
            start = offset;
            open = kind;
        }
    }
    words
}

/// The term for a word of a spaced script, in any case or width and without accents. `None` for a stop word.
pub fn term(word: &str) -> Option<String> {
    // Stemming is slow, and most words come again and again.
    thread_local!(static KNOWN: RefCell<foldhash::HashMap<String, Option<String>>> = RefCell::default());
    if word.len() > MAX_WORD_BYTES {
        return new_term(word);
    }
    KNOWN.with_borrow_mut(|known| {
        if let Some(term) = known.get(word) {
            return term.clone();
        }
        if known.len() >= MAX_KNOWN_WORDS {
            known.clear();
        }
        known.entry(word.into()).or_insert(new_term(word)).clone()
    })
}

fn new_term(word: &str) -> Option<String> {
    let mut folded = if word.is_ascii() {
        word.to_ascii_lowercase()
    } else {
        text::fold(word)
    };
    folded.retain(|c| c.is_alphanumeric() && !matches!(c, '\u{300}'..='\u{36f}'));
    if folded.is_empty() || folded.len() > MAX_WORD_BYTES || lexicon::is_stop(&folded) {
        return None;
    }
    Some(lexicon::stem(&folded))
}

/// Each character, or each two neighbouring ones, of a stretch of Chinese.
pub fn grams(stretch: &str, length: usize) -> Vec<&str> {
    let bounds: Vec<_> = stretch
        .char_indices()
        .map(|(offset, _)| offset)
        .chain([stretch.len()])
        .collect();
    bounds
        .windows(length + 1)
        .map(|window| &stretch[window[0]..window[length]])
        .collect()
}

/// The terms of a text: stems, and for Chinese each character and each pair, which needs no dictionary.
pub fn terms(text: &str) -> Vec<String> {
    first_terms(text, usize::MAX)
}

/// Like [`terms`], but it stops after the word with which it has `enough`.
pub fn first_terms(text: &str, enough: usize) -> Vec<String> {
    let mut terms = Vec::new();
    for word in split(text) {
        if word.starts_with(is_unspaced) {
            let characters = grams(word, 1)
                .into_iter()
                .filter(|character| !lexicon::is_stop(character));
            terms.extend(characters.chain(grams(word, 2)).map(String::from));
        } else {
            terms.extend(term(word));
        }
        if terms.len() >= enough {
            break;
        }
    }
    terms
}

/// What is left of a stretch of Chinese between its stop words. With `at_characters`, those of one character count too.
pub fn between_stop_words(stretch: &str, at_characters: bool) -> Vec<&str> {
    let shortest = if at_characters { 1 } else { 2 };
    let mut pieces = Vec::new();
    let mut start = 0;
    let mut offset = 0;
    while let Some(c) = stretch[offset..].chars().next() {
        let ends = stretch[offset..]
            .char_indices()
            .map(|(at, c)| offset + at + c.len_utf8());
        let stop_end = ends
            .take(4)
            .skip(shortest - 1)
            .filter(|end| lexicon::is_stop(&stretch[offset..*end]))
            .last();
        match stop_end {
            Some(end) => {
                pieces.push(&stretch[start..offset]);
                start = end;
                offset = end;
            }
            None => offset += c.len_utf8(),
        }
    }
    pieces.push(&stretch[start..]);
    pieces.retain(|piece| !piece.is_empty());
    pieces
}

/// The terms that can show what a text is about: no ordinary words, and no lone characters.
pub fn telling_terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for word in split(text) {
        if word.starts_with(is_unspaced) {
            terms.extend(
                between_stop_words(word, true)
                    .into_iter()
                    .flat_map(|piece| grams(piece, 2))
                    .map(String::from),
            );
        } else {
            terms.extend(term(word));
        }
    }
    terms.retain(|term| !lexicon::is_common(term));
    terms
}
