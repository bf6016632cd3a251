//! The names that say that they hold a secret: `password`, `API_KEY_PROD`, `密码`.

use std::ops::Range;

use super::cues::may_match;
use crate::base::text::{ending, name_words};

const PASSWORD_WORDS: &str = r"password|passwd|pass ?phrase|passcode|_pass\b|pwd|\bpw\b|_pw\b|\bpsk\b|(?u:密码|密碼|口令|授权码|授權碼)";
const KEY_WORDS: &str = "secret|token|credential|(?u:密钥|密鑰|秘钥|私钥|私鑰|金鑰|令牌)|\
    (?:api|access|secret|private|priv|app|auth|signing|encryption|encrypt|master|aes|license|licence|product|recovery|\
    wallet|shared|subscription)[ _-]?key";
/// A name that goes on with one of these, like `TOKEN_URL`, holds a fact about the secret.
const ABOUT_WORDS: &str = "file path dir url uri endpoint name id ids type kind length len min max count limit size ttl \
    expiry expires expiration timeout at policy prompt hint label field input header env var mode enabled required \
    reset usage used budget before after ref source provider format error authentication address";

const LONGEST_SUFFIX: usize = 48;

pub struct Label {
    pub range: Range<usize>,
    /// People choose a password, so it may be short or a plain word. Keys and tokens are generated.
    pub is_password: bool,
    /// Whether the name goes on after the word, as `API_KEY_PROD` and `tokens` do.
    pub has_suffix: bool,
}

impl Label {
    /// The label that `name` ends with.
    pub fn ending(name: &str) -> Option<Self> {
        labels(name).find(|label| label.range.end == name.len())
    }

    /// A number under `maxTokens` is a count.
    pub fn takes_numbers(&self) -> bool {
        self.is_password || !self.has_suffix
    }

    /// The text just before the label.
    pub fn before<'a>(&self, text: &'a str) -> &'a str {
        ending(&text[..self.range.start], LONGEST_SUFFIX)
    }

    /// The mark before the whole name: `-` for a flag, `?` in a query, `<` in a tag.
    pub fn opener(&self, text: &str) -> Option<char> {
        self.before(text)
            .trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '_')
            .chars()
            .next_back()
    }

    /// As in `/etc/passwd`.
    pub fn ends_a_path(&self, text: &str) -> bool {
        let word = self
            .before(text)
            .rsplit(|c: char| !c.is_ascii_graphic())
            .next()
            .unwrap_or_default();
        let is_path = word.starts_with(['/', '.', '~']) || word.matches('/').count() > 1;
        is_path && word.ends_with('/') && text[self.range.clone()].is_ascii()
    }
}

pub fn labels(text: &str) -> impl Iterator<Item = Label> {
    ascii_regex!(LABEL = format!("(?i:{PASSWORD_WORDS}|{KEY_WORDS})"));
    may_match(text, "pass|pw|psk|secret|token|credential|key")
        .then(|| LABEL.find_iter(text))
        .into_iter()
        .flatten()
        .filter_map(|word| label_at(text, word.range()))
}

fn label_at(text: &str, word: Range<usize>) -> Option<Label> {
    let name = text[word.clone()].to_ascii_lowercase();
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
    let most = if name.is_ascii() { LONGEST_SUFFIX } else { 0 };
    let suffix_length = text[word.end..]
        .bytes()
        .take(most)
        .take_while(is_name)
        .count();
    let suffix = &text[word.end..word.end + suffix_length];

    let is_other_word = suffix
        .strip_prefix('s')
        .unwrap_or(suffix)
        .starts_with(|c: char| c.is_ascii_lowercase());
    let is_about = |word: &str| {
        ABOUT_WORDS
            .split(' ')
            .any(|known| known.eq_ignore_ascii_case(word))
    };
    if is_other_word || name_words(suffix).any(is_about) {
        return None;
    }
    Some(Label {
        range: word.start..word.end + suffix_length,
        is_password: ["pass", "pw", "psk", "码", "碼", "口"]
            .iter()
            .any(|part| name.contains(part)),
        has_suffix: !suffix.is_empty(),
    })
}
