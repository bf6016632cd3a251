//! Tells from its kind whether a message wants anything of the notes. Most do not.

use crate::base::language::{Phrase, sentences};

/// A longer sentence was probably pasted.
const MAX_QUESTION_BYTES: usize = 400;
const SCANNED_BYTES: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Intent {
    /// An order, a remark, or a question about what is on screen.
    Nothing,
    /// Any other question. The notes must match it well.
    Fact,
    /// A question about the past. It gets the best match, even if few words agree.
    Past,
}

/// The strongest intent among the message's sentences, and the text to look for.
pub fn of(message: &str, names_someone: impl Fn(&str) -> bool) -> (Intent, &str) {
    let message = &message[..message.floor_char_boundary(SCANNED_BYTES)];
    let sentences = sentences::split(message);
    let is_short = message.len() <= MAX_QUESTION_BYTES && sentences.len() <= 2;
    let mut best = (Intent::Nothing, message);
    for sentence in sentences
        .into_iter()
        .filter(|sentence| sentence.len() <= MAX_QUESTION_BYTES)
    {
        let intent = match of_sentence(sentence, &names_someone) {
            // Among orders or pasted text, only a clear look back counts.
            _ if !is_short && !Phrase::Recalls.is_in(sentence) => Intent::Nothing,
            intent => intent,
        };
        if intent > best.0 {
            best = (
                intent,
                if is_short && intent == Intent::Past {
                    message
                } else {
                    sentence
                },
            );
        }
    }
    best
}

fn of_sentence(sentence: &str, names_someone: impl Fn(&str) -> bool) -> Intent {
    let is_question = Phrase::QuestionWord.is_in(sentence) || sentences::is_question(sentence);
    let is_order = Phrase::PoliteOrder.is_in(sentence) && !Phrase::WantsAnAnswer.is_in(sentence);
    match (is_question && !is_order, Phrase::Recalls.is_in(sentence)) {
        (true, true) => Intent::Past,
        // As in "book the same hotel as last time".
        (false, true) => Intent::Fact,
        (false, false) => Intent::Nothing,
        _ if names_someone(sentence) => Intent::Past,
        _ if Phrase::OnScreen.is_in(&Phrase::Addresses.replaced(sentence, " ")) => Intent::Nothing,
        _ if Phrase::AsksAboutPast.is_in(sentence) => Intent::Past,
        _ => Intent::Fact,
    }
}

#[cfg(test)]
mod tests {
    use super::Intent::*;

    #[test]
    fn only_a_question_about_facts_or_the_past_wants_notes() {
        for (message, intent) in [
            ("rebase on main now", Nothing),
            ("tests are failing", Nothing),
            ("can you fix the login page?", Nothing),
            ("why did this fail?", Nothing),
            ("did you push?", Nothing),
            ("这个报错是什么意思？", Nothing),
            ("What is the staging database called?", Fact),
            ("Book the same hotel as last time", Fact),
            ("春节订的哪家酒店？", Past),
            ("Where did we stay over the holidays?", Past),
            ("Can you tell me what my dentist is called?", Past),
            ("What was that book that I liked?", Past),
            ("Why did we decide against this cache?", Past),
        ] {
            assert_eq!(super::of(message, |_| false).0, intent, "{message}");
        }
    }
}
