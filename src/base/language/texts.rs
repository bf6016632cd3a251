//! The catalogue of what people are told in a chat, in `texts.txt`.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use super::sections::{entries, sections};
use crate::base::text;

/// The language of a reply or a notice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    /// English
    #[default]
    En,
    /// Chinese
    Zh,
}

impl Language {
    /// The language in which to answer this text.
    pub fn of(text: &str) -> Self {
        if text.chars().any(text::is_han) {
            Self::Zh
        } else {
            Self::En
        }
    }

    /// The text with this name.
    pub(crate) fn say(self, name: &str) -> String {
        self.fill(name, &[])
    }

    /// The same, with these values in place of `{0}`, `{1}` and so on.
    pub(crate) fn fill(self, name: &str, values: &[&dyn Display]) -> String {
        let mut pieces = self.template(name).split('{');
        let mut filled = pieces.next().unwrap_or_default().replace(r"\n", "\n");
        for (number, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
            let value = values[number.parse::<usize>().expect("the tests read every text")];
            filled += &format!("{value}{}", rest.replace(r"\n", "\n"));
        }
        filled
    }

    /// A number with its noun. The text has the singular and the plural, parted by `|`, if they differ.
    pub(crate) fn count(self, name: &str, number: usize) -> String {
        let forms = self.fill(name, &[&number]);
        let (one, several) = forms.split_once('|').unwrap_or((&forms, &forms));
        if number == 1 {
            one.into()
        } else {
            several.into()
        }
    }

    fn template(self, name: &str) -> &'static str {
        let label = match self {
            Self::En => "en: ",
            Self::Zh => "zh: ",
        };
        let section = sections(TEXTS).find(|(known, _)| *known == name);
        let line =
            section.and_then(|(_, lines)| entries(lines).find_map(|line| line.strip_prefix(label)));
        line.expect("the tests read every text")
    }
}

const TEXTS: &str = include_str!("texts.txt");

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_text_has_the_same_values_in_both_languages() {
        let marks = ["<0>", "<1>", "<2>", "<3>", "<4>"];
        let values = marks.each_ref().map(|mark| mark as &dyn Display);
        for (name, _) in sections(TEXTS) {
            let used =
                |language: Language| marks.map(|mark| language.fill(name, &values).contains(mark));
            assert_eq!(used(Language::En), used(Language::Zh), "{name}");
        }
    }
}
