//! What is known of English and Chinese: words, stems, sentences, dates, and what phrases mean.
//!
//! The phrases and word lists are data, in this folder's text files.

mod answer;
pub mod cues;
#[cfg(feature = "sqlite")]
pub mod dates;
pub mod lexicon;
pub mod off_record;
mod phrases;
pub mod sentences;
mod texts;
mod topics;
pub mod words;

pub use answer::Answer;
pub use phrases::Phrase;
pub use texts::{Language, Text};
pub use topics::Topics;
