//! Picks the secrets out of a file of settings, or out of the environment.

use std::path::Path;

use serde_json::Value;

use crate::base::files::file_name;
use crate::base::redact::values;
use crate::base::{json5, text};

/// A name that ends in one of these is a secret's.
const LAST_WORDS: &str = "key apikey token secret password passwd pass pwd passphrase credential credentials auth dsn salt pat";
/// So is one that has one of these anywhere, unless it ends in one of the next.
const ANY_WORDS: &str = "secret password token";
const HARMLESS_WORDS: &str =
    "public publishable url uri endpoint file path dir name id type ttl length limit";
const MIN_BYTES: usize = 4;
/// So many letters and digits in a row are no word or version.
const RANDOM_RUN: usize = 16;

#[derive(Clone)]
pub struct Secret {
    pub name: String,
    pub value: String,
}

impl Secret {
    /// One such as `postgres` is hidden only where it follows its name.
    pub fn is_weak(&self) -> bool {
        let is_all = |test: fn(&u8) -> bool| {
            self.value
                .bytes()
                .all(|byte| test(&byte) || b"-_".contains(&byte))
        };
        self.value.len() < 6
            || (self.value.len() < 14
                && (is_all(u8::is_ascii_lowercase) || is_all(u8::is_ascii_digit)))
    }
}

fn is_secrets_name(name: &str) -> bool {
    let words: Vec<_> = text::name_words(name).map(str::to_lowercase).collect();
    let is_in = |list: &str, word: &String| list.split(' ').any(|listed| listed == word);
    let Some(last) = words.last().filter(|_| name != "PWD") else {
        return false;
    };
    let is_public = words.iter().any(|word| word.starts_with("publi"));
    let ends_so = is_in(LAST_WORDS, last) || last.ends_with("password");
    !is_public
        && (ends_so
            || (words.iter().any(|word| is_in(ANY_WORDS, word)) && !is_in(HARMLESS_WORDS, last)))
}

fn looks_random(value: &str) -> bool {
    let is_mixed =
        |run: &str| values::has_digit(run) && run.contains(|c: char| c.is_ascii_alphabetic());
    let mut runs = value.split(|c: char| !c.is_ascii_alphanumeric());
    runs.any(|run| run.len() >= RANDOM_RUN && is_mixed(run))
        || (value.len() >= RANDOM_RUN && values::looks_generated(value))
}

/// With `any_name`, a random value is a secret whatever it is called.
pub fn secret_in(name: &str, value: &str, any_name: bool) -> Option<Secret> {
    let in_address = value
        .split_once("://")
        .and_then(|(_, rest)| Some(rest.rsplit_once('@')?.0.split_once(':')?.1));
    let is_secret = in_address.is_some()
        || is_secrets_name(name)
        || (any_name && looks_random(value) && !name.contains("PUBLI"));
    let value = in_address.unwrap_or(value);
    let is_other =
        || values::is_common_word(value) || values::is_placeholder(value) || values::is_path(value);
    (is_secret && value.len() >= MIN_BYTES && !is_other()).then(|| Secret {
        name: text::clip(&text::one_line(name), 60).into(),
        value: value.into(),
    })
}

/// Reads JSON, or lines of `NAME=value`, `name: value` or `password value`.
pub fn secrets_in_file(path: &Path, content: &str) -> Vec<Secret> {
    let (file, mut secrets) = (file_name(path), Vec::new());
    if content.trim_start().starts_with('{')
        && let Ok(json) = json5::parse(content)
    {
        add_members(file, &json, &mut secrets);
        return secrets;
    }
    let is_dotenv = file.contains(".env") || file.ends_with(".vars");
    for line in content.lines().map(str::trim) {
        // A key that is commented out is still a key.
        let line = line.trim_start_matches(['#', ' ']);
        let pair = match file {
            ".netrc" => line
                .split_once("password ")
                .map(|(_, rest)| ("password", rest.split(' ').next().unwrap_or(rest))),
            ".pgpass" => line.rsplit_once(':').map(|(_, value)| ("password", value)),
            ".git-credentials" => Some((file, line)),
            ".npmrc" => line
                .split_once('=')
                .map(|(name, value)| (name.rsplit(':').next().unwrap_or(name), value)),
            _ => line
                .strip_prefix("export ")
                .unwrap_or(line)
                .split_once(['=', ':']),
        };
        let pair = pair.map(|(name, value)| (name.trim(), unquoted(value.trim())));
        secrets.extend(
            pair.filter(|(name, _)| !name.contains(' '))
                .and_then(|(name, value)| secret_in(name, value, is_dotenv)),
        );
    }
    secrets
}

fn unquoted(value: &str) -> &str {
    match value.chars().next() {
        Some(quote @ ('"' | '\'')) => value[1..]
            .rsplit_once(quote)
            .map_or(&value[1..], |(inside, _)| inside),
        _ => value.split(" #").next().unwrap_or(value).trim_end(),
    }
}

fn add_members(name: &str, json: &Value, secrets: &mut Vec<Secret>) {
    match json {
        Value::String(value) => secrets.extend(secret_in(name, value, false)),
        Value::Array(items) => items
            .iter()
            .for_each(|item| add_members(name, item, secrets)),
        Value::Object(members) => members
            .iter()
            .for_each(|(name, member)| add_members(name, member, secrets)),
        _ => {}
    }
}
