//! Finds the sentences of a turn, leaving out code, quotations and pasted documents.

use std::ops::Range;

use crate::base::language::Phrase;
use crate::base::language::sentences::{self, quotation_len};
use crate::base::text::is_han;

#[derive(Clone, Debug)]
pub struct Sentence {
    pub range: Range<usize>,
    /// Sentences of one line share this number.
    pub line: usize,
    /// Lines with no blank line or block between them share this number.
    pub paragraph: usize,
    pub is_list_item: bool,
    /// Whether code or a marked quotation comes right before it.
    pub follows_block: bool,
}

/// A line at least this long that stops in mid-sentence was probably wrapped by an editor.
const WRAPPED_LINE: usize = 60;

/// Only so many bytes of a line are weighed to tell code from prose.
const LONGEST_CODE_LINE: usize = 2000;

/// A closing paragraph of at most this many sentences is taken as the speaker's own words again.
const CLOSING_REMARK: usize = 3;
/// Only this many bytes at the start of a sentence can introduce a document.
const LONGEST_INTRODUCTION: usize = 240;

/// The sentences that are the speaker's own.
pub fn own_sentences(text: &str) -> Vec<Sentence> {
    let all = sentences(text);
    let mut own = Vec::new();
    let mut in_document = false;
    for (index, sentence) in all.iter().enumerate() {
        let words = &text[sentence.range.clone()];
        let is_closing_remark = || {
            all.len() - index <= CLOSING_REMARK
                && sentence.paragraph != all[index - 1].paragraph
                && sentence.paragraph == all[all.len() - 1].paragraph
        };
        let is_first_line = index > 0
            && own
                .last()
                .is_some_and(|last: &Sentence| last.range == all[index - 1].range);
        in_document &= !(in_document
            && ((!is_first_line && is_closing_remark()) || Phrase::Aside.is_in(words)));
        if in_document {
            continue;
        }
        let start = &words[..words.floor_char_boundary(LONGEST_INTRODUCTION)];
        let introduces = start.contains([':', '：', '-'])
            && Phrase::IntroducesDocument.is_in(start)
            && !Phrase::ForGood.is_in(start.split([':', '：']).next().unwrap_or(start));
        // A fence says where the document ends.
        in_document = introduces && !all.get(index + 1).is_some_and(|next| next.follows_block);
        if !introduces || words.ends_with([':', '：']) {
            own.push(sentence.clone());
        }
    }
    own
}

fn sentences(text: &str) -> Vec<Sentence> {
    let mut found: Vec<Sentence> = Vec::new();
    let (mut at, mut paragraph, mut follows_block) = (0, 0, false);
    let (mut end_of_line, mut unclosed) = (0, Vec::new());
    while at < text.len() {
        if at >= end_of_line {
            end_of_line = line_end(text, at);
        }
        let line = text[at..end_of_line].trim();
        let start = end_of_line - text[at..end_of_line].trim_start().len();
        let block_end = block_end(text, start, line, &mut unclosed);
        if line.is_empty() || block_end.is_some() {
            paragraph += 1;
            follows_block |= block_end.is_some();
            at = block_end.unwrap_or(end_of_line + 1);
            continue;
        }
        // A fence may open in the middle of a line, after the words that introduce it.
        let is_fence = |found: &usize| {
            ["```", "\"\"\""]
                .iter()
                .any(|fence| line[*found..].starts_with(fence))
        };
        let fence = memchr::memchr2_iter(b'`', b'"', line.as_bytes())
            .filter(|found| *found > 0)
            .find(is_fence);
        let end = fence.map_or_else(
            || unwrapped_end(text, start..end_of_line),
            |found| start + found,
        );
        at = end + usize::from(fence.is_none());

        if is_code(&text[start..end.min(end_of_line)]) {
            paragraph += 1;
            follows_block = true;
            continue;
        }
        let marker = list_marker_len(line);
        let continues_item = text[..start].ends_with([' ', '\t'])
            && found.last().is_some_and(|last| last.is_list_item);
        let is_list_item = marker > 0 || continues_item;
        let mut from = end.min(start + marker);
        // A wrapped line goes on across its line breaks.
        for sentence in sentences::split(&text[from..end].replace(['\n', '\r'], " ")) {
            let range = from..from + sentence.trim_end().len();
            from += sentence.len();
            if !range.is_empty() {
                found.push(Sentence {
                    range,
                    line: start,
                    paragraph,
                    is_list_item,
                    follows_block,
                });
                follows_block = false;
            }
        }
    }
    found
}

fn line_end(text: &str, at: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[at..]).map_or(text.len(), |found| at + found)
}

/// Where the code or quotation that starts with `line` ends, if it starts one.
/// `unclosed` remembers marks that were searched for in vain, so that none is searched twice.
fn block_end(text: &str, start: usize, line: &str, unclosed: &mut Vec<String>) -> Option<usize> {
    let is_fence = line.starts_with("```") || line.starts_with("~~~");
    if let Some((opening_len, closing)) = block_marks(line)
        && !unclosed.contains(&closing)
        && unclosed.len() < 8
    {
        let inside = start + opening_len;
        match text[inside..].find(&closing) {
            Some(found) => return Some(inside + found + closing.len()),
            None if is_fence => return Some(text.len()),
            None => unclosed.push(closing),
        }
    }
    if line.starts_with(['"', '“', '「'])
        && let Some(len) = quotation_len(text, start).filter(|len| *len > line.len())
    {
        return Some(start + len);
    }
    line.starts_with('>').then(|| line_end(text, start))
}

/// The length of the mark that opens a block in `line`, and the mark that closes it.
fn block_marks(line: &str) -> Option<(usize, String)> {
    for (opening, closing) in [
        ("```", "```"),
        ("~~~", "~~~"),
        ("\"\"\"", "\"\"\""),
        ("'''", "'''"),
        ("/*", "*/"),
    ] {
        if line.starts_with(opening) {
            return Some((opening.len(), closing.into()));
        }
    }
    if matches!(line, "---" | "-----" | "===") {
        return Some((line.len(), format!("\n{line}")));
    }
    let (tag, _) = line[..line.floor_char_boundary(60)]
        .strip_prefix('<')?
        .split_once(['>', ' '])?;
    let is_name = tag
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    is_name.then(|| (tag.len() + 1, format!("</{tag}>")))
}

fn is_code(line: &str) -> bool {
    let line = line.trim_end();
    const OPENINGS: [&str; 9] = [
        "//", "#", "-- ", "$ ", "def ", "import ", "* @", "<!--", "|",
    ];
    let is_heading = line.starts_with("##");
    let is_symbol =
        |byte: &u8| matches!(byte, b'{'..=b'}' | b'['..=b']' | b'(' | b')' | b';'..=b'>');
    let symbols = line
        .bytes()
        .take(LONGEST_CODE_LINE)
        .filter(is_symbol)
        .count();
    if OPENINGS.iter().any(|opening| line.starts_with(opening)) && !is_heading {
        return true;
    }
    // As in `Always answer as {"ok": true}`.
    let lead = line[..line.floor_char_boundary(200)]
        .split_once(['{', '['])
        .map_or("", |(lead, _)| lead);
    let is_wording = |c: char| c.is_alphabetic() || " ,':，：".contains(c);
    if lead.chars().all(is_wording)
        && lead.matches(|c| c == ' ' || is_han(c)).count() >= 3
        && !line.ends_with(['{', ';'])
    {
        return false;
    }
    line.ends_with(['{', '}'])
        || (line.ends_with(';') && symbols > 1)
        || (symbols > 3 && symbols * 7 > line.len().min(LONGEST_CODE_LINE))
        || (symbols > 0 && line.contains(" = ") && (line.contains(" # ") || line.contains(" // ")))
}

fn list_marker_len(line: &str) -> usize {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match line.len() - after_number.len() {
        0 => ["- ", "* ", "• ", "· "]
            .iter()
            .find_map(|marker| line.strip_prefix(marker))
            .or_else(|| line.strip_prefix(|c| ('①'..='⑳').contains(&c)))
            .or_else(|| {
                line.strip_prefix(|c| "一二三四五六七八九十".contains(c))?
                    .strip_prefix('、')
            }),
        1 | 2 => [". ", ") ", "、", "）"]
            .iter()
            .find_map(|mark| after_number.strip_prefix(mark)),
        _ => None,
    };
    rest.map_or(0, |rest| line.len() - rest.len())
}

/// The end of `line` together with the lines that it was wrapped onto.
fn unwrapped_end(text: &str, mut line: Range<usize>) -> usize {
    while line.len() >= WRAPPED_LINE
        && text[line.clone()]
            .trim_end()
            .ends_with(|c: char| c.is_ascii_alphabetic() || c == ',')
        && text
            .as_bytes()
            .get(line.end + 1)
            .is_some_and(u8::is_ascii_lowercase)
    {
        line = line.end + 1..line_end(text, line.end + 1);
    }
    line.end
}
