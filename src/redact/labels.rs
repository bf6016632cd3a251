//! Finds the secret that a label introduces, as in `password=…`, `--token …` or `密码是…`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{compile, values};
use crate::text::{ending, name_words};

const PASSWORD_WORDS: &str = "password|passwd|passphrase|passcode|_pass\\b|pwd|(?u:密码|密碼|口令)";
const KEY_WORDS: &str = "secret|token|credential|(?:api|access|secret|private|app|auth|signing|encryption|master)[ _-]?key|\
                         (?u:密钥|密鑰|秘钥|令牌)";
/// These also label much that is no secret, so what follows must look generated.
const WEAK_WORDS: &str = r"key\b|\bpass\b|cookie|session|\bauth\b";
/// A name that goes on with one of these, like `TOKEN_URL`, holds a fact about the secret.
const ABOUT_WORDS: &str = "file path dir url uri endpoint name id ids type kind length len min max count limit size ttl \
                           expiry expires expiration timeout at policy prompt hint label field input header env var mode \
                           enabled required reset usage used budget before after ref source provider format error";

const LONGEST_SUFFIX: usize = 48;
const LONGEST_VALUE: usize = 4096;
const QUOTES: [(&str, &str); 10] = [
    ("\"", "\""),
    ("'", "'"),
    ("`", "`"),
    ("“", "”"),
    ("‘", "’"),
    ("「", "」"),
    ("『", "』"),
    ("【", "】"),
    ("[\"", "\"]"),
    ("['", "']"),
];
const SPACES: [char; 3] = [' ', '\t', '\u{3000}'];

static LABEL: LazyLock<Regex> = LazyLock::new(|| compile(&format!("(?i:{PASSWORD_WORDS}|{KEY_WORDS})")));

/// An assignment after a remark in brackets, after a type, or on a `value:` line.
static INDIRECT: LazyLock<Regex> = LazyLock::new(|| {
    compile(r"^(?:(?u:[(（][^()（）\n]{1,30}[)）]\** ?[:：=＝])|: ?&?[A-Za-z]+ = |\r?\n\s{0,24}value:)")
});
/// As in "the password for the database is now …" and "密码已经改成…".
static TOLD: LazyLock<Regex> = LazyLock::new(|| {
    let english = r"(?:(?:for|of|on) (?u:[^\n]{1,44}?)(?: is |: )|(?:is|was|to)\b)(?: ?(?:now|still|just) )?|\|";
    compile(&format!(r"^(?:{english}|(?u:[\x{{4e00}}-\x{{9fff}}]{{0,5}}?(?:[是为為成]了?|如下)))"))
});
/// The way to a value on a later line, which may be in a code fence.
static LINE_BREAK: LazyLock<Regex> = LazyLock::new(|| compile(r"^(?:(?:\r?\n){1,2}```\w{0,12})?\r?\n *"));

/// A name that says that it holds a secret.
pub struct Label {
    range: Range<usize>,
    is_password: bool,
    /// Whether the name goes on after the word, as `API_KEY_PROD` and `tokens` do.
    has_suffix: bool,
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
}

fn labels(text: &str) -> impl Iterator<Item = Label> {
    LABEL.find_iter(text).filter_map(|word| {
        let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"_-".contains(byte);
        let most = if word.as_str().is_ascii() { LONGEST_SUFFIX } else { 0 };
        let suffix =
            &text[word.end()..][..text.as_bytes()[word.end()..].iter().take(most).take_while(|b| is_name(b)).count()];
        let is_other_word = suffix.strip_prefix('s').unwrap_or(suffix).starts_with(|c: char| c.is_ascii_lowercase());
        let is_about = |word: &str| ABOUT_WORDS.split(' ').any(|known| known.eq_ignore_ascii_case(word));
        let lower = word.as_str().to_ascii_lowercase();
        (!is_other_word && !name_words(suffix).any(is_about)).then(|| Label {
            range: word.start()..word.end() + suffix.len(),
            is_password: ["pass", "pwd", "码", "碼", "口"].iter().any(|part| lower.contains(part)),
            has_suffix: !suffix.is_empty(),
        })
    })
}

pub fn labelled(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut covered = 0;
    labels(text).filter_map(move |label| {
        let secret = (label.range.start >= covered).then(|| secret_after(text, &label))??;
        covered = secret.end;
        Some(secret)
    })
}

pub fn weakly_labelled(text: &str) -> impl Iterator<Item = Range<usize>> {
    static LABELLED: LazyLock<Regex> = LazyLock::new(|| {
        compile(&format!(r"(?i:{WEAK_WORDS})[\x22']? ?(?:[:=]|is|(?u:：|是：?)) *[\x22'`]?([\w+/=.-]{{20,}})"))
    });
    LABELLED.captures_iter(text).filter_map(|found| {
        let (label, value) = (found.get(0)?, found.get(1)?);
        let in_variable = text[..label.start()].ends_with('_') && label.as_str().starts_with("KEY=");
        let secret = value.as_str().trim_end_matches('.');
        ((in_variable || values::looks_generated(secret)) && !values::is_path(secret) && !values::is_code(secret))
            .then(|| value.start()..value.start() + secret.len())
    })
}

/// How firmly a value is tied to its label.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// `password=…`, `<password>…`
    Tight,
    /// `password: …`, `--password …`
    Loose,
    /// `the password is …`
    Prose,
    /// `密码 …`, `("password", …)`
    Beside,
    /// A value on the next line may as well be the next setting.
    NextLine,
}

/// The text just before a label.
fn before<'a>(text: &'a str, label: &Label) -> &'a str {
    ending(&text[..label.range.start], LONGEST_SUFFIX)
}

fn secret_after(text: &str, label: &Label) -> Option<Range<usize>> {
    let before = before(text, label);
    let word_before = before.rsplit(|c: char| !c.is_ascii_graphic()).next().unwrap_or_default();
    let is_path = word_before.starts_with(['/', '.', '~']) || word_before.matches('/').count() > 1;
    if is_path && word_before.ends_with('/') && text[label.range.clone()].is_ascii() {
        return None;
    }
    let opener = before.trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '_').chars().next_back();
    let (mut link, rest) = link_after(text, label, opener)?;

    let quote = QUOTES.into_iter().find(|(opening, _)| rest.starts_with(opening));
    let rest = &rest[quote.map_or(0, |(opening, _)| opening.len())..];
    let start = text.len() - rest.len();
    let rest = &rest[..rest.floor_char_boundary(LONGEST_VALUE)];
    let value = match quote {
        Some((_, closing)) => {
            let ends = |(at, c): &(usize, char)| *c == '\n' || rest[*at..].starts_with(closing);
            &rest[..rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at)]
        }
        None => {
            let ends =
                |c: char| matches!((opener, c), (_, '"' | '\'' | '`') | (Some('?' | '&'), '&') | (Some('<'), '<'));
            let value = rest.split(|c: char| !c.is_ascii_graphic() || ends(c)).next()?;
            value.trim_end_matches("):").trim_end_matches(['.', ',', ';', ')', '}', '\\'])
        }
    }
    .trim_end_matches('\\');
    link = match link {
        Link::Loose if quote.is_some() => Link::Tight,
        Link::Prose if quote.is_some() => Link::Loose,
        link => link,
    };

    let is_number = value.bytes().all(|byte| byte.is_ascii_digit());
    let is_quantity = !value.contains(char::is_alphabetic)
        && rest[value.len()..].starts_with(['年', '月', '日', '天', '个', '位', '次']);
    let is_other = is_quantity
        || (is_number && !label.takes_numbers())
        // As in `grep "password=" a.py`, where the mark closes a string.
        || value.starts_with(' ')
        || (quote.is_none() && (value.starts_with("--") || value.contains("](")))
        || (link == Link::NextLine && (value.ends_with(':') || value.contains('=')))
        || values::is_placeholder(value)
        || values::is_path(value)
        || (quote.is_none() && (values::is_code(value) || values::is_common_word(value)));
    (!is_other && is_strange_enough(value, label.is_password, link)).then_some(start..start + value.len())
}

/// The words or marks that tie a value to the label, and the text from that value on.
fn link_after<'a>(text: &'a str, label: &Label, opener: Option<char>) -> Option<(Link, &'a str)> {
    let after = text[label.range.end..].trim_start_matches(['"', '\'', '`', '*', '\\', ']']);
    let spaced = after.trim_start_matches(SPACES);
    let past = |text: &'a str, links: &[&str]| links.iter().find_map(|link| text.strip_prefix(link));
    let past_pattern = |pattern: &Regex, text: &'a str| Some(&text[pattern.find(text)?.end()..]);
    let assigned = |text| past(text, &[":=", "=>", "=", "＝", ":", "："]);
    // Without a closing tag, `<token>` is a placeholder.
    let is_closed = |rest: &str| {
        rest[..rest.floor_char_boundary(LONGEST_VALUE)].split_once('<').is_some_and(|(_, tag)| tag.starts_with('/'))
    };
    let is_flag = opener == Some('-') && !text[label.range.end..].starts_with('`');
    let (link, rest) = if let Some(rest) = past_pattern(&INDIRECT, spaced).or_else(|| assigned(spaced)) {
        (if after.starts_with(['=', '＝']) { Link::Tight } else { Link::Loose }, rest)
    } else if let Some(rest) = after.strip_prefix('>').filter(|rest| opener == Some('<') && is_closed(rest)) {
        (Link::Tight, rest)
    } else if let Some(rest) = past(spaced, &[", ", ","]).filter(|rest| rest.starts_with(['"', '\''])) {
        (Link::Beside, rest)
    } else if label.has_suffix && !is_flag {
        return None;
    } else if let Some(rest) = past_pattern(&TOLD, spaced) {
        assigned(rest).map_or((Link::Prose, rest), |rest| (Link::Loose, rest))
    } else {
        let is_apart = spaced.len() < after.len() || !text[label.range.clone()].is_ascii();
        is_apart.then_some((if is_flag { Link::Loose } else { Link::Beside }, spaced))?
    };
    let rest = rest.strip_prefix("**").filter(|_| before(text, label).contains("**")).unwrap_or(rest);
    let rest = rest.trim_start_matches(SPACES).trim_start_matches('\\');
    let next_line = past_pattern(&LINE_BREAK, rest).filter(|_| link != Link::Beside);
    Some(next_line.map_or((link, rest), |line| (Link::NextLine, line)))
}

/// Prose follows these words too ("the token is expired"), so a looser link needs a stranger value.
fn is_strange_enough(value: &str, is_password: bool, link: Link) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    let mixed = has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic);
    let odd =
        has(u8::is_ascii_digit) || value.trim_end_matches(['!', '?']).contains(['!', '@', '#', '$', '%', '^', '*']);
    match (is_password, link) {
        (true, Link::Tight) => !value.is_empty(),
        (true, Link::Loose) => value.len() >= 4,
        (true, _) => value.len() >= 4 && odd,
        (false, Link::Tight) => value.len() >= 8 || (value.len() >= 6 && mixed),
        (false, Link::Loose) => {
            (value.len() >= 8 && odd) || (value.len() >= 20 && !value.contains(' ') && value.is_ascii())
        }
        (false, _) => value.len() >= 12 && mixed,
    }
}
