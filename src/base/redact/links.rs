//! The words or marks that lead from a label to its value.

use regex::Regex;

use super::labels::Label;

pub const LONGEST_VALUE: usize = 4096;
const SPACES: [char; 3] = [' ', '\t', '\u{3000}'];

/// How firmly a value is tied to its label.
#[derive(Clone, Copy, PartialEq)]
pub enum Link {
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

// An assignment after a remark in brackets, after a type, or in a `value` beside the name.
ascii_regex!(
    INDIRECT = {
        let remark = r"(?u:[(（\[][^()（）\[\]\n]{1,30}[)）\]]\** ?[:：=＝])";
        let value = r#",?\s{0,24}\\?["']?(?i:(?:parameter)?value)\\?["']? ?[:=]"#;
        format!(r"^(?:{remark}|: ?&?[A-Za-z]+ = |{value})")
    }
);
// As in "the password for the database is now …" and "密码已经改成…".
ascii_regex!(
    TOLD = {
        let english = r"(?:(?:for|of|on|to|I|you|we|that) (?u:[^\n]{1,44}?)(?: is |: )|(?:is|was|to|will be|should be|here|below|again)\b|(?:has been |was |is )?(?:changed|set|reset) to\b)";
        let adverb = r"(?: ?(?:now|still|just|(?:changed|set|reset) to)\b)?";
        let chinese = r"(?u:[\x{4e00}-\x{9fff}，]{0,9}?(?:[是为為成]了?|如下))";
        format!(r"^(?:(?:is |was ){english}|{english}{adverb}|\||->|- |(?u:→|—+)|{chinese})")
    }
);
// As in "密码我发你：…" and "密码用 …".
ascii_regex!(
    HANDED_OVER =
        r"^(?u:[\x{4e00}-\x{9fff}，]{1,14} ?[:：]|[\x{4e00}-\x{9fff}]{0,4}[你用了][ ，]?)"
);
// The way to a value on a later line, which may be in a code fence.
ascii_regex!(LINE_BREAK = r"^(?:(?:\r?\n){1,2}```\w{0,12})?(?:\r?\n){1,2} *");

/// The link after a label, and the text from the value on.
pub fn link_after<'a>(text: &'a str, label: &Label) -> Option<(Link, &'a str)> {
    let (link, mut rest) = link_on_line(text, label)?;
    if label.before(text).contains("**") {
        rest = rest.strip_prefix("**").unwrap_or(rest);
    }
    rest = rest.trim_start_matches(SPACES).trim_start_matches('\\');
    match past(&LINE_BREAK, rest) {
        Some(next_line) => Some((Link::NextLine, next_line)),
        None => Some((link, rest)),
    }
}

fn link_on_line<'a>(text: &'a str, label: &Label) -> Option<(Link, &'a str)> {
    let after =
        text[label.range.end..].trim_start_matches(['"', '\'', '`', '*', '\\', ']', '】', '」']);
    let spaced = after.trim_start_matches(SPACES);
    let opener = label.opener(text);

    if let Some(rest) = past(&INDIRECT, spaced).or_else(|| past_assignment(spaced)) {
        let link = if after.starts_with(['=', '＝']) {
            Link::Tight
        } else {
            Link::Loose
        };
        return Some((link, rest));
    }
    if let Some(rest) = after.strip_prefix('>')
        && opener == Some('<')
        && has_closing_tag(rest)
    {
        return Some((Link::Tight, rest));
    }
    if let Some(rest) = spaced.strip_prefix(',').map(str::trim_start)
        && rest.starts_with(['"', '\''])
    {
        return Some((Link::Beside, rest));
    }
    let is_flag = opener == Some('-') && !text[label.range.end..].starts_with('`');
    let is_plural = text[label.range.clone()].ends_with('s');
    if label.has_suffix && !is_flag && (is_plural || !spaced.starts_with("is ")) {
        return None;
    }
    if let Some(rest) = past(&TOLD, spaced) {
        return Some(past_assignment(rest).map_or((Link::Prose, rest), |rest| (Link::Loose, rest)));
    }
    if let Some(rest) = past(&HANDED_OVER, spaced) {
        return Some((Link::Prose, rest));
    }
    let is_apart = spaced.len() < after.len() || !text[label.range.clone()].is_ascii();
    if !is_apart || spaced.starts_with(['\r', '\n']) {
        return None;
    }
    Some((if is_flag { Link::Loose } else { Link::Beside }, spaced))
}

fn past<'a>(pattern: &Regex, text: &'a str) -> Option<&'a str> {
    Some(&text[pattern.find(text)?.end()..])
}

fn past_assignment(text: &str) -> Option<&str> {
    [":=", "=>", "=", "＝", ":", "："]
        .iter()
        .find_map(|mark| text.strip_prefix(mark))
}

/// Without a closing tag, `<token>` is a placeholder.
fn has_closing_tag(rest: &str) -> bool {
    rest[..rest.floor_char_boundary(LONGEST_VALUE)]
        .split_once('<')
        .is_some_and(|(_, tag)| tag.starts_with('/'))
}
