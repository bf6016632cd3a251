//! Finds the operator's keywords in messages, names and commands.

use aho_corasick::AhoCorasick;

use crate::base::text::fold;

/// Words that an operator wants to be asked about.
pub struct Keywords {
    written: Vec<String>,
    folded: Vec<String>,
    finder: AhoCorasick,
}

impl Keywords {
    /// A keyword may have several words, such as `git push -f`.
    pub fn new(written: &[String]) -> Self {
        let folded: Vec<_> = written.iter().map(|keyword| fold(keyword)).collect();
        Self {
            written: written.into(),
            finder: AhoCorasick::new(&folded).expect("a config cannot hold enough to overflow"),
            folded,
        }
    }

    /// A Latin keyword must be a whole word. Chinese has no spaces, so its keywords match anywhere.
    pub fn in_text(&self, text: &str) -> Option<&str> {
        let text = fold(text);
        let joins =
            |a: Option<char>, b: Option<char>| a.is_some_and(is_letter) && b.is_some_and(is_letter);
        let is_whole = |found: &aho_corasick::Match| {
            let (before, word, after) = (
                &text[..found.start()],
                &text[found.range()],
                &text[found.end()..],
            );
            !word.is_empty()
                && !joins(before.chars().next_back(), word.chars().next())
                && !joins(word.chars().next_back(), after.chars().next())
        };
        self.finder
            .find_overlapping_iter(&text)
            .find(is_whole)
            .map(|found| self.written[found.pattern()].as_str())
    }

    /// Like [`Self::in_text`], for names such as `delete_file` and `deleteMessage`.
    pub fn in_name(&self, name: &str) -> Option<&str> {
        let mut spaced = String::new();
        for c in name.chars() {
            if c == '_' || (c.is_uppercase() && spaced.ends_with(char::is_lowercase)) {
                spaced.push(' ');
            }
            if c != '_' {
                spaced.push(c);
            }
        }
        self.in_text(name).or_else(|| self.in_text(&spaced))
    }

    /// Each keyword as written, with its folded words.
    pub(super) fn phrases(&self) -> impl Iterator<Item = (&str, std::str::Split<'_, char>)> {
        self.written
            .iter()
            .zip(&self.folded)
            .map(|(written, folded)| (written.as_str(), folded.split(' ')))
    }
}

/// A letter or accent of a script whose words stand alone. That leaves out Korean, Chinese and Japanese.
fn is_letter(c: char) -> bool {
    (c.is_alphanumeric() || matches!(c, '_' | '\u{300}'..='\u{36f}'))
        && !matches!(c, '\u{1100}'..='\u{11ff}' | '\u{2e80}'..)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn latin_keywords_are_whole_words_and_chinese_ones_match_anywhere() {
        let keywords = Keywords::new(&["rm", "Drop Table", "删除"].map(String::from));
        for (text, found) in [
            ("please confirm the format", None),
            ("rmdir, érm and my_rm", None),
            ("RM -rf it", Some("rm")),
            ("用ｒｍ清理", Some("rm")),
            ("r\u{200b}m it", Some("rm")),
            ("drop\n table users", Some("Drop Table")),
            ("请把它删除掉", Some("删除")),
        ] {
            assert_eq!(keywords.in_text(text), found, "{text}");
        }
    }
}
