//! Recognises a document that is pasted with no quotation marks, by the words that introduce it.

use super::lexicon::{Classes, LEXICON};
use super::sentences::Sentence;
use super::tokens::tokens;

/// A closing paragraph of at most this many sentences is taken as the user's own words again.
const CLOSING_REMARK: usize = 3;

/// Only this many bytes at the start of a sentence can be an introduction or an aside.
const LONGEST_INTRODUCTION: usize = 240;

const MAIL_HEADERS: [&str; 6] = [
    "From:",
    "Subject:",
    "发件人",
    "主题：",
    "Begin forwarded message",
    "---------- Forwarded",
];

/// Removes everything from an introduction ("Translate this:") up to the user's next own words.
pub fn drop_pasted(text: &str, sentences: &mut Vec<Sentence>) {
    let mut own = vec![true; sentences.len()];
    let mut index = 0;
    while index < sentences.len() {
        let sentence = &text[sentences[index].range.clone()];
        let Some(rest) = after_introduction(sentence) else {
            index += 1;
            continue;
        };
        let first = index + usize::from(rest.is_empty());
        // Quotation marks or a fence say where the document ends, and are dealt with elsewhere.
        let is_marked = match sentences.get(first) {
            Some(next) if rest.is_empty() => {
                next.follows_block || is_quoted(&text[next.range.clone()])
            }
            _ => is_quoted(rest),
        };
        index = if is_marked {
            index + 1
        } else {
            end_of_document(text, sentences, first)
        };
        if !is_marked {
            own[first..index].fill(false);
        }
    }
    let mut own = own.into_iter();
    sentences.retain(|_| own.next().unwrap_or(true));
}

fn is_quoted(text: &str) -> bool {
    text.starts_with(['"', '“', '「', '\'', '‘'])
}

/// What follows the colon, if `sentence` introduces someone else's text.
fn after_introduction(sentence: &str) -> Option<&str> {
    if MAIL_HEADERS
        .iter()
        .any(|header| sentence.starts_with(header))
    {
        return Some(sentence);
    }
    let start = &sentence[..sentence.floor_char_boundary(LONGEST_INTRODUCTION)];
    // Both colons end in one of these bytes, and most sentences have neither.
    memchr::memchr2(b':', 0x9A, start.as_bytes())?;
    let (colon, mark) = start.match_indices([':', '：']).find(|(at, mark)| {
        !sentence[at + mark.len()..].starts_with(|c: char| c.is_ascii_graphic())
    })?;
    let classes = classes_in(&sentence[..colon]).fold(0, |set, class| set | class);
    let has = |names: &str| classes & LEXICON.set(names) != 0;
    let names_a_document = has("document reply") && has("once this");
    let is_own_rule = has("lasting standing always whenever never remember withdraw");
    let introduces = has("rework said") || (names_a_document && !has("rule"));
    (introduces && !is_own_rule).then(|| sentence[colon + mark.len()..].trim_start())
}

fn end_of_document(text: &str, sentences: &[Sentence], first: usize) -> usize {
    let aside = LEXICON.set("aside");
    let last_paragraph = sentences.last().map(|last| last.paragraph);
    let is_own_again = |index: &usize| {
        let sentence = &sentences[*index];
        let is_closing_remark = Some(sentence.paragraph) == last_paragraph
            && sentence.paragraph != sentences[index - 1].paragraph
            && sentences.len() - index <= CLOSING_REMARK;
        let words = &text[sentence.range.clone()];
        is_closing_remark
            || classes_in(&words[..words.floor_char_boundary(24)]).next() == Some(aside)
    };
    (first + 1..sentences.len())
        .find(is_own_again)
        .unwrap_or(sentences.len())
}

/// The class of each word, as a set of one.
fn classes_in(text: &str) -> impl Iterator<Item = Classes> {
    let tokens: Vec<_> = tokens(text).collect();
    let mut at = 0;
    std::iter::from_fn(move || {
        let (class, count) =
            LEXICON.classify(text, tokens.get(at..).filter(|rest| !rest.is_empty())?);
        at += count;
        Some(1 << class)
    })
}
