//! Tells a secret from the other things that follow a label.

/// Letters of both cases and digits, changing often. A hash has one case, and a name has long runs.
pub fn looks_generated(value: &str) -> bool {
    let classes: Vec<_> = value
        .bytes()
        .filter(u8::is_ascii_alphanumeric)
        .map(|b| (b.is_ascii_digit(), b.is_ascii_uppercase()))
        .collect();
    let changes = classes.windows(2).filter(|pair| pair[0] != pair[1]).count();
    [(true, false), (false, true), (false, false)]
        .iter()
        .all(|class| classes.contains(class))
        && changes * 5 >= classes.len() * 2
}

pub fn is_common_word(value: &str) -> bool {
    const WORDS: &str = "none null true false string required optional reset please what that this your empty unknown incorrect invalid expired \
        undefined could would should must always never cannot there when where which with have does needs keep make only just \
        i it is a an not no see same ask use enter type str text varchar bool boolean any await new if in at to";
    WORDS
        .split(' ')
        .any(|word| word.eq_ignore_ascii_case(value))
}

pub fn is_placeholder(value: &str) -> bool {
    let is_upper_name = |name: &str| name.bytes().all(|b| b.is_ascii_uppercase() || b == b'_');
    let variable = value
        .strip_prefix('$')
        .is_some_and(|name| name.starts_with(['{', '(']) || is_upper_name(name));
    let names_variable = ["_KEY", "_TOKEN", "_SECRET", "_PASSWORD"]
        .iter()
        .any(|end| value.ends_with(end))
        && is_upper_name(value);
    let is_sample = value
        .bytes()
        .all(|b| b.is_ascii_alphabetic() || b"-_".contains(&b))
        && value.split(['-', '_']).any(|word| {
            ["your", "changeme", "placeholder"]
                .iter()
                .any(|it| it.eq_ignore_ascii_case(word))
        });
    variable
        || is_sample
        || names_variable
        || value.starts_with(['<', '='])
        || value.starts_with("{{")
        || value.starts_with("[secret")
        || value.bytes().all(|b| b == b'*')
}

pub fn is_path(value: &str) -> bool {
    let plain = |part: &str| {
        part.bytes()
            .all(|b| b.is_ascii_lowercase() || b.is_ascii_digit() || b"/._-~".contains(&b))
    };
    let rooted = value.starts_with('/')
        && value
            .split('/')
            .nth(1)
            .is_some_and(|top| plain(top) || top == "Users");
    let is_extension =
        |end: &str| (1..=4).contains(&end.len()) && end.bytes().all(|b| b.is_ascii_lowercase());
    let relative = value.contains('/')
        && plain(value)
        && value
            .rsplit_once('.')
            .is_some_and(|(_, end)| is_extension(end));
    rooted
        || relative
        || matches!(value.as_bytes(), [b'A'..=b'Z', b':', b'\\', ..])
        || ["~/", "./", "../", "http://", "https://", "@http"]
            .iter()
            .any(|start| value.starts_with(start))
}

/// `input(prompt)` and `argv[1]` are code; `Summer[2024]` is not.
pub fn is_code(value: &str) -> bool {
    let is_name = |byte: u8| byte.is_ascii_alphabetic() || b"._:".contains(&byte);
    let is_call = value.split_once(['(', '[']).is_some_and(|(name, inside)| {
        let others = inside
            .bytes()
            .filter(|byte| !is_name(*byte) && !b"()[],=".contains(byte))
            .count();
        name.bytes().all(is_name) && (others <= 1 || name.contains(['.', '_']))
    });
    // The index or argument is a variable, as in `tokens[i+1]`.
    ascii_regex!(
        EXPRESSION = r"^[a-z][A-Za-z_.]*[(\[](?:[A-Za-z_.]+|-?\d\d?)(?:[-+*:,(\[\])]+(?:[A-Za-z_.]+|\d\d?)?)*$"
    );
    let is_field = value.matches('.').count() >= 2
        && value.bytes().all(is_name)
        && value.starts_with(char::is_lowercase);
    is_call
        || is_field
        || EXPRESSION.is_match(value)
        || value.starts_with("process.env")
        || value.starts_with("self.")
}

/// Says what kind of secret it is: `base64-encoded`, `AES-256`, `32-byte`.
pub fn is_description(value: &str) -> bool {
    ascii_regex!(
        TERM = {
            let names = r"base-?(?:32|58|64)(?:url)?|(?:sha|aes|rsa|utf|[hre]s)-?(?:[1-38]|16|128|256|384|512|2048|4096)|md5|sm[234]|oauth-?2|argon2(?:id)?|pbkdf2|ed25519|x\.?509";
            let sizes = r"\d{1,4}(?:-\d{1,3})?-(?:bit|byte|char|character|digit|hour|minute|day)s?";
            format!(r"^(?i:(?:[a-z]+-)?(?:{names}|{sizes})(?:-[a-z]+)*)$")
        }
    );
    TERM.is_match(value)
}

/// Whether it has a digit or a capital after its start, and a letter, as plain words and numbers do not.
pub fn is_mixed(value: &str) -> bool {
    let rest = value.get(1..).unwrap_or_default();
    rest.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
        && value.contains(|c: char| c.is_ascii_alphabetic())
}

pub fn has_digit(value: &str) -> bool {
    value.bytes().any(|byte| byte.is_ascii_digit())
}

/// Has a digit or a mark that words do not have.
pub fn is_odd(value: &str) -> bool {
    has_digit(value)
        || value
            .trim_end_matches(['!', '?'])
            .contains(['!', '@', '#', '$', '%', '^', '*'])
}
