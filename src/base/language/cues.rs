//! What a sentence does: decide, pass the time, or state something exact.

use super::phrases::{phrase, says};
use super::sentences::is_question;

pub fn is_decision(sentence: &str) -> bool {
    says("decision", sentence)
        && !is_question(sentence)
        && !says("hedges", sentence)
        && !says("open-point", sentence)
}

pub fn is_small_talk(sentence: &str) -> bool {
    sentence.chars().count() <= 60 && says("small-talk", sentence) && !is_decision(sentence)
}

/// How exact the numbers and names in a sentence are. 0 means that it has none.
pub fn exactness(sentence: &str) -> f32 {
    const WEIGHTS: [(&str, f32); 5] = [
        ("ticket", 3.0),
        ("date", 2.0),
        ("amount", 1.5),
        ("digit", 0.8),
        ("name", 0.8),
    ];
    let sentence = phrase("numbering").replace_all(sentence, "");
    WEIGHTS
        .iter()
        .filter(|(kind, _)| says(kind, &sentence))
        .map(|(_, weight)| weight)
        .sum()
}
