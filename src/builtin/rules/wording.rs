//! What a sentence says in so many words: that it is a rule, that it is for good, that it permits.

use crate::base::language::{Phrase, sentences};
use crate::base::text::is_han;

/// Whether the sentence is plainly worded as a standing rule.
pub fn is_rule(sentence: &str) -> bool {
    let is_plain = || Phrase::PlainRule.is_in(sentence);
    let is_general = || {
        Phrase::BroadRule.is_in(sentence)
            || (Phrase::GeneralRule.is_in(sentence) && !Phrase::ProgrammersWords.is_in(sentence))
    };
    let is_worded_so = Phrase::WeightyRule.is_in(sentence)
        || is_plain()
        || (is_general() && !Phrase::PointsAtTask.is_in(sentence));
    if !is_worded_so
        || Phrase::AsksToForget.is_in(sentence)
        || (Phrase::Idiom.is_in(sentence)
            && !Phrase::PlainRule.is_in(&Phrase::Idiom.replaced(sentence, "_")))
    {
        return false;
    }
    // A stale restriction costs a question, but a stale order or permission does harm.
    let is_lasting = is_plain() && Phrase::ForGood.is_in(sentence);
    if sentences::is_question(sentence) {
        return is_plain()
            && Phrase::PoliteOrder.is_in(sentence)
            && !Phrase::WantsAnAnswer.is_in(sentence);
    }
    is_lasting || !(is_permission(sentence) || Phrase::OneOff.is_in(sentence))
}

/// Whether it has a word that rules have. Our phrases are English and Chinese, so they cannot rule out a line in another script.
pub fn has_rule_word(line: &str) -> bool {
    Phrase::MayBeRule.is_in(line)
        || line
            .chars()
            .any(|c| c.is_alphabetic() && !c.is_ascii() && !is_han(c))
}

/// Whether it is worth a model call at once. About one real message in ten is.
pub fn may_be_rule(line: &str) -> bool {
    Phrase::MayBeOrdered.is_in(line) && !sentences::is_question(line)
}

/// Says that it is for good, and so outlives its conversation in any host.
pub fn is_for_good(text: &str) -> bool {
    Phrase::ForGood.is_in(text) && !Phrase::ForThisConversation.is_in(text)
}

/// Forbids something only for the moment: "not yet", "for now".
pub fn is_for_now(text: &str) -> bool {
    Phrase::ForNow.is_in(text) && !is_for_good(text)
}

/// Forbids something until the owner gives the word, or until something has happened.
pub fn awaits_release(text: &str) -> bool {
    (Phrase::ForNow.is_in(text) || Phrase::Until.is_in(text)) && !is_for_good(text)
}

/// Allows something, and sets no limit to it.
pub fn is_permission(text: &str) -> bool {
    Phrase::Permits.is_in(text) && !Phrase::Limits.is_in(&Phrase::Permits.replaced(text, " "))
}
