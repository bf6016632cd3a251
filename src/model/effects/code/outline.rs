//! Reads an inline script just far enough to tell its code from its strings and comments.

use std::collections::HashMap;

use regex::Captures;

use crate::model::effects::shell::{NEW_TEMPORARY_NAME, UNKNOWN};

/// A script in Python, JavaScript or their like.
pub struct Code {
    /// The code without comments, and with each string as its index: `print("0")`.
    pub outline: String,
    strings: Vec<String>,
    /// The variables that are assigned, with their text if that is plain and never changes.
    variables: HashMap<String, String>,
}

impl Code {
    pub fn new(text: &str) -> Self {
        regex!(
            INERT = concat!(
                r#"(?s)(?:(?-u:\b)[rbf])?(?:"""(.*?)(?:"""|$)|'''(.*?)(?:'''|$)|`((?:\\.|[^`\\])*)`?"#,
                r#"|"((?:\\.|[^"\\\n])*)"?|'((?:\\.|[^'\\\n])*)'?)|(?m:^|[ \t])(?:#|//)[^\n]*"#
            )
        );
        regex!(INSERTION = r"[$#]?\{[^{}]*\}|%s");
        regex!(ASSIGNMENT = r"(?-u)(\w+) *\+?= *([\w.]*\(?(?:\x22\d+\x22)?\)? *[+/]?)|for +(\w+)");

        let mut strings = Vec::new();
        let outline = INERT.replace_all(text, |found: &Captures| {
            let Some(string) = found.iter().skip(1).flatten().next() else {
                return String::new();
            };
            let string = string
                .as_str()
                .replace("\\\"", "\"")
                .replace("\\'", "'")
                .replace("\\n", "\n");
            strings.push(
                INSERTION
                    .replace_all(&string, UNKNOWN.to_string())
                    .into_owned(),
            );
            format!("\"{}\"", strings.len() - 1)
        });
        let mut code = Self {
            outline: outline.into_owned(),
            strings,
            variables: HashMap::new(),
        };
        let mut variables = HashMap::new();
        for found in ASSIGNMENT.captures_iter(&code.outline) {
            let name = found
                .get(1)
                .or(found.get(3))
                .map_or("", |name| name.as_str());
            let is_assigned_again = variables.contains_key(name);
            let value = if is_assigned_again {
                None
            } else {
                found.get(2)
            };
            variables.insert(
                name.to_string(),
                value.map_or(UNKNOWN.into(), |value| code.value(value.as_str())),
            );
        }
        code.variables = variables;
        code
    }

    /// The text of the expression that `outline` starts with, as far as it is known.
    pub fn value(&self, outline: &str) -> String {
        regex!(
            START = r"(?-u)^\s*(?:[\w.]*(?:Path|expanduser|expand_path|resolve|text)\()?(?:\x22(\d+)\x22|\$?([\w.]+))\)? *([+/])?"
        );
        let Some(found) = START.captures(outline) else {
            return UNKNOWN.into();
        };
        let name = found.get(2).map_or("", |name| name.as_str());
        let known = match found.get(1) {
            Some(index) => index
                .as_str()
                .parse()
                .ok()
                .and_then(|index: usize| self.strings.get(index))
                .cloned(),
            None if name.contains("mkdtemp") => Some(format!("/tmp/{NEW_TEMPORARY_NAME}")),
            None => self
                .variables
                .get(name)
                .map(|text| crate::base::text::clip(text, MAX_VARIABLE_CHARS).into()),
        };
        let mut value = known.unwrap_or(UNKNOWN.into());
        match found.get(3).map(|operator| operator.as_str()) {
            Some("/") => value.extend(['/', UNKNOWN]),
            Some(_) => value.push(UNKNOWN),
            None => {}
        }
        value
    }

    /// The command line in a call's arguments: one string, or a program and a list of words.
    pub fn command(&self, arguments: &str) -> String {
        let Some((before, list)) = arguments
            .split_once('[')
            .filter(|(before, _)| !before.contains(['=', '{']))
        else {
            return self.value(arguments);
        };
        let items = before
            .split(',')
            .chain(list.split(']').next().unwrap_or_default().split(','));
        let words = items
            .filter(|item| !item.trim().is_empty())
            .map(|item| self.value(item));
        words
            .map(|word| format!("'{}'", word.replace('\'', r"'\''")))
            .collect::<Vec<_>>()
            .join(" ")
    }
}

/// Each use of a variable copies its text, so that is bounded.
const MAX_VARIABLE_CHARS: usize = 1000;
