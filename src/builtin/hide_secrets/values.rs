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
        is_plain(&self.value)
    }
}

/// A number, or a word or two, which any text may have.
fn is_plain(value: &str) -> bool {
    let is_word = |part: &str| {
        let rest = part.strip_prefix(|c: char| c.is_ascii_uppercase());
        rest.unwrap_or(part).bytes().all(|b| b.is_ascii_lowercase())
    };
    let is_all = |test: &dyn Fn(&str) -> bool| value.split(['-', '_']).all(test);
    value.len() < 6
        || (value.len() < 14
            && (is_all(&is_word) || is_all(&|part| part.bytes().all(|b| b.is_ascii_digit()))))
}

/// `TOKEN_EXPIRY` is only about a secret, so there the value must look like one too.
fn is_named_as_secret(name: &str, value: &str) -> bool {
    let words: Vec<_> = text::name_words(name).map(str::to_lowercase).collect();
    let is_in = |list: &str, word: &String| list.split(' ').any(|listed| listed == word);
    let Some(last) = words.last().filter(|_| name != "PWD") else {
        return false;
    };
    let is_public = words.iter().any(|word| word.starts_with("publi"));
    let ends_so = is_in(LAST_WORDS, last) || last.ends_with("password");
    let is_about_one = words.iter().any(|word| is_in(ANY_WORDS, word));
    !is_public && (ends_so || (is_about_one && !is_in(HARMLESS_WORDS, last) && !is_plain(value)))
}

fn looks_random(value: &str) -> bool {
    let is_mixed =
        |run: &str| values::has_digit(run) && run.contains(|c: char| c.is_ascii_alphabetic());
    let mut runs = value.split(|c: char| !c.is_ascii_alphanumeric());
    runs.any(|run| run.len() >= RANDOM_RUN && is_mixed(run))
        || (value.len() >= RANDOM_RUN && values::looks_generated(value))
}

/// With `any_name`, a random value is a secret whatever it is called.
pub fn secrets_in(name: &str, value: &str, any_name: bool) -> Vec<Secret> {
    let is_named = is_named_as_secret(name, value);
    let random_counts = is_named || (any_name && !name.contains("PUBLI"));
    let mut found = match value.split_once("://") {
        Some((_, address)) => secrets_in_address(address, random_counts),
        None if is_named || (random_counts && looks_random(value)) => vec![value],
        None => Vec::new(),
    };
    found.retain(|value| {
        let is_key_frame = value.starts_with("-----") && value.matches("-----").count() == 2;
        value.len() >= MIN_BYTES
            && !is_key_frame
            && !values::is_common_word(value)
            && !values::is_placeholder(value)
            && !values::is_path(value)
    });
    let secret = |value: &str| Secret {
        name: text::clip(&text::one_line(name), 60).into(),
        value: value.into(),
    };
    found.into_iter().map(secret).collect()
}

/// Its password, and with `random_counts` the random parts of all but the host's name, as a webhook has them.
fn secrets_in_address(address: &str, random_counts: bool) -> Vec<&str> {
    let (login, rest) = address.rsplit_once('@').unwrap_or(("", address));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let parts = rest.split(['/', '?', '&', '=', '#']).skip(1).chain([user]);
    let random = parts.filter(|part| random_counts && looks_random(part));
    random.chain([password]).collect()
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
    let mut open_quote = None;
    for line in content.lines().map(str::trim) {
        if let Some((name, quote)) = open_quote.take() {
            let part = line.split(quote).next().unwrap_or(line);
            secrets.extend(secrets_in(name, part, is_dotenv));
            open_quote = (part == line).then_some((name, quote));
        }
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
        let pair = pair.map(|(name, value)| (name.trim(), value.trim()));
        if let Some((name, value)) = pair.filter(|(name, _)| !name.contains(' ')) {
            secrets.extend(secrets_in(name, unquoted(value), is_dotenv));
            let is_open = |quote: &char| value.starts_with(*quote) && !value[1..].contains(*quote);
            let quote = ['"', '\''].into_iter().find(is_open);
            open_quote = open_quote.or(quote.map(|quote| (name, quote)));
        }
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
        Value::String(value) => secrets.extend(secrets_in(name, value, false)),
        Value::Array(items) => items
            .iter()
            .for_each(|item| add_members(name, item, secrets)),
        Value::Object(members) => members
            .iter()
            .for_each(|(name, member)| add_members(name, member, secrets)),
        _ => {}
    }
}
