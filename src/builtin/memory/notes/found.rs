//! What an index gives back.

use chrono::NaiveDate;

/// How many of a note's matching passages a search shows.
pub const SHOWN_PASSAGES: usize = 3;

/// Text for the model.
pub struct Recalled {
    pub text: String,
    /// The fingerprints of the passages in it.
    pub given: Vec<String>,
}

/// A passage that a search found.
pub struct SearchHit {
    /// The name of its note's file.
    #[cfg(feature = "sqlite")]
    pub note: String,
    pub day: NaiveDate,
    pub role: String,
    pub text: String,
    pub score: f32,
    /// For each word of the search, whether the passage has it.
    #[cfg(feature = "sqlite")]
    pub has_words: Vec<bool>,
    /// Whether the search was a question, which no passage will match word for word.
    #[cfg(feature = "sqlite")]
    pub answers_question: bool,
}
