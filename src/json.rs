//! JSON as JavaScript writes it, and JSON5 as people write it.

use std::borrow::Cow;
use std::sync::LazyLock;

use jsonc_parser::ParseOptions;
use jsonc_parser::errors::ParseError;
use regex::{Captures, Regex};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::diagnostic::{Diagnostic, Result};

/// Parses JSON. Half a surrogate pair, which JavaScript leaves when it cuts an emoji, becomes U+FFFD.
pub fn parse<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    serde_json::from_str(json).or_else(|error| match mend_surrogates(json) {
        Cow::Owned(mended) => serde_json::from_str(&mended),
        Cow::Borrowed(_) => Err(error),
    })
}

fn mend_surrogates(json: &str) -> Cow<'_, str> {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})").expect("valid")
    });
    ESCAPE.replace_all(json, |found: &Captures| found.get(1).map_or(&found[0], |_| r"\ufffd").to_owned())
}

/// The JSON5 that OpenClaw accepts.
pub fn json5_options() -> ParseOptions {
    ParseOptions { allow_missing_commas: false, ..ParseOptions::default() }
}

/// Parses JSON5. Text with no value in it gives `null`.
pub fn parse_json5(text: &str) -> Result<Value> {
    let text = text.trim_start_matches('\u{feff}');
    Ok(jsonc_parser::parse_to_serde_value(text, &json5_options())?)
}

impl From<ParseError> for Diagnostic {
    fn from(error: ParseError) -> Self {
        Diagnostic::new(format!("not valid JSON5: {}", error.kind()))
            .at(error.line_display(), error.column_display())
            .fix("correct the syntax at that line and column")
    }
}

/// Looks up an object's member, by its exact name or else in any letter case.
pub fn member<'a>(object: &'a Value, name: &str) -> &'a Value {
    let any_case = || object.as_object()?.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, v)| v);
    object.get(name).or_else(any_case).unwrap_or(&Value::Null)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_surrogate_pair_costs_one_character() {
        let text: String = parse(r#""\ud83d\ude00 \\ud83d \ud83d""#).unwrap();
        assert_eq!(text, "😀 \\ud83d \u{fffd}");
    }

    #[test]
    fn a_missing_comma_is_refused_with_its_place() {
        let error = parse_json5("{\n  a: 1\n  b: 2\n}").unwrap_err();
        assert_eq!(error.line, Some(2));
    }
}
