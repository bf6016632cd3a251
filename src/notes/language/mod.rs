//! What is known of English and Chinese: words, stems, sentences and dates.

pub mod cues;
#[cfg(feature = "sqlite")]
pub mod dates;
pub mod lexicon;
pub mod sentences;
pub mod words;
