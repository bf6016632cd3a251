//! The block between the `---` lines: YAML, JSON5, or the loose mixture that OpenClaw lets through.

use serde_json::{Map, Value};

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::json5;

const EXAMPLE: &str = "start the file with a line `---`, then `name: …` and \
    `metadata: {\"openclaw\": {\"events\": [\"command:new\"]}}`, then another `---`";

/// The front matter as an object. Forms that OpenClaw would not read are added to `extensions`.
pub fn parse(text: &str, extensions: &mut Vec<Diagnostic>) -> Result<Value> {
    let text = text
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    let lines: Vec<_> = text.lines().collect();
    let is_fence = |line: &&str| line.trim_end() == "---";
    let open = lines
        .iter()
        .position(|line| !line.trim().is_empty())
        .filter(|open| is_fence(&lines[*open]));
    let open = open.ok_or_else(|| {
        Diagnostic::new("no front matter, so the hook has no events")
            .at(1, 1)
            .fix(EXAMPLE)
    })?;
    if open > 0 {
        extensions.push(
            Diagnostic::new("OpenClaw ignores front matter after a blank line")
                .at(1, 1)
                .fix("make `---` the first line"),
        );
    }
    let length = lines[open + 1..].iter().position(is_fence);
    let length = length.ok_or_else(|| {
        Diagnostic::new("the front matter is never closed")
            .at(open + 1, 1)
            .fix("end it with a line `---`")
    })?;
    let block = &lines[open + 1..][..length];

    let mut top = match yaml(&block.join("\n")) {
        Ok(Value::Object(top)) => top,
        _ => Map::new(),
    };
    // Key by key, so that one loose line, such as a description with a colon, costs nothing else.
    let starts: Vec<_> = (0..length)
        .filter(|index| key_of(block[*index]).is_some())
        .chain([length])
        .collect();
    for bounds in starts.windows(2) {
        let section = block[bounds[0]..bounds[1]].join("\n");
        let Some((key, written)) = key_of(&section) else {
            continue;
        };
        let is_metadata = key.eq_ignore_ascii_case("metadata");
        if top.contains_key(key) && !is_metadata {
            continue;
        }
        let as_yaml = top
            .get(key)
            .cloned()
            .map_or_else(|| yaml(&section).map(|parsed| parsed[key].clone()), Ok);
        let value = if is_metadata {
            metadata(written, as_yaml).map_err(|problem| Diagnostic {
                line: Some(open + 1 + bounds[0] + problem.line.unwrap_or(1)),
                ..problem
            })?
        } else {
            as_yaml.unwrap_or_else(|_| written.trim().trim_matches(['"', '\'']).into())
        };
        top.insert(key.into(), value);
    }
    Ok(top.into())
}

/// Splits `key: value` at the start of a line.
fn key_of(line: &str) -> Option<(&str, &str)> {
    let is_key = |key: &str| {
        key.starts_with(char::is_alphabetic)
            && key
                .chars()
                .all(|c| c.is_alphanumeric() || matches!(c, '_' | '-'))
    };
    line.split_once(':').filter(|(key, _)| is_key(key))
}

/// JSON5 goes first where there are braces, because YAML would take a `//` comment for part of a key.
fn metadata(written: &str, as_yaml: Result<Value>) -> Result<Value> {
    let as_json5 = written
        .trim_start()
        .starts_with('{')
        .then(|| json5::parse(&(" ".repeat("metadata:".len()) + written)));
    match (as_json5, as_yaml) {
        (Some(Ok(value)), _) => Ok(value),
        (Some(Err(problem)), Err(_)) => Err(problem),
        (_, Ok(Value::String(text))) => json5::parse(&text),
        (_, as_yaml) => as_yaml,
    }
}

fn yaml(text: &str) -> Result<Value> {
    crate::base::yaml::parse(text).map_err(|problem| {
        problem
            .reworded(|cause| format!("`metadata` is not valid YAML: {cause}"))
            .fix("correct it there; indent with spaces")
    })
}
