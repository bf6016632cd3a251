//! Cuts a sentence into hashed tokens: words, single Chinese characters and pauses.

use std::ops::Range;

use crate::text::is_han;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Word,
    Capitalised,
    Han,
    Number,
    /// A path, an identifier or a symbol.
    Code,
    /// A whole quotation. Its words are someone else's, so they are not looked at.
    Quotation,
    /// Punctuation that ends a clause.
    Pause,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub range: Range<usize>,
    pub hash: u64,
    pub shape: Shape,
}

/// A quotation mark with no partner within this many bytes is taken as a stray one.
const LONGEST_QUOTATION: usize = 1500;

/// Joins two hashes. The trained weights depend on it, so it must be the same on every platform.
pub fn mix(left: u64, right: u64) -> u64 {
    let product = (left.rotate_left(23) ^ right).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    product ^ (product >> 29)
}

/// Ignores case and apostrophes, so that "Don’t" is "dont".
pub fn word_hash(bytes: impl Iterator<Item = u8>) -> u64 {
    let letters = bytes.filter(|byte| byte.is_ascii() && *byte != b'\'');
    mix(
        1,
        letters.fold(0u64, |hash, byte| {
            hash.wrapping_mul(131) ^ u64::from(byte | 0x20)
        }),
    )
}

/// The length of the quotation that opens at `at`, marks included.
pub fn quotation_len(text: &str, at: usize) -> Option<usize> {
    let opening = text[at..].chars().next()?;
    let closing = match opening {
        '"' | '`' | '\'' => opening,
        '“' => '”',
        '‘' => '’',
        '「' => '」',
        '『' => '』',
        '«' => '»',
        _ => return None,
    };
    // Inches (5") and apostrophes (it's) follow a letter or digit; an opening mark does not.
    let in_word = |neighbour: Option<char>| neighbour.is_some_and(|c| c.is_ascii_alphanumeric());
    if opening.is_ascii() && in_word(text[..at].chars().next_back()) {
        return None;
    }
    let start = at + opening.len_utf8();
    let inside = &text[start..text.floor_char_boundary(start + LONGEST_QUOTATION)];
    // Another opening mark ends the search, which keeps a run of them linear.
    let (end, mark) = inside
        .match_indices([opening, closing])
        .find(|(end, mark)| {
            let is_apostrophe = in_word(inside[..*end].chars().next_back())
                && in_word(inside[end + mark.len()..].chars().next());
            !is_apostrophe
        })?;
    mark.starts_with(closing)
        .then(|| opening.len_utf8() + end + mark.len())
}

pub fn tokens(text: &str) -> impl Iterator<Item = Token> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at;
            let (len, shape) = next_piece(text, start, text[start..].chars().next()?);
            at += len;
            let Some(shape) = shape else { continue };
            let piece = &text[start..at];
            let hash = match shape {
                Shape::Word | Shape::Capitalised => word_hash(piece.bytes()),
                Shape::Han => mix(2, piece.chars().next().map_or(0, u64::from)),
                _ => mix(3, shape as u64),
            };
            return Some(Token {
                range: start..at,
                hash,
                shape,
            });
        }
    })
}

/// The length of what starts with `first`, and its shape unless it is to be skipped.
fn next_piece(text: &str, at: usize, first: char) -> (usize, Option<Shape>) {
    if first.is_ascii_alphanumeric() {
        let (len, shape) = word(&text[at..]);
        return (len, Some(shape));
    }
    let len = first.len_utf8();
    let before = || text[..at].chars().next_back();
    let after = || text[at + len..].chars().next();
    let shape = match first {
        ' ' if after().is_some_and(is_han) && before().is_some_and(is_han) => Some(Shape::Pause),
        ' ' => None,
        '-' if before() == Some(' ') && matches!(after(), Some(' ' | '-')) => Some(Shape::Pause),
        ',' | ';' | ':' | '(' | ')' | '—' | '–' | '…' | '\n' => Some(Shape::Pause),
        '，' | '；' | '：' | '（' | '）' | '～' => Some(Shape::Pause),
        '=' | '{' | '}' | '[' | ']' | '<' | '>' | '\\' | '|' | '^' | '_' => Some(Shape::Code),
        _ if is_han(first) => Some(Shape::Han),
        _ => match quotation_len(text, at) {
            // A message that is nothing but a quotation is still the user's own.
            Some(quoted) if quoted < text.len() => return (quoted, Some(Shape::Quotation)),
            _ => None,
        },
    };
    (len, shape)
}

fn word(text: &str) -> (usize, Shape) {
    let bytes = text.as_bytes();
    let (mut len, mut is_code) = (0, false);
    loop {
        len += bytes[len..]
            .iter()
            .take_while(|byte| byte.is_ascii_alphanumeric())
            .count();
        let joint = match bytes[len..] {
            [b'\'' | b'.' | b'_' | b'@', ..] => 1,
            [0xE2, 0x80, 0x99, ..] => '’'.len_utf8(),
            _ => break,
        };
        if !bytes
            .get(len + joint)
            .is_some_and(u8::is_ascii_alphanumeric)
        {
            break;
        }
        is_code |= matches!(bytes[len], b'.' | b'_' | b'@');
        len += joint;
    }
    let shape = match bytes[0] {
        b'0'..=b'9' => Shape::Number,
        _ if is_code => Shape::Code,
        b'A'..=b'Z' => Shape::Capitalised,
        _ => Shape::Word,
    };
    (len, shape)
}
