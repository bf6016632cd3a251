//! Picks out the names that a summary tends to garble: links, paths, hashes and ticket numbers.

use std::sync::LazyLock;

use regex::Regex;

use super::excerpt::excerpt;

pub const MAX_IDENTIFIERS: usize = 30;
const SEARCHED_CHARS: usize = 1500;
const LONGEST: usize = 200;

static IDENTIFIER: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = [
        // A substitution of sed's looks like a path, and is passed over below.
        r"(?<sed>\b\d*[sy]/(?u:[^/\n]*/[^/\n]*)/[gipI\d]*)",
        r"https?://[\w./:%?=&#@+~-]+",
        r"\b[\w.+-]+@[\w-]+(\.[\w-]+)+",
        r"(~|\.{1,2}|\b[\w.-]+)?(/[\w.@-]+){2,}",
        r"\b[\w.-]+/[\w-]+[.-][\w.-]+",
        r"\b\d{1,3}(\.\d{1,3}){3}(:\d+)?\b",
        r"\b[\w-]+(\.[\w-]+)*\.[A-Za-z]{2,}(:\d+)?\b",
        r"\bv?\d+\.\d+\.\d+\b",
        r"#\d{2,}\b",
        r"\b[A-Z]{2,}-\d[\w-]*",
        // Long enough, and with a digit, to be a hash, a UUID or an order number; checked below.
        r"\b\w[\w-]{6,}",
    ];
    Regex::new(&format!("(?-u){}", kinds.join("|"))).expect("valid")
});

fn is_ordinary_word(name: &str) -> bool {
    const DOMAINS: [&str; 9] = [
        ".internal",
        ".local",
        ".lan",
        ".com",
        ".net",
        ".org",
        ".io",
        ".dev",
        ".cn",
    ];
    let is_host = DOMAINS.iter().any(|domain| name.ends_with(domain))
        || (name.contains('.') && name.contains('-'));
    !is_host && !name.contains(['/', '@']) && !name.contains(|c: char| c.is_ascii_digit())
}

/// Collects from a conversation's texts, newest first, until it has enough.
#[derive(Default)]
pub struct Identifiers(Vec<String>);

impl Identifiers {
    pub fn collect(&mut self, text: &str) {
        if self.0.len() >= MAX_IDENTIFIERS {
            return;
        }
        let text = excerpt(text, SEARCHED_CHARS);
        for found in IDENTIFIER.captures_iter(&text) {
            let whole = found.get_match();
            // A match that the cut ends in is no longer exact.
            if found.name("sed").is_some() || text[whole.end()..].starts_with(['…', '[']) {
                continue;
            }
            let name = whole.as_str().trim_end_matches(['.', ':', '?', '-']);
            if !is_ordinary_word(name)
                && name.len() <= LONGEST
                && !self.0.iter().any(|known| known == name)
            {
                self.0.push(name.into());
            }
        }
        self.0.truncate(MAX_IDENTIFIERS);
    }

    pub fn oldest_first(mut self) -> Vec<String> {
        self.0.reverse();
        self.0
    }
}
