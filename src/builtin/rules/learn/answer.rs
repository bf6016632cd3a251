//! Finds the checks in a model's answer.

use serde_json::Value;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::yaml;
use crate::builtin::rules::check::Check;

const MAX_BYTES: usize = 4 << 20;
const MAX_ITEMS: usize = 1000;

/// One check or a list, as JSON or YAML. A model may put its thoughts, a sentence or a code fence around it.
pub fn items_in(answer: &str) -> Result<Vec<Value>> {
    let too_much = || {
        Diagnostic::new(format!(
            "that is over {MAX_ITEMS} checks or {} MiB",
            MAX_BYTES >> 20
        ))
        .fix("add them in parts")
    };
    if answer.len() > MAX_BYTES {
        return Err(too_much());
    }
    let answer = answer
        .rsplit("</think>")
        .next()
        .unwrap_or_default()
        .trim_start_matches('\u{feff}')
        .trim();
    let items = match value_in(answer)? {
        Value::Array(items) => items,
        // As in `{"checks": […]}`.
        Value::Object(members) if members.len() == 1 && members.values().all(Value::is_array) => {
            members
                .into_values()
                .flat_map(|list| serde_json::from_value::<Vec<Value>>(list).unwrap_or_default())
                .collect()
        }
        one => vec![one],
    };
    if items.len() > MAX_ITEMS {
        Err(too_much())
    } else {
        Ok(items)
    }
}

fn value_in(answer: &str) -> Result<Value> {
    let unfenced = || answer.split_once("\n```").map_or(answer, |(_, rest)| rest);
    let body = if answer.starts_with(['[', '{', '`']) {
        answer
    } else {
        unfenced()
    };
    let json = &body[body.find(['[', '{']).unwrap_or(0)..];
    let first_value = |json: &str| {
        serde_json::Deserializer::from_str(json)
            .into_iter::<Value>()
            .next()
    };
    let has_checks = |value: &Value| match value {
        Value::Array(items) => items.iter().all(Value::is_object),
        other => other.is_object(),
    };
    let is_yaml = body.starts_with("- ") || body.starts_with("says:");
    let problem = match first_value(json).filter(|_| !is_yaml) {
        Some(Ok(value)) if has_checks(&value) => return Ok(value),
        Some(Err(error)) => format!("the checks are not valid JSON: {error}"),
        _ => "there is no check in that".into(),
    };
    // Models write `\.` where JSON needs `\\.`.
    regex!(ESCAPE = r#"(\\["\\/bfnrtu])|\\"#);
    let mended = ESCAPE.replace_all(json, |found: &regex::Captures| {
        found
            .get(1)
            .map_or(r"\\", |valid| valid.as_str())
            .to_owned()
    });
    let readings = [
        first_value(&mended)
            .and_then(Result::ok)
            .filter(|_| !is_yaml),
        yaml::parse(body).ok(),
    ];
    let is_usable =
        |value: &Value| has_checks(value) && (value.is_array() || Check::says_in(value).is_some());
    readings.into_iter().flatten().find(is_usable).ok_or_else(|| Diagnostic::new(problem).fix(r#"give one object or a list, as in [{"says": "Never deploy.", "act": ["deploy"]}]"#))
}
