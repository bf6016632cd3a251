//! Names a note after what the conversation was mainly about.

use foldhash::{HashMap, HashSet};
use unicode_normalization::UnicodeNormalization;

use super::message::{Message, Role};
use crate::base::language::{Phrase, cues, lexicon, sentences, words};
use crate::base::{redact, text};

const NEGATING_MESSAGES: usize = 20;
const MAX_WORDS: usize = 4;
/// A Chinese character counts as two.
const MAX_WIDTH: usize = 40;
/// What follows in a longer message was probably pasted.
const SCANNED_BYTES: usize = 1500;

/// How much each term says about the subject.
pub struct TopicWeights(HashMap<String, f32>);

impl TopicWeights {
    /// Terms count for more if they recur, if they open the conversation, and if a decision names them.
    pub fn of(messages: &[Message]) -> Self {
        let mut counts: HashMap<String, f32> = HashMap::default();
        let mut opening = HashSet::default();
        let mut decided = HashSet::default();
        let mut shapes = HashSet::default();
        for message in messages {
            for sentence in sentences::split(start_of(message)) {
                if cues::is_small_talk(sentence) || !shapes.insert(shape(sentence)) {
                    continue;
                }
                let terms: HashSet<_> = words::telling_terms(sentence).into_iter().collect();
                if message.is_from_person() && opening.len() < 3 {
                    opening.extend(terms.clone());
                }
                if cues::is_decision(sentence) {
                    decided.extend(terms.clone());
                }
                for term in terms {
                    *counts.entry(term).or_default() +=
                        if message.is_from_person() { 1.0 } else { 0.5 };
                }
            }
        }
        for (term, count) in &mut counts {
            let emphasis =
                1.0 + f32::from(opening.contains(term)) + 0.7 * f32::from(decided.contains(term));
            *count = count.ln_1p() * emphasis;
        }
        let top = counts.values().copied().fold(f32::MIN_POSITIVE, f32::max);
        Self(
            counts
                .into_iter()
                .map(|(term, score)| (term, score / top))
                .collect(),
        )
    }

    /// The weights of the text's terms, each from 0 to 1, the highest first.
    pub fn weights(&self, text: &str) -> Vec<f32> {
        let terms: HashSet<_> = words::telling_terms(text).into_iter().collect();
        let mut weights: Vec<_> = terms
            .iter()
            .filter_map(|term| self.0.get(term).copied())
            .collect();
        weights.sort_by(|a, b| b.total_cmp(a));
        weights
    }
}

pub fn start_of(message: &Message) -> &str {
    &message.text[..message.text.floor_char_boundary(SCANNED_BYTES)]
}

/// Sentences that differ only in their numbers have the same shape.
pub fn shape(sentence: &str) -> String {
    sentence.chars().filter(|c| c.is_alphabetic()).collect()
}

/// The words that say most about the conversation, in the order in which they were first said.
pub fn name_from_messages(messages: &[Message]) -> Option<String> {
    let topics = TopicWeights::of(messages);
    let people = messages.iter().filter(|message| message.is_from_person());
    let replies = messages
        .iter()
        .filter(|message| message.role == Role::Assistant);
    let mut seen = HashSet::default();
    let mut candidates = Vec::new();
    for word in people
        .chain(replies)
        .flat_map(|message| ordinary_words(start_of(message)))
    {
        if seen.insert(lexicon::stem(&word)) {
            let weights = topics.weights(&word);
            let score = weights.iter().take(2).sum::<f32>() / weights.len().clamp(1, 2) as f32;
            candidates.push((candidates.len(), score, word));
        }
    }
    candidates.sort_by(|a, b| b.1.total_cmp(&a.1));
    candidates.truncate(MAX_WORDS);
    // A single word is a poor name, so a short conversation gets the words around it too.
    let floor = if messages.len() > 4 {
        candidates.first()?.1 / 2.0
    } else {
        0.0
    };
    candidates.retain(|(_, score, _)| *score >= floor);
    let mut room = MAX_WIDTH;
    candidates.retain(|(_, _, word)| take_room(&mut room, word));
    candidates.sort_by_key(|(position, ..)| *position);
    let mut name: Vec<_> = candidates.into_iter().map(|(_, _, word)| word).collect();
    // "Don't delete mail" must not become "delete-mail".
    let said = messages.iter().filter(|message| message.is_from_person());
    let opening: String = said
        .take(NEGATING_MESSAGES)
        .map(|message| text::fold(start_of(message)) + "\n")
        .collect();
    let negated = Phrase::NegatedWord
        .regex()
        .captures_iter(&opening)
        .find_map(|found| {
            name.iter()
                .position(|word| found.name("word").is_some_and(|it| it.as_str() == word))
        });
    if let Some(index) = negated.filter(|_| !name.iter().any(|word| word == "never")) {
        name.insert(index, "not".into());
    }
    join(name)
}

/// A model's answer, which may hold anything, as a safe file name.
pub fn name_from_answer(answer: &str) -> Option<String> {
    let mut words = ordinary_words(&redact::mask(answer.trim().lines().next()?));
    let mut room = MAX_WIDTH;
    words.truncate(MAX_WORDS);
    words.retain(|word| take_room(&mut room, word));
    join(words)
}

fn take_room(room: &mut usize, word: &str) -> bool {
    let width: usize = word
        .chars()
        .map(|c| if words::is_unspaced(c) { 2 } else { 1 })
        .sum();
    let fits = width <= *room;
    if fits {
        *room = room.saturating_sub(width + 1);
    }
    fits
}

fn join(words: Vec<String>) -> Option<String> {
    if words.is_empty() {
        None
    } else {
        Some(words.join("-"))
    }
}

/// Masking cannot catch every secret, so a name takes nothing that looks like one or follows a word for one.
fn ordinary_words(text: &str) -> Vec<String> {
    regex!(
        UNSAFE = {
            let label = r"\b(?:pass(?:word|phrase|code)?|pwd?|pin|secret|token|key|seed|mnemonic|login)\b|密码|密碼|口令|密钥|私钥|助记词";
            let joined = r"[!-~]*(?:[0-9_@#$%^&*+=\\|~]|[a-z][!.:/?][a-z])[!-~]*";
            format!(r"(?i)(?:{label})[^\n]*|{joined}")
        }
    );
    let text = text.replace(redact::MARKER, " ");
    let mut found = Vec::new();
    for word in words::split(&UNSAFE.replace_all(&text, " ")) {
        if word.starts_with(words::is_unspaced) {
            let pieces = words::between_stop_words(word, true)
                .into_iter()
                .map(|piece| with_negation(piece, word))
                .filter(|piece| piece.chars().count() > 1);
            found.extend(pieces.map(|piece| piece.chars().take(12).collect::<String>()));
        } else if is_ordinary(word) && words::term(word).is_some() {
            found.push(if word.is_ascii() {
                word.to_ascii_lowercase()
            } else {
                text::fold(word).nfc().collect()
            });
        }
    }
    found
}

/// A piece of a stretch of Chinese, with the negation that stands before it, without which it would say the opposite.
fn with_negation<'t>(piece: &'t str, stretch: &'t str) -> &'t str {
    let start = piece.as_ptr() as usize - stretch.as_ptr() as usize;
    let negation = Phrase::EndsInNegation.start_in(&stretch[..start]);
    &stretch[negation.unwrap_or(start)..start + piece.len()]
}

/// Letters only, in a usual case, and either short or possible to pronounce.
fn is_ordinary(word: &str) -> bool {
    let case_changes = word
        .as_bytes()
        .windows(2)
        .filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    let lower = word.to_lowercase();
    let longest_consonants = lower
        .split(|c: char| "aeiouy".contains(c) || !c.is_ascii())
        .map(str::len)
        .max();
    (2..=16).contains(&word.chars().count())
        && word.chars().all(char::is_alphabetic)
        && case_changes.count() <= 1
        && longest_consonants <= Some(4)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_answer_gives_a_safe_name() {
        assert_eq!(
            name_from_answer("\"../../API Design\"\nIt fits because…").unwrap(),
            "api-design"
        );
        assert_eq!(
            name_from_answer("帮我看一下数据库迁移，ＯＫ").unwrap(),
            "数据库迁移"
        );
        assert_eq!(
            name_from_answer(&"长".repeat(500)).unwrap().chars().count(),
            12
        );
        assert_eq!(name_from_answer("🎉 ..."), None);
    }

    #[test]
    fn a_name_keeps_its_negation() {
        let said = Message::new(Role::User, "Do not cancel the Lisbon booking");
        assert_eq!(
            name_from_messages(&[said]).unwrap(),
            "not-cancel-lisbon-booking"
        );
    }

    #[test]
    fn a_name_takes_only_ordinary_words() {
        for text in [
            "Router setup Xk7dummyQ92vLp",
            "router setup, login is correcthorse",
            "router setup qZxWvBnM tr0ub4dor&x",
            "router setup 口令芝麻开门",
        ] {
            assert_eq!(
                name_from_messages(&[Message::new(Role::User, text)]).unwrap(),
                "router-setup",
                "{text}"
            );
        }
    }
}
