//! What a sentence says in so many words: that it is a rule, that it is for good, that it permits.

use crate::base::language::{phrase, says, sentences};

/// Whether the sentence is plainly worded as a standing rule.
pub fn is_rule(sentence: &str) -> bool {
    let is_plain = || says("plain-rule", sentence);
    let is_general = || {
        says("broad-rule", sentence)
            || (says("general-rule", sentence) && !says("programmers-words", sentence))
    };
    let is_worded_so = says("weighty-rule", sentence)
        || is_plain()
        || (is_general() && !says("points-at-task", sentence));
    if !is_worded_so
        || says("asks-to-forget", sentence)
        || (says("idiom", sentence)
            && !says("plain-rule", &phrase("idiom").replace_all(sentence, "_")))
    {
        return false;
    }
    // A stale restriction costs a question, but a stale order or permission does harm.
    let is_lasting = is_plain() && says("for-good", sentence);
    if sentences::is_question(sentence) {
        return is_plain() && says("polite-order", sentence) && !says("wants-an-answer", sentence);
    }
    is_lasting || !(is_permission(sentence) || says("one-off", sentence))
}

/// Says that it is for good, and so outlives its conversation in any host.
pub fn is_for_good(text: &str) -> bool {
    says("for-good", text) && !says("for-this-conversation", text)
}

/// Forbids something only for the moment: "not yet", "for now".
pub fn is_for_now(text: &str) -> bool {
    says("for-now", text) && !is_for_good(text)
}

/// Forbids something until the owner gives the word, or until something has happened.
pub fn awaits_release(text: &str) -> bool {
    (says("for-now", text) || says("until", text)) && !is_for_good(text)
}

/// Allows something, and sets no limit to it.
pub fn is_permission(text: &str) -> bool {
    says("permits", text) && !says("limits", &phrase("permits").replace_all(text, " "))
}
