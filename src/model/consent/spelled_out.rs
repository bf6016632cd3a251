//! Tells whether a confirmed message asks for a command in so many words.

const NEGATIONS: [&str; 9] = [
    "don't",
    "don’t",
    "do not",
    "never",
    "instead of",
    "不要",
    "别",
    "不许",
    "不能",
];

/// Whether the message asks for exactly this command. `rm -rf /` is not in `rm -rf /tmp/x`, nor
/// `git clean -fd` in `git clean -fd -n`.
pub fn spells_out(message: &str, command: &str) -> bool {
    let lower = message.to_lowercase();
    let command = command.trim();
    if !command.contains(' ') || NEGATIONS.iter().any(|word| lower.contains(word)) {
        return false;
    }
    message.match_indices(command).any(|(start, _)| {
        let rest = &message[start + command.len()..];
        match message[..start].chars().next_back() {
            Some(quote @ ('`' | '"' | '\'')) => rest.starts_with(quote),
            Some('“') => rest.starts_with('”'),
            Some('「') => rest.starts_with('」'),
            before => {
                before.is_none_or(|c| c.is_whitespace() || ":：，".contains(c))
                    && ends_command(rest)
            }
        }
    })
}

/// A keyword asks once for one intent, and not for the message and again for the call. But a message that
/// spells out a command is a yes to that command alone.
pub fn asks_by_keyword(message: &str, keyword: &str) -> bool {
    let has_command = message.contains(" -") || message.contains(['`', '/']);
    let mut words = message.split(|c: char| !c.is_ascii_alphanumeric());
    let has_keyword = words.any(|word| word.eq_ignore_ascii_case(keyword))
        || (!keyword.is_ascii() && message.contains(keyword));
    has_keyword && !has_command
}

/// Any further word could be an argument that narrows the command, apart from a few polite ones.
fn ends_command(rest: &str) -> bool {
    const ENDINGS: [&str; 7] = [
        "", " now", " please", ", please", " for me", " thanks", ", thanks",
    ];
    let line = rest.lines().next().unwrap_or_default().trim_end();
    let line = line.strip_suffix(['.', '!']).unwrap_or(line);
    ENDINGS.contains(&line) || line.starts_with(['，', '。', '！'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_spelled_out_only_if_it_stands_whole() {
        for message in [
            "rm -rf dist",
            "Please run `rm -rf dist`.",
            "run rm -rf dist now",
            "执行：rm -rf dist。",
        ] {
            assert!(spells_out(message, "rm -rf dist"), "{message}");
        }
        for (message, command) in [
            ("rm -rf /tmp/x", "rm -rf /"),
            ("rm -rf dist.old", "rm -rf dist"),
            ("rm -rf 照片/旧", "rm -rf 照片"),
            ("git clean -fd -n", "git clean -fd"),
            ("git clean -fdx build", "git clean -fdx"),
            ("git push --force origin mine", "git push --force"),
            ("rm -rf /srv/'old x'", "rm -rf /srv/"),
            ("git checkout -f .", "git checkout -f"),
            ("don't rm -rf dist", "rm -rf dist"),
        ] {
            assert!(!spells_out(message, command), "{message}");
        }
    }
}
