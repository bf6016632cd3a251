//! Masks secrets in JSON, where a name and its value are separate strings.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::labels::Label;
use super::numbers;
use super::spans::{MARKER, mask, replace, secrets_in};

/// In prose these label much else, but as a whole name they are clear.
const WHOLE_NAMES: &[&str] = &[
    "authorization",
    "proxy-authorization",
    "cookie",
    "set-cookie",
    "pass",
    "auth",
];
/// These hold a secret whatever it looks like.
const SEED_NAMES: &[&str] = &["mnemonic", "seedphrase", "seed_phrase", "助记词"];
/// In `{name: "X-Api-Key", value: …}` and in a form field, one of these says what the other holds.
const NAMING_KEYS: [&str; 8] = [
    "name", "key", "type", "label", "field", "header", "selector", "element",
];
const VALUE_KEYS: [&str; 3] = ["value", "values", "text"];

/// Masks every string in a JSON value, and whatever a secret-sounding name holds.
pub fn mask_json(value: &mut Value) {
    match value {
        Value::String(text) => {
            if let Cow::Owned(masked) = mask(text) {
                *text = masked;
            }
        }
        Value::Array(items) => mask_items(items),
        Value::Object(members) => {
            mask_members(members);
            rename_members(members, mask);
        }
        _ => {}
    }
}

/// Gives each member the name that `rename` makes of its own, since a name can be a secret too. Names that would
/// become the same are numbered, so no member is lost.
pub fn rename_members(
    members: &mut Map<String, Value>,
    mut rename: impl FnMut(&str) -> Cow<'_, str>,
) {
    if members.keys().all(|name| rename(name) == name.as_str()) {
        return;
    }
    for (place, (name, member)) in std::mem::take(members).into_iter().enumerate() {
        let mut name = rename(&name).into_owned();
        while members.contains_key(&name) {
            name += &format!(" ({})", place + 1);
        }
        members.insert(name, member);
    }
}

fn mask_members(members: &mut Map<String, Value>) {
    let names = NAMING_KEYS
        .iter()
        .filter_map(|key| members.get(*key)?.as_str());
    let named = names
        .map(|name| name.trim_end_matches([']', '"', '\'']))
        .find_map(secrecy_of);
    for (name, member) in members {
        // `STRIPE_KEY` is judged with its value, as it would be in a shell.
        let is_key = name.ends_with("_KEY")
            && member
                .as_str()
                .is_some_and(|value| !secrets_in(&format!("{name}={value}")).is_empty());
        match secrecy_of(name)
            .or(is_key.then_some(Secrecy::Text))
            .or(named.filter(|_| VALUE_KEYS.contains(&name.as_str())))
        {
            Some(secrecy) => hide(member, secrecy),
            None if is_secret_number(name, member) => *member = MARKER.into(),
            None => mask_json(member),
        }
    }
}

/// As in `{"pin": 4821}`.
fn is_secret_number(name: &str, value: &Value) -> bool {
    let digits = match value {
        Value::Number(number) => number.to_string(),
        Value::String(text)
            if text.len() <= 24 && text.starts_with(|c: char| c.is_ascii_digit()) =>
        {
            text.clone()
        }
        _ => return false,
    };
    numbers::find(&format!("{name}: {digits}"))
        .iter()
        .any(|secret| secret.start > name.len())
}

fn mask_items(items: &mut [Value]) {
    for index in 1..items.len() {
        let name = items[index - 1]
            .as_str()
            .filter(|name| name.starts_with("--") || items.len() == 2);
        if let Some(secrecy) = name
            .filter(|name| !name.contains([' ', '=']))
            .and_then(secrecy_of)
        {
            hide(&mut items[index], secrecy);
        }
    }
    mask_command_line(items);
    items.iter_mut().for_each(mask_json);
}

/// `["curl", "-u", "ann:…"]` shows its secret only when it is read as one line.
fn mask_command_line(items: &mut [Value]) {
    let Some(words) = items.iter().map(Value::as_str).collect::<Option<Vec<_>>>() else {
        return;
    };
    let secrets = secrets_in(&words.join(" "));
    let mut start = 0;
    for item in items {
        let Value::String(word) = item else { continue };
        let end = start + word.len();
        let inside = secrets
            .iter()
            .filter(|secret| secret.start < end && secret.end > start);
        let inside =
            inside.map(|secret| secret.start.max(start) - start..secret.end.min(end) - start);
        if let Cow::Owned(masked) = replace(word, inside.collect()) {
            *word = masked;
        }
        start = end + 1;
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Secrecy {
    Text,
    TextAndNumbers,
}

fn secrecy_of(name: &str) -> Option<Secrecy> {
    if WHOLE_NAMES
        .iter()
        .chain(SEED_NAMES)
        .any(|whole| whole.eq_ignore_ascii_case(name))
    {
        return Some(Secrecy::TextAndNumbers);
    }
    Label::ending(name).map(|label| {
        if label.takes_numbers() {
            Secrecy::TextAndNumbers
        } else {
            Secrecy::Text
        }
    })
}

fn hide(value: &mut Value, secrecy: Secrecy) {
    match value {
        Value::Number(_) if secrecy == Secrecy::Text => {}
        Value::String(_) | Value::Number(_) => *value = MARKER.into(),
        Value::Array(items) => items.iter_mut().for_each(|item| hide(item, secrecy)),
        Value::Object(members) => members
            .values_mut()
            .for_each(|member| hide(member, secrecy)),
        _ => {}
    }
}
