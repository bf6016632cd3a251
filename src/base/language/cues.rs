//! What a sentence does: decide, pass the time, or state something exact.

use super::phrases::Phrase;
use super::sentences::is_question;

pub fn is_decision(sentence: &str) -> bool {
    Phrase::Decision.is_in(sentence)
        && !is_question(sentence)
        && !Phrase::Hedges.is_in(sentence)
        && !Phrase::OpenPoint.is_in(sentence)
}

pub fn is_small_talk(sentence: &str) -> bool {
    sentence.chars().count() <= 60 && Phrase::SmallTalk.is_in(sentence) && !is_decision(sentence)
}

/// A ticket, a date or an amount. A name or a bare number is not enough.
pub fn has_exact_value(sentence: &str) -> bool {
    [Phrase::Ticket, Phrase::Date, Phrase::Amount]
        .iter()
        .any(|kind| kind.is_in(sentence))
}

/// How exact the numbers and names in a sentence are. 0 means that it has none.
pub fn exactness(sentence: &str) -> f32 {
    const WEIGHTS: [(Phrase, f32); 5] = [
        (Phrase::Ticket, 3.0),
        (Phrase::Date, 2.0),
        (Phrase::Amount, 1.5),
        (Phrase::Digit, 0.8),
        (Phrase::Name, 0.8),
    ];
    let sentence = Phrase::Numbering.replaced(sentence, "");
    WEIGHTS
        .iter()
        .filter(|(kind, _)| kind.is_in(&sentence))
        .map(|(_, weight)| weight)
        .sum()
}
