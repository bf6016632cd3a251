//! Finds the secret that a label introduces, as in `password=…`, `--token …` or `密码是…`.

use std::ops::Range;

use super::cues::may_match;
use super::labels::{Label, labels};
use super::links::{LONGEST_VALUE, Link, link_after};
use super::{phrases, values};
use crate::base::text::is_han;

const QUOTES: &[(&str, &str)] = &[
    ("\"\"\"", "\"\"\""),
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

pub fn find(text: &str) -> Vec<Range<usize>> {
    let has_weak_label = may_match(
        text,
        "key|cookie|session|auth|sk|pk|pass|login|creds|account|admin|root",
    );
    let mut secrets = if has_weak_label {
        weakly_labelled(text)
    } else {
        Vec::new()
    };
    let mut covered = 0;
    for label in labels(text) {
        let is_marker = text[label.range.end..].starts_with(" redacted]");
        let is_round = text[label.range.clone()].eq_ignore_ascii_case("_pass")
            && names_a_ticket(label.before(text));
        if label.range.start < covered || is_marker || is_round || label.ends_a_path(text) {
            continue;
        }
        let items = list_items(text, &label);
        if let Some(last) = items.last() {
            covered = last.end;
            secrets.extend(items);
        } else if let Some(secret) =
            secret_after(text, &label).or_else(|| secret_before(text, &label))
        {
            covered = secret.end;
            secrets.push(secret);
        }
    }
    secrets
}

/// These words also label much that is no secret, so more is asked of what follows.
fn weakly_labelled(text: &str) -> Vec<Range<usize>> {
    ascii_regex!(
        LABELLED = {
            let key = r"(?:(?i:key\b|key-data|cookie|session|\bauth\b|\b[sp]k\b)[\x22']? ?(?:[:=]|is|(?u:：|是：?)) *[\x22'`]?(?<key>[\w+/=.-]{20,}))";
            let pass = r"(?:\b(?i:pass) ?(?:[:=]|(?u:：)) ?|\b(?i:login|creds|account)(?: is|:) [\w.@-]+ ?/ ?|(?:^|[ (\n\x22'])(?i:admin|root)(?: / |:)|(?u:账号|帐号|账户)(?u:[：:是 ]+)[\w.@-]+ ?/ ?)(?<pass>[!-~]{4,}[\w!@#$%*])";
            format!("{key}|{pass}")
        }
    );
    let mut secrets = Vec::new();
    for found in LABELLED.captures_iter(text) {
        let (whole, before) = (
            found.get_match().as_str(),
            &text[..found.get_match().start()],
        );
        let Some(value) = found.name("key").or(found.name("pass")) else {
            continue;
        };
        let secret = value.as_str().trim_end_matches('.');
        let is_secret = if found.name("key").is_some() {
            let in_variable = before.ends_with('_') && whole.starts_with("KEY");
            let is_wallet_key = secret.len() == 66 && secret.starts_with("0x");
            in_variable
                || is_wallet_key
                || whole.starts_with("SK")
                || values::looks_generated(secret)
        } else {
            // As in `chown root:1000` and `root:x:0:0`.
            let is_id = whole.contains(&format!(":{secret}"))
                && (secret.contains([':', '/']) || !secret.contains(char::is_alphabetic));
            let is_after_user = ["admin:", "root:"]
                .iter()
                .any(|user| whole.to_lowercase().contains(user));
            values::is_odd(secret) && !names_a_ticket(before) && !(is_after_user && is_id)
        };
        if is_secret
            && !values::is_path(secret)
            && !values::is_code(secret)
            && !values::is_placeholder(secret)
        {
            secrets.push(value.start()..value.start() + secret.len());
        }
    }
    secrets
}

/// Whether this word before "pass" makes it a ticket or a round of work.
fn names_a_ticket(before: &str) -> bool {
    const KINDS: &str = "boarding bus rail train metro transit ski lift day week season annual guest visitor parking \
        gym museum park hall press game battle first second third last final render compiler tests";
    let word = before
        .trim_end_matches([' ', '-'])
        .rsplit(|c: char| !c.is_ascii_alphabetic())
        .next();
    word.is_some_and(|word| KINDS.split(' ').any(|kind| kind.eq_ignore_ascii_case(word)))
}

/// As in "use … as the password" and "… 是密码".
fn secret_before(text: &str, label: &Label) -> Option<Range<usize>> {
    ascii_regex!(
        TOLD = r"([!-~]{6,})(?: (?:is|as) (?:the|my|your|our) (?:\w+ )?| ?(?u:(?:就?是|作为|当)(?:我的|新|登录)?))$"
    );
    let before = label.before(text);
    let value = TOLD.captures(before)?.get(1)?;
    let start = label.range.start - before.len();
    let is_secret = label.is_password
        && values::is_odd(value.as_str())
        && !values::is_description(value.as_str())
        && !values::is_placeholder(value.as_str());
    is_secret.then(|| start + value.start()..start + value.end())
}

fn secret_after(text: &str, label: &Label) -> Option<Range<usize>> {
    let (link, rest) = link_after(text, label)?;
    let start = text.len() - rest.len();
    if let Some(block) = yaml_block(text, label, start) {
        return Some(block);
    }
    let rest = &rest[..rest.floor_char_boundary(LONGEST_VALUE)];
    let (start, value) = match QUOTES.iter().find(|(opening, _)| rest.starts_with(opening)) {
        Some((opening, closing)) => (
            start + opening.len(),
            quoted(&rest[opening.len()..], closing, label, link)?,
        ),
        None => (start, bare(text, rest, label, link)?),
    };
    let is_count = value.bytes().all(|byte| byte.is_ascii_digit()) && !label.takes_numbers();
    if is_count
        || values::is_placeholder(value)
        || values::is_path(value)
        || values::is_description(value)
    {
        return None;
    }
    Some(start..start + value.len())
}

/// The items of a YAML list under `api_keys:`.
fn list_items(text: &str, label: &Label) -> Vec<Range<usize>> {
    ascii_regex!(LIST = r#"^["']?: *(?:\r?\n[ \t]*- +[!-~]+ *(?:#[ -~]*)?)+"#);
    ascii_regex!(ITEM = r#"\n[ \t]*- +["']?([!#-&(-~]+)"#);
    let start = label.range.end;
    let items = LIST
        .find(&text[start..])
        .into_iter()
        .flat_map(|list| ITEM.captures_iter(list.as_str()))
        .filter_map(|item| item.get(1));
    let is_secret = |value: &str| {
        is_strange_enough(value, label, Link::Loose)
            && !value.ends_with(':')
            && !values::is_placeholder(value)
            && !values::is_path(value)
    };
    items
        .filter(|item| is_secret(item.as_str()))
        .map(|item| start + item.start()..start + item.end())
        .collect()
}

/// The indented lines under `password: |`.
fn yaml_block(text: &str, label: &Label, start: usize) -> Option<Range<usize>> {
    ascii_regex!(HEADER = r"^[|>][-+\d]{0,2} *\r?\n([ \t]+)");
    let indent = HEADER.captures(&text[start..])?.get(1)?;
    let first = start + indent.end();
    let mut lines = text[first..].split_inclusive('\n');
    let mut length = lines.next()?.len();
    length += lines
        .take_while(|line| line.starts_with(indent.as_str()))
        .map(str::len)
        .sum::<usize>();
    let block = text[first..first + length].trim_end();
    let is_secret = text[label.range.end..start].contains(':') && !values::is_placeholder(block);
    is_secret.then_some(first..first + block.len())
}

fn quoted<'a>(rest: &'a str, closing: &str, label: &Label, link: Link) -> Option<&'a str> {
    let line = rest.split('\n').next()?;
    // In JSON that is itself inside a string, the closing mark is escaped too.
    let is_escaped = |at: usize| {
        line[..at].ends_with('\\') && line[at + closing.len()..].starts_with(char::is_alphanumeric)
    };
    let end = line
        .match_indices(closing)
        .map(|(at, _)| at)
        .find(|at| !is_escaped(*at));
    let value = line[..end.unwrap_or(line.len())].trim_end_matches(['\\', '\r']);
    let link = match link {
        Link::Loose => Link::Tight,
        Link::Prose => Link::Loose,
        link => link,
    };
    // In `grep "password=" a.py` the mark closes a string.
    (!value.starts_with(' ') && is_strange_enough(value, label, link)).then_some(value)
}

fn bare<'a>(text: &str, rest: &'a str, label: &Label, link: Link) -> Option<&'a str> {
    let opener = label.opener(text);
    let ends = |c: char| match (opener, c) {
        (_, '"' | '`') | (Some('?' | '&'), '&') | (Some('<'), '<') => true,
        _ => !c.is_ascii_graphic(),
    };
    let mut word = rest.split(ends).next()?;
    if label.before(text).contains('\'') {
        word = word.split('\'').next()?;
    }
    let word = word
        .trim_end_matches("):")
        .trim_end_matches(['.', ',', ';', ')', '}', '\\', '\'']);
    if word.is_empty() {
        return chinese_password(rest).filter(|_| label.is_password && link != Link::Beside);
    }
    let after = &rest[word.len()..];
    let is_quantity = !word.contains(char::is_alphabetic)
        && after.starts_with(['年', '月', '日', '天', '个', '位', '次']);
    let is_setting =
        link == Link::NextLine && (word.ends_with(':') || word.trim_end_matches('=').contains('='));
    let is_markup = word.starts_with("--") || word.contains("](");
    // As in `token = accessToken`.
    let is_variable = text[label.range.end..].starts_with(" = ")
        && word.starts_with(char::is_lowercase)
        && !values::is_odd(word)
        && ["Password", "Token", "_token", "Secret", "Key"]
            .iter()
            .any(|end| word.ends_with(end));
    let is_other = is_variable
        || values::is_placeholder(word)
        || values::is_path(word)
        || values::is_description(word);
    if is_quantity
        || is_setting
        || is_markup
        || is_other
        || values::is_code(word)
        || values::is_common_word(word)
    {
        return None;
    }

    let in_command = matches!(opener, Some('-' | '?' | '&'));
    let is_chosen = label.is_password || text[label.range.clone()].eq_ignore_ascii_case("secret");
    let value = if is_chosen && !in_command && link != Link::Beside {
        phrases::extend(rest, word)
    } else {
        word
    };
    if link == Link::Prose && label.is_password && !values::is_odd(word) {
        let is_long_enough =
            value.split(' ').count() >= 3 || value.len() >= 6 || values::is_odd(value);
        return (is_long_enough && phrases::is_spelled_out(value) && !after.starts_with(is_han))
            .then_some(value);
    }
    let judged = if label.is_password && link != Link::NextLine {
        value
    } else {
        word
    };
    let is_long_phrase =
        link != Link::Prose && value.split(' ').count() >= 3 && phrases::is_spelled_out(value);
    (is_strange_enough(judged, label, link) || (is_long_phrase && link != Link::NextLine))
        .then_some(value)
}

/// As in `密码：我爱你1314`.
fn chinese_password(rest: &str) -> Option<&str> {
    ascii_regex!(PASSWORD = r"^((?u:[\x{4e00}-\x{9fff}]{1,8})\d{3,}[!-~]*)(?:$|\s|(?u:[，。]))");
    Some(PASSWORD.captures(rest)?.get(1)?.as_str())
}

/// Prose follows these words too ("the token is expired"), so a looser link needs a stranger value.
fn is_strange_enough(value: &str, label: &Label, link: Link) -> bool {
    let mixed = values::has_digit(value) && value.bytes().any(|byte| byte.is_ascii_alphabetic());
    let odd = values::is_odd(value);
    let is_long_word = value.len() >= 20 && !value.contains(' ') && value.is_ascii();
    match (label.is_password, link) {
        (true, Link::Tight) => !value.is_empty(),
        (true, Link::Loose) => value.len() >= 4,
        (true, _) => value.len() >= 4 && odd,
        (false, Link::Tight) => value.len() >= 8 || (value.len() >= 6 && mixed),
        (false, Link::Loose) => (value.len() >= 8 && odd) || is_long_word,
        (false, _) => value.len() >= 12 && mixed,
    }
}
