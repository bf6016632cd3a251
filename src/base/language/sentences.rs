//! Cuts text into sentences.

use crate::base::text::is_han;

const ABBREVIATIONS: &str = "e.g i.e etc vs mr mrs ms dr st prof p.s a.m p.m";
/// A quotation mark with no partner within this many bytes is taken as a stray one.
const LONGEST_QUOTATION: usize = 600;

/// The sentences and lines of a text, each with the space that follows it, so that together they are
/// the text. A sentence does not end inside a quotation.
pub fn split(text: &str) -> Vec<&str> {
    // The four high bytes start every other mark that can end a sentence or open a quotation.
    let is_mark = |byte: &u8| {
        matches!(
            byte,
            b'.' | b'!' | b'?' | b'\n' | b'"' | b'\'' | b'`' | 0xC2 | 0xE2 | 0xE3 | 0xEF
        )
    };
    let mut sentences = Vec::new();
    let (mut start, mut at) = (0, 0);
    while let Some(skipped) = text.as_bytes()[at..].iter().position(is_mark) {
        at += skipped;
        let quoted = quotation_len(text, at);
        at = quoted.map_or_else(|| text.ceil_char_boundary(at + 1), |length| at + length);
        if ends_sentence(&text[start..at], &text[at..], quoted.is_some()) {
            at = text.len() - text[at..].trim_start().len();
            sentences.push(&text[start..at]);
            start = at;
        }
    }
    if start < text.len() {
        sentences.push(&text[start..]);
    }
    sentences
}

fn ends_sentence(before: &str, after: &str, is_quotation: bool) -> bool {
    let at_gap = after.starts_with(|c: char| c.is_whitespace() || is_han(c));
    match before.chars().nth_back(usize::from(is_quotation)) {
        Some('\n') => true,
        Some('。' | '！' | '？') => !after.starts_with(['。', '！', '？', '）']),
        Some('.' | '!' | '?') if is_quotation => after.trim_start().starts_with(char::is_uppercase),
        Some('!' | '?') => at_gap,
        Some('.') if at_gap => {
            let before = &before[..before.len() - 1];
            let last_word = before.rsplit([' ', '(']).next().unwrap_or_default();
            let is_list_number = before.len() <= 2 && before.parse::<u8>().is_ok();
            !is_list_number
                && !ABBREVIATIONS
                    .split(' ')
                    .any(|short| short.eq_ignore_ascii_case(last_word))
        }
        _ => false,
    }
}

/// The length of the quotation that opens at `at` and closes on the same line, marks included.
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
        .match_indices([opening, closing, '\n'])
        .find(|(end, mark)| {
            let is_apostrophe = in_word(inside[..*end].chars().next_back())
                && in_word(inside[end + mark.len()..].chars().next());
            !is_apostrophe || *mark == "\n"
        })?;
    mark.starts_with(closing)
        .then(|| opening.len_utf8() + end + mark.len())
}

pub fn is_question(sentence: &str) -> bool {
    sentence
        .trim_end_matches(|c: char| c.is_whitespace() || c == '*')
        .ends_with(['?', '？', '吗', '嗎', '呢'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_end_at_marks_and_lines_but_not_in_quotations() {
        let text = "1. Ask Dr. Lee, e.g. today. Say \"No. Never.\" and go\nv1.2 is out！好的。";
        assert_eq!(
            split(text),
            [
                "1. Ask Dr. Lee, e.g. today. ",
                "Say \"No. Never.\" and go\n",
                "v1.2 is out！",
                "好的。"
            ]
        );
    }
}
