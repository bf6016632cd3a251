//! JSON as JavaScript writes it.

use std::borrow::Cow;

use regex::Captures;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Parses JSON. Half a surrogate pair, which JavaScript leaves when it cuts an emoji, becomes U+FFFD.
pub fn parse<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
    serde_json::from_str(json).or_else(|error| match mend_surrogates(json) {
        Cow::Owned(mended) => serde_json::from_str(&mended),
        Cow::Borrowed(_) => Err(error),
    })
}

pub fn mend_surrogates(json: &str) -> Cow<'_, str> {
    regex!(
        ESCAPE = r"(?i-u)\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})"
    );
    ESCAPE.replace_all(json, |found: &Captures| {
        found.get(1).map_or(&found[0], |_| r"\ufffd").to_owned()
    })
}

/// Looks up an object's member, by its exact name or else in any letter case.
pub fn member<'a>(object: &'a Value, name: &str) -> &'a Value {
    let any_case = || {
        object
            .as_object()?
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(name))
            .map(|(_, v)| v)
    };
    object.get(name).or_else(any_case).unwrap_or(&Value::Null)
}

/// True or false. `${VAR}` can only give text, so "true" counts as what it spells.
pub fn boolean(value: &Value) -> Option<bool> {
    value
        .as_bool()
        .or_else(|| value.as_str()?.trim().to_lowercase().parse().ok())
}

/// An id, which hosts and configs write as a string or as a number.
pub fn id(value: &Value) -> Option<String> {
    match value {
        Value::String(id) => Some(id.clone()),
        Value::Number(id) => Some(id.to_string()),
        _ => None,
    }
}

/// The value at a path of keys, in which a number indexes a list.
pub fn at_path<'a>(root: &'a Value, path: &[impl AsRef<str>]) -> Option<&'a Value> {
    path.iter().try_fold(root, |value, key| {
        value
            .get(key.as_ref())
            .or_else(|| value.get(key.as_ref().parse::<usize>().ok()?))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_surrogate_pair_costs_one_character() {
        let text: String = parse(r#""\ud83d\ude00 \\ud83d \ud83d""#).unwrap();
        assert_eq!(text, "😀 \\ud83d \u{fffd}");
    }
}
