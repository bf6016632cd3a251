//! Cuts an instruction file into its list items, paragraphs and lines of code.

use crate::builtin::rules::quote::id_of_words;

/// A check holds for as long as the passages that it quotes stay the same.
pub struct Passage {
    /// Where it starts, counted from 1.
    pub line: usize,
    /// With its lines joined.
    pub text: String,
    pub kind: Kind,
    /// The spaces before it.
    pub indent: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Heading,
    Item,
    Paragraph,
    /// A line of code, of a table, of a quotation or of an example.
    Verbatim,
}

impl Passage {
    pub fn id(&self) -> String {
        id_of_words(&self.text)
    }
}

/// Comments are left out, as the hosts leave them out.
pub fn passages_of(content: &str) -> Vec<Passage> {
    let mut passages: Vec<Passage> = Vec::new();
    // The mark that ends the block that we are in.
    let mut closing: Option<&str> = None;
    let mut may_continue = false;
    for (index, whole_line) in content
        .replace("\r\n", "\n")
        .split(['\n', '\r'])
        .enumerate()
    {
        let line = whole_line.trim();
        let blocks = [
            ("```", "```"),
            ("~~~", "~~~"),
            ("<!--", "-->"),
            ("<example", "</example"),
        ];
        let kind = if let Some(mark) = closing {
            closing.take_if(|_| line.contains(mark));
            (closing.is_some() && mark != "-->").then_some(Kind::Verbatim)
        } else if let Some((opening, mark)) = blocks
            .into_iter()
            .find(|(opening, _)| line.starts_with(opening))
        {
            closing = (!line[opening.len()..].contains(mark)).then_some(mark);
            None
        } else {
            Some(kind_of(line))
        };
        let Some(kind) = kind.filter(|_| line.contains(char::is_alphanumeric)) else {
            may_continue = false;
            continue;
        };
        match passages.last_mut() {
            Some(last) if may_continue && kind == Kind::Paragraph => {
                last.text += &format!(" {line}")
            }
            _ => passages.push(Passage {
                line: index + 1,
                text: line.into(),
                kind,
                indent: whole_line.len() - whole_line.trim_start().len(),
            }),
        }
        // People also write one rule to a line, with no list marks.
        may_continue = matches!(kind, Kind::Item | Kind::Paragraph)
            && !line
                .trim_end_matches('*')
                .ends_with(['.', '!', '。', '！', ':', '：']);
    }
    passages
}

fn kind_of(line: &str) -> Kind {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = after_number.len() < line.len() && after_number.starts_with(['.', ')', '、']);
    if line.starts_with('#') {
        Kind::Heading
    } else if line.starts_with(['|', '>']) {
        Kind::Verbatim
    } else if is_numbered
        || ["- ", "* ", "+ ", "-\u{a0}", "-\t", "• "]
            .iter()
            .any(|mark| line.starts_with(mark))
    {
        Kind::Item
    } else {
        Kind::Paragraph
    }
}
