//! Tells a secret from the other things that follow a label.

/// Letters of both cases and digits, changing often. A hash has one case, and a name has long runs.
pub fn looks_generated(value: &str) -> bool {
    let classes: Vec<_> =
        value.bytes().filter(u8::is_ascii_alphanumeric).map(|b| (b.is_ascii_digit(), b.is_ascii_uppercase())).collect();
    let changes = classes.windows(2).filter(|pair| pair[0] != pair[1]).count();
    [(true, false), (false, true), (false, false)].iter().all(|class| classes.contains(class))
        && changes * 5 >= classes.len() * 2
}

pub fn is_common_word(value: &str) -> bool {
    const WORDS: &str = "none null true false string required optional reset please what that this your empty unknown incorrect invalid expired \
        undefined could would should must always never cannot there when where which with have does needs keep make only just";
    WORDS.split(' ').any(|word| word.eq_ignore_ascii_case(value))
}

pub fn is_placeholder(value: &str) -> bool {
    let is_upper_name = |name: &str| name.bytes().all(|b| b.is_ascii_uppercase() || b == b'_');
    let variable = value.strip_prefix('$').is_some_and(|name| name.starts_with(['{', '(']) || is_upper_name(name));
    let names_variable =
        ["_KEY", "_TOKEN", "_SECRET", "_PASSWORD"].iter().any(|end| value.ends_with(end)) && is_upper_name(value);
    variable
        || names_variable
        || value.starts_with(['<', '='])
        || value.starts_with("{{")
        || value.starts_with("[secret")
        || value.bytes().all(|b| b == b'*')
}

pub fn is_path(value: &str) -> bool {
    let plain =
        |part: &str| part.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b"/._-~".contains(&b));
    let rooted = value.starts_with('/') && value.split('/').nth(1).is_some_and(|top| plain(top) || top == "Users");
    let is_extension = |end: &str| (1..=4).contains(&end.len()) && end.bytes().all(|b| b.is_ascii_lowercase());
    let relative =
        value.contains('/') && plain(value) && value.rsplit_once('.').is_some_and(|(_, end)| is_extension(end));
    rooted
        || relative
        || matches!(value.as_bytes(), [b'A'..=b'Z', b':', b'\\', ..])
        || ["~/", "./", "../", "http://", "https://"].iter().any(|start| value.starts_with(start))
}

/// `input(prompt)` and `argv[1]` are code; `Summer[2024]` is not.
pub fn is_code(value: &str) -> bool {
    let is_name = |byte: u8| byte.is_ascii_alphabetic() || b"._:".contains(&byte);
    let is_call = value.split_once(['(', '[']).is_some_and(|(name, inside)| {
        let others = inside.bytes().filter(|byte| !is_name(*byte) && !b"()[],=".contains(byte)).count();
        name.bytes().all(is_name) && (others <= 1 || name.contains(['.', '_']))
    });
    let is_field =
        value.matches('.').count() >= 2 && value.bytes().all(is_name) && value.starts_with(char::is_lowercase);
    is_call || is_field || value.starts_with("process.env") || value.starts_with("self.")
}
