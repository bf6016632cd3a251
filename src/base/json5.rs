//! JSON5 as people write it, and as OpenClaw accepts it.

use std::borrow::Cow;

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;
use jsonc_parser::errors::ParseError;
use regex::Captures;
use serde_json::Value;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::json;

/// Opens the comment that numbers a respelled token.
const MARKER: &str = "/*\u{f8f1}";

// A comment, a string, or a bare word with the colon that may follow it.
regex!(
    TOKEN = r#"(?s)(//[^\r\n\u{2028}\u{2029}]*[\u{2028}\u{2029}]?)|/\*.*?\*/|("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|([^\s{}\[\],:/"']+)(\s*:)?"#
);

const BYTE_ORDER_MARK: &str = "\u{feff}";

fn options() -> ParseOptions {
    ParseOptions {
        allow_missing_commas: false,
        ..ParseOptions::default()
    }
}

/// Parses JSON5. Text with no value in it gives `null`.
pub fn parse(text: &str) -> Result<Value> {
    let text = text.trim_start_matches(BYTE_ORDER_MARK);
    if let Ok(value) = jsonc_parser::parse_to_serde_value(text, &options()) {
        return Ok(value);
    }
    let plain = respell(text, |_, plain| plain);
    Ok(jsonc_parser::parse_to_serde_value(&plain, &options())?)
}

/// A parsed file that can be edited, and written out with all other bytes as they were.
#[derive(Clone)]
pub struct Document {
    pub root: CstRootNode,
    /// Each token that the parser could not take: its plain spelling and its own.
    respelled: Vec<(String, String)>,
    has_byte_order_mark: bool,
}

impl Document {
    /// A blank file is an empty object.
    pub fn parse(file: &str) -> Result<Self> {
        let text = file.trim_start_matches(BYTE_ORDER_MARK);
        let has_byte_order_mark = text.len() < file.len();
        let text = if text.trim().is_empty() { "{}\n" } else { text };
        let mut respelled = Vec::new();
        if let Ok(root) = CstRootNode::parse(text, &options()) {
            return Ok(Self {
                root,
                respelled,
                has_byte_order_mark,
            });
        }
        let marked = respell(text, |written, plain| {
            let both = format!("{MARKER}{}*/{plain}", respelled.len());
            respelled.push((plain, written.to_owned()));
            both
        });
        Ok(Self {
            root: CstRootNode::parse(&marked, &options())?,
            respelled,
            has_byte_order_mark,
        })
    }

    /// The whole file, with the edits so far.
    pub fn text(&self) -> String {
        [
            if self.has_byte_order_mark {
                BYTE_ORDER_MARK
            } else {
                ""
            },
            &self.text_of(&self.root),
        ]
        .concat()
    }

    /// The text of one node, in the file's own spelling.
    pub fn text_of(&self, node: &impl ToString) -> String {
        let marked = node.to_string();
        if self.respelled.is_empty() {
            return marked;
        }
        let mut pieces = marked.split(MARKER);
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (number, rest) = piece.split_once("*/").unwrap_or(("", piece));
            // The token after a marker is gone if an edit replaced it.
            let token = number
                .parse()
                .ok()
                .and_then(|number: usize| self.respelled.get(number));
            match token.and_then(|(plain, written)| Some((written, rest.strip_prefix(plain)?))) {
                Some((written, after)) => text.extend([written, after]),
                None => text += rest,
            }
        }
        text
    }
}

/// Gives `replace` each token that JSON5 allows and our parser does not, with a spelling that it takes.
fn respell<'a>(text: &'a str, mut replace: impl FnMut(&str, String) -> String) -> Cow<'a, str> {
    TOKEN.replace_all(text, |token: &Captures| {
        let colon = token.get(4).map_or("", |colon| colon.as_str());
        let (written, plain) = match (token.get(2), token.get(3)) {
            _ if token.get(1).is_some() => {
                (&token[0], token[0].replace(['\u{2028}', '\u{2029}'], "\n"))
            }
            (Some(string), _) => (string.as_str(), plain_string(string.as_str())),
            (_, Some(word)) => (word.as_str(), plain_word(word.as_str(), !colon.is_empty())),
            _ => return token[0].to_owned(),
        };
        if plain == written {
            token[0].to_owned()
        } else {
            replace(written, plain) + colon
        }
    })
}

fn plain_string(string: &str) -> String {
    let mut plain = String::new();
    let mut is_escaped = false;
    for c in json::mend_surrogates(string).chars() {
        if c < ' ' && !matches!(c, '\n' | '\r') {
            plain += &format!("{}u{:04x}", if is_escaped { "" } else { "\\" }, c as u32);
        } else {
            plain.push(c);
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    plain
}

fn plain_word(word: &str, is_key: bool) -> String {
    if is_key || word.contains('\\') {
        return if word.is_ascii() && !word.contains('\\') {
            word.into()
        } else {
            format!("\"{word}\"")
        };
    }
    if let Some(digits) = word.strip_prefix("0x").filter(|digits| digits.len() > 15) {
        let value = digits.chars().try_fold(0.0, |sum: f64, digit| {
            Some(sum * 16.0 + f64::from(digit.to_digit(16)?))
        });
        return value.map_or(word.into(), |value| format!("{:e}", value.min(f64::MAX)));
    }
    match word.parse::<f64>() {
        Ok(_) if word.ends_with("NaN") => "null".into(),
        Ok(number) if number.is_infinite() && !word.to_lowercase().ends_with("inf") => {
            format!("{:e}", f64::MAX.copysign(number))
        }
        _ => word.into(),
    }
}

impl From<ParseError> for Diagnostic {
    fn from(error: ParseError) -> Self {
        Diagnostic::new(format!("not valid JSON5: {}", error.kind()))
            .at(error.line_display(), error.column_display())
            .fix("correct the syntax at that line and column")
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const RARE: &str =
        "{ // it's\n  a: Infinity, b: -NaN, NaN: -1e999, k\\u0065y : 'x\ty', half: \"\\ud83d\" }";

    #[test]
    fn all_that_json5_allows_is_read() {
        let expected =
            json!({"a": f64::MAX, "b": null, "NaN": f64::MIN, "key": "x\ty", "half": "\u{fffd}"});
        assert_eq!(parse(RARE).unwrap(), expected);
        assert_eq!(
            parse("{// c\u{2028}\\u0061/*c*/: 0x10000000000000000}").unwrap(),
            json!({"a": 2f64.powi(64)})
        );
    }

    #[test]
    fn an_edit_keeps_rare_spellings() {
        let document = Document::parse(RARE).unwrap();
        document
            .root
            .object_value()
            .unwrap()
            .get("key")
            .unwrap()
            .set_value(1.into());
        assert_eq!(
            document.text_of(&document.root),
            RARE.replace("'x\ty'", "1")
        );
    }

    #[test]
    fn a_missing_comma_is_refused_with_its_place() {
        assert_eq!(parse("{\n  a: 1\n  b: 2\n}").unwrap_err().line, Some(2));
    }
}
