//! Picks out the names that a summary tends to garble: links, paths, hashes and ticket numbers.

use std::sync::LazyLock;

use regex::Regex;

use super::task::excerpt;

pub const MAX_IDENTIFIERS: usize = 30;
const SEARCHED_CHARS: usize = 1500;
const LONGEST: usize = 200;

static IDENTIFIER: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = [
        r"https?://[\w./:%?=&#@+~-]+",
        r"\b[\w.+-]+@[\w-]+(\.[\w-]+)+",
        r"(~|\.{1,2}|\b[\w.-]+)?(/[\w.@-]+){2,}",
        r"\b[\w.-]+/[\w-]+[.-][\w.-]+",
        r"\b\d{1,3}(\.\d{1,3}){3}(:\d+)?\b",
        r"\bv?\d+\.\d+\.\d+\b",
        r"#\d{2,}\b",
        r"\b[A-Z]{2,}-\d[\w-]*",
        // Long enough, and with a digit, to be a hash, a UUID or an order number; checked below.
        r"\b\w[\w-]{6,}",
    ];
    Regex::new(&format!("(?-u){}", kinds.join("|"))).expect("valid")
});

/// Collects from a conversation's texts, newest first, until it has enough.
#[derive(Default)]
pub struct Identifiers(Vec<String>);

impl Identifiers {
    pub fn collect(&mut self, text: &str) {
        if self.0.len() >= MAX_IDENTIFIERS {
            return;
        }
        let text = excerpt(text, SEARCHED_CHARS);
        // A match that the cut ends in is no longer exact.
        let whole = IDENTIFIER.find_iter(&text).filter(|found| !text[found.end()..].starts_with(['…', '[']));
        for found in whole.map(|found| found.as_str().trim_end_matches(['.', ':', '?', '-'])) {
            let is_word = !found.contains(['/', '@']) && !found.contains(|c: char| c.is_ascii_digit());
            if !is_word && found.len() <= LONGEST && !self.0.iter().any(|known| known == found) {
                self.0.push(found.into());
            }
        }
        self.0.truncate(MAX_IDENTIFIERS);
    }

    pub fn oldest_first(mut self) -> Vec<String> {
        self.0.reverse();
        self.0
    }
}
