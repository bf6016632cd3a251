//! Masks secrets by their known shapes and by the words next to them.
//!
//! Randomness alone is never a reason to mask: commit hashes, ids and paths look just as random.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

/// What stands in a secret's place.
pub const MARKER: &str = "[secret redacted]";

/// Text that matches is a secret, or the pattern's group is if it has one.
const SHAPES: &[&str] = &[
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?su:.*?)(?:-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----|\z)",
    r"\bsk-(?:(?:ant|proj|or|svcacct|admin|live|test)-[\w-]{16,}|[\w-]*[A-Za-z0-9]{16}[\w-]*)",
    r"\b(?:[sr]k_(?:live|test)|whsec|gh[pousr]|github_pat|npm|hf|gsk|r8|dop_v1|shpat|ntn|lin_api|sbp)_\w*[A-Za-z0-9]{16}\w*",
    r"\b(?:glpat-|xox[abeprs]-|xapp-\d|pypi-AgE|GOCSPX-|ya29\.|AIza)[\w.-]{9,}[\w-]",
    r"\b(?:xai|pplx|tvly|nvapi)-[\w-]*[A-Za-z0-9]{20}[\w-]*",
    r"\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}|LTAI[A-Za-z0-9]{12,24}|AKID[A-Za-z0-9]{32})\b",
    r"\bSG\.[\w-]{16,}\.[\w-]{16,}",
    r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
    r"\b(?:bot)?(\d{6,12}:AA[\w-]{30,})",
    r"\b[MN][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,}",
    r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks|/bot/v2/hook)/([\w/-]{16,})",
    r"://[\w.%+-]*:((?u:[^\x00-\x20/\x22'`]+))@",
    r"(?i:authorization)[\x22']?\s*[:=]\s*[\x22']?(?i:basic|bearer|token|bot) +([\w.~+/=-]{4,})",
    r"\b(?i:bearer) +([\w.~+/-]*\d[\w.~+/-]{6,}=*|[\w.~+/-]{20,}=*)",
    r"[?&](?:key|sig|signature|X-Amz-Signature)=([\w%.~+/=-]{16,})",
    r"\b(?:curl\b(?u:[^\n|;]*?) (?:-u|--user) *[\x22']?[\w.@-]+:|(?:mysql\w*|mariadb)\b(?u:[^\n|;]*?) -p[\x22']?|sshpass -p *[\x22']?)((?u:[^\x00-\x20\x22']+))",
];

const PASSWORD_WORDS: &str = "password|passwd|passphrase|passcode|_pass\\b|pwd";
const KEY_WORDS: &str =
    "secret|token|credentials?|(?:api|access|secret|private|app|auth|signing|encryption|master)[ _-]?key";
/// These also label much that is no secret, so what follows must look generated.
const WEAK_WORDS: &str = r"key\b|\bpass\b|cookie|session|\bauth\b";
const CHINESE_WORDS: &str = "(?u:密码|密碼|口令|密钥|密鑰|秘钥|令牌)";

static SHAPE: LazyLock<Regex> = LazyLock::new(|| compile(&SHAPES.join("|")));
static AFTER_WEAK_LABEL: LazyLock<Regex> = LazyLock::new(|| {
    compile(&format!(r"(?i:{WEAK_WORDS})[\x22']? ?(?:[:=]|is|(?u:：|是)) *[\x22'`]?([\w+/=.-]{{20,}})"))
});
static LABEL: LazyLock<Regex> =
    LazyLock::new(|| compile(&format!("(?i:{PASSWORD_WORDS}|{KEY_WORDS})|{CHINESE_WORDS}")));

fn compile(pattern: &str) -> Regex {
    // ASCII word boundaries keep the search fast in Chinese text, and find a key that touches a Chinese word.
    Regex::new(&format!("(?-u){pattern}")).expect("the masking patterns are valid")
}

/// The text with every secret replaced by [`MARKER`].
pub fn mask(text: &str) -> Cow<'_, str> {
    let shaped = SHAPE.captures_iter(text).filter_map(|found| {
        let secret = found.iter().flatten().last()?;
        (!is_placeholder(secret.as_str())).then(|| secret.range())
    });
    let mut covered = 0;
    let labelled = LABEL.find_iter(text).filter_map(|label| {
        let secret = (label.start() >= covered).then(|| value_after(text, label.range()))??;
        covered = secret.end;
        Some(secret)
    });
    let weakly_labelled = AFTER_WEAK_LABEL.captures_iter(text).filter_map(|found| {
        let (label, value) = (found.get(0)?, found.get(1)?);
        let in_variable = text[..label.start()].ends_with('_') && label.as_str().starts_with("KEY=");
        let secret = value.as_str().trim_end_matches('.');
        ((in_variable || looks_generated(secret)) && !is_path_or_code(secret, false))
            .then(|| value.start()..value.start() + secret.len())
    });
    let mut secrets: Vec<_> = shaped.chain(labelled).chain(weakly_labelled).collect();
    if secrets.is_empty() {
        return text.into();
    }
    secrets.sort_by_key(|secret| secret.start);
    let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
    for secret in secrets {
        if secret.start >= done {
            masked.push_str(&text[done..secret.start]);
            masked.push_str(MARKER);
        }
        done = done.max(secret.end);
    }
    (masked + &text[done..]).into()
}

/// Masks every string in a JSON value, and whatever a secret-sounding name holds.
pub fn mask_json(value: &mut Value) {
    match value {
        Value::String(text) => {
            if let Cow::Owned(masked) = mask(text) {
                *text = masked;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(mask_json),
        Value::Object(members) => {
            for (name, member) in members {
                let names_secret = LABEL.find_iter(name).any(|label| label.end() == name.len())
                    || ["authorization", "cookie"].iter().any(|header| name.eq_ignore_ascii_case(header));
                match member {
                    Value::String(_) | Value::Number(_) if names_secret => *member = MARKER.into(),
                    _ => mask_json(member),
                }
            }
        }
        _ => {}
    }
}

/// The secret that a label introduces, as in `password=…`, `--token …` or `密码是…`.
fn value_after(text: &str, label: std::ops::Range<usize>) -> Option<std::ops::Range<usize>> {
    const LONGEST: usize = 4096;
    let word = text[label.clone()].to_ascii_lowercase();
    let is_password = word.contains("pass") || word.contains("pwd") || ["密码", "密碼", "口令"].contains(&&*word);
    if text[..label.start].ends_with('/') {
        return None;
    }
    let flag = text[..label.start].trim_end_matches(|c: char| c.is_ascii_alphabetic()).ends_with('-');

    let after = text[label.end..].trim_start_matches(['"', '\'', '`', '*', '\\']);
    let spaced = after.trim_start_matches([' ', '\t']);
    let link = |links: &[&str]| links.iter().find_map(|link| spaced.strip_prefix(link));
    let assigned = link(&[":=", "=>", "=", ":", "："]);
    // As in "the password for the database is …".
    let qualified = || {
        let qualifier = link(&["for ", "of ", "on "])?;
        let near = qualifier[..qualifier.floor_char_boundary(48)].lines().next()?;
        let end = [" is ", ": "].into_iter().filter_map(|link| Some(near.find(link)? + link.len())).min()?;
        Some(&qualifier[end..])
    };
    let told = || link(&["is:", "is ", "was ", "to ", "是：", "是:", "是", "为", "為", "改成", "改为"]);
    let bare = || (spaced.len() < after.len() || !word.is_ascii()).then_some(spaced);
    let rest = assigned.or_else(qualified).or_else(told).or_else(bare)?.trim_start_matches([' ', '\t', '\\']);
    // A value on the next line may as well be the next setting, so it is judged like prose.
    let next_line = rest.strip_prefix('\n').or(rest.strip_prefix("\r\n")).filter(|_| assigned.is_some());
    let (rest, assigned) = next_line.map_or((rest, assigned), |line| (line.trim_start_matches(' '), None));

    let quote = rest.chars().next().filter(|c| matches!(c, '"' | '\'' | '`' | '“'));
    let rest = &rest[quote.map_or(0, char::len_utf8)..];
    let start = text.len() - rest.len();
    let rest = &rest[..rest.floor_char_boundary(LONGEST)];
    let in_url =
        text[..label.start].trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '_').ends_with(['?', '&']);
    let ends = |c: char| match quote {
        Some(quote) => c == quote || matches!(c, '”' | '\n'),
        None => !c.is_ascii_graphic() || matches!(c, '"' | '\'' | '`') || (in_url && c == '&'),
    };
    let value = &rest[..rest.find(ends).unwrap_or(rest.len())];
    let value = value.trim_end_matches(|c| c == '\\' || (quote.is_none() && matches!(c, '.' | ',' | ';' | ')' | '}')));

    // Prose follows these words too ("the token is expired"), so a looser link needs a stranger value.
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    let mixed = has(u8::is_ascii_digit) && has(u8::is_ascii_alphabetic);
    let odd =
        has(u8::is_ascii_digit) || value.trim_end_matches(['!', '?']).contains(['!', '@', '#', '$', '%', '^', '*']);
    let tight = assigned.is_some() && (quote.is_some() || after.starts_with('='));
    let is_secret = match (is_password, tight) {
        (true, true) => !value.is_empty(),
        (true, false) if assigned.is_some() || flag || quote.is_some() => value.len() >= 4 && !is_common_word(value),
        (true, false) => value.len() >= 4 && odd,
        (false, true) => value.len() >= 8 || (value.len() >= 6 && mixed),
        (false, false) if assigned.is_some() || flag => (value.len() >= 8 && odd) || value.len() >= 20,
        (false, false) => value.len() >= 12 && mixed,
    };
    let is_next_setting = next_line.is_some() && (value.ends_with(':') || value.contains('='));
    (is_secret && !is_next_setting && !is_placeholder(value) && !is_path_or_code(value, quote.is_some()))
        .then_some(start..start + value.len())
}

/// Letters of both cases and digits, changing often. A hash has one case, and a name has long runs.
fn looks_generated(value: &str) -> bool {
    let classes: Vec<_> =
        value.bytes().filter(u8::is_ascii_alphanumeric).map(|b| (b.is_ascii_digit(), b.is_ascii_uppercase())).collect();
    let changes = classes.windows(2).filter(|pair| pair[0] != pair[1]).count();
    [(true, false), (false, true), (false, false)].iter().all(|class| classes.contains(class))
        && changes * 5 >= classes.len() * 2
}

fn is_common_word(value: &str) -> bool {
    const WORDS: &str = "none null true false string required optional reset please what that this your empty unknown incorrect invalid expired";
    WORDS.split(' ').any(|word| word.eq_ignore_ascii_case(value))
}

fn is_placeholder(value: &str) -> bool {
    let variable = value
        .strip_prefix('$')
        .is_some_and(|name| name.starts_with(['{', '(']) || name.bytes().all(|b| b.is_ascii_uppercase() || b == b'_'));
    variable
        || value.starts_with(['<', '='])
        || value.starts_with("{{")
        || value.starts_with("[secret")
        || value.bytes().all(|b| b == b'*')
}

fn is_path_or_code(value: &str, quoted: bool) -> bool {
    let plain = |b: u8| b.is_ascii_lowercase() || b.is_ascii_digit() || b"/._-~".contains(&b);
    let rooted =
        value.starts_with('/') && value.split('/').nth(1).is_some_and(|top| top.bytes().all(plain) || top == "Users");
    let path = rooted || ["~/", "./", "../", "http://", "https://"].iter().any(|start| value.starts_with(start));
    let call = value
        .split_once(['(', '['])
        .is_some_and(|(name, _)| name.bytes().all(|b| b.is_ascii_alphabetic() || b"._:".contains(&b)));
    path || (!quoted && (call || value.starts_with("process.env") || value.starts_with("self.")))
}

#[cfg(test)]
mod tests;
