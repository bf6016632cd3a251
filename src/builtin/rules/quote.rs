//! Finds a model's quotation in the words that it is supposed to be from.

use std::ops::Range;

use crate::base::language::sentences;
use crate::base::text;

/// Less than this is found by chance.
const MIN_PARTIAL_BYTES: usize = 6;
const MAX_WIDENED_BYTES: usize = 1000;

/// Texts, cut into sentences.
#[derive(Default)]
pub struct Quotable {
    /// All of them in their comparable form.
    joined: String,
    /// Each sentence with its place in `joined`, and the index of its text.
    sentences: Vec<(String, Range<usize>, usize)>,
}

pub struct Quote {
    /// Whole sentences, since half of one may say the opposite.
    pub words: String,
    /// The indexes of the texts that it is in.
    pub texts: Range<usize>,
}

/// Words without their case, spaces, emphasis and punctuation, none of which a model copies faithfully.
pub fn comparable(words: &str) -> String {
    let is_kept = |c: &char| !c.is_whitespace() && !"*_`#>\"'“”‘’\\-–—.,;:!。、•".contains(*c);
    text::fold(words).chars().filter(is_kept).collect()
}

/// It is the same for the same words, however they are written or numbered.
pub fn id_of_words(words: &str) -> String {
    text::digest(comparable(without_list_mark(words)))[..16].into()
}

pub fn without_list_mark(words: &str) -> &str {
    let words = words.trim();
    let (mark, rest) = words.split_once(char::is_whitespace).unwrap_or_default();
    let is_number = mark
        .strip_suffix(['.', ')'])
        .is_some_and(|number| number.parse::<u16>().is_ok());
    if is_number || (!mark.is_empty() && mark.chars().all(|c| "-*+•#>".contains(c))) {
        rest.trim_start()
    } else {
        words
    }
}

impl Quotable {
    pub fn new<'t>(texts: impl IntoIterator<Item = &'t str>) -> Self {
        let mut all = Self::default();
        for (index, text) in texts.into_iter().enumerate() {
            for sentence in sentences::split(text).into_iter().map(without_list_mark) {
                let start = all.joined.len();
                all.joined += &comparable(sentence);
                all.sentences
                    .push((sentence.into(), start..all.joined.len(), index));
            }
        }
        all
    }

    pub fn find(&self, says: &str) -> Option<Quote> {
        let wanted: String = says
            .lines()
            .map(without_list_mark)
            .map(comparable)
            .collect();
        let mut partial = None;
        for (start, _) in self
            .joined
            .match_indices(&wanted)
            .filter(|_| !wanted.is_empty())
        {
            let end = start + wanted.len();
            let first = self
                .sentences
                .partition_point(|(_, place, _)| place.end <= start);
            let last = self
                .sentences
                .partition_point(|(_, place, _)| place.end < end);
            let (from, to) = (&self.sentences[first], &self.sentences[last]);
            let texts = from.2..to.2 + 1;
            if from.1.start == start && to.1.end == end {
                return Some(Quote {
                    words: without_list_mark(says).into(),
                    texts,
                });
            }
            if partial.is_none() && wanted.len() >= MIN_PARTIAL_BYTES {
                let whole = self.sentences[first..=last]
                    .iter()
                    .map(|(sentence, ..)| sentence.as_str())
                    .collect::<Vec<_>>()
                    .join(" ");
                partial = Some(Quote {
                    words: if whole.len() <= MAX_WIDENED_BYTES {
                        whole
                    } else {
                        says.into()
                    },
                    texts,
                });
            }
        }
        partial
    }
}
