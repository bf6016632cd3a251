//! The catalogue of what people are told in a chat, in `texts.txt`.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use crate::base::text;

// The build makes `Text`, with a variant for each section.
include!(concat!(env!("OUT_DIR"), "/texts.rs"));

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

    pub(crate) fn say(self, text: Text) -> String {
        self.fill(text, &[])
    }

    /// The text with these values in place of `{0}`, `{1}` and so on.
    pub(crate) fn fill(self, text: Text, values: &[&dyn Display]) -> String {
        let (english, chinese) = text.in_english_and_chinese();
        let template = if self == Self::Zh { chinese } else { english };
        let mut pieces = template.split('{');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for (number, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
            let value = values[number.parse::<usize>().expect("the build checks this")];
            filled += &format!("{value}{rest}");
        }
        filled
    }

    /// A number with its noun. The text has the singular and the plural, parted by `|`, if they differ.
    pub(crate) fn count(self, text: Text, number: usize) -> String {
        let forms = self.fill(text, &[&number]);
        let (one, several) = forms.split_once('|').unwrap_or((&forms, &forms));
        if number == 1 {
            one.into()
        } else {
            several.into()
        }
    }
}
