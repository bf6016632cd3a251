//! What a message asks about.

use std::collections::BTreeSet;

use chrono::NaiveDate;

use super::speakers;
use crate::base::language::{Phrase, dates, lexicon, sentences, words};

/// The rest of a longer message was probably pasted.
const SCANNED_BYTES: usize = 2000;
/// Bounds the work for a long message. The least telling concepts are left out.
const MAX_CONCEPTS: usize = 28;
/// Words that frame a question, and that its answer has no reason to repeat.
const FRAMING: &str = "kind type sort mention many remind rememb recal tell say accord regard various specif like last time talk discuss";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Word,
    /// An everyday word.
    Common,
    /// Two Chinese characters, which may or may not be a word.
    Pair,
    CommonPair,
    Character,
    /// The name of someone who speaks in the notes.
    Name,
    Date,
}

impl Kind {
    pub fn weight(self) -> f32 {
        match self {
            Self::Word => 1.0,
            Self::Date => 0.9,
            Self::Common => 0.72,
            Self::Pair => 0.6,
            Self::CommonPair | Self::Character => 0.3,
            Self::Name => 0.15,
        }
    }
}

/// One thing that a passage may match.
#[derive(Debug)]
pub struct Concept {
    pub kind: Kind,
    /// Any of these is a match.
    pub terms: Vec<String>,
    /// Any of these is a weaker one.
    pub related: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Query {
    pub concepts: Vec<Concept>,
    /// The kinds of the concepts that there was no room for.
    pub left_out: Vec<Kind>,
    /// The speakers whom it names, in lower case.
    pub names: Vec<String>,
    pub is_question: bool,

    pub asks_when: bool,
}

impl Query {
    /// `speakers` are the names of those who speak in the notes.
    pub fn new(message: &str, speakers: &BTreeSet<String>, today: NaiveDate) -> Self {
        let message = &message[..message.floor_char_boundary(SCANNED_BYTES)];
        let mut query = Self {
            is_question: Phrase::QuestionWord.is_in(message)
                || sentences::split(message)
                    .into_iter()
                    .any(sentences::is_question),

            asks_when: Phrase::AsksWhen.is_in(message),
            ..Self::default()
        };
        for word in words::split(message) {
            if word.starts_with(words::is_unspaced) {
                query.add_chinese(word);
            } else {
                query.add_word(word, speakers);
            }
        }
        for period in dates::periods(message, today) {
            query.concepts.push(Concept {
                kind: Kind::Date,
                terms: period.terms,
                related: period.soon_after,
            });
        }
        query
            .concepts
            .sort_by(|a, b| b.kind.weight().total_cmp(&a.kind.weight()));
        if query.concepts.len() > MAX_CONCEPTS {
            query.left_out = query
                .concepts
                .drain(MAX_CONCEPTS..)
                .map(|concept| concept.kind)
                .collect();
        }
        query
    }

    fn add_word(&mut self, word: &str, speakers: &BTreeSet<String>) {
        let Some(term) = words::term(word) else {
            return;
        };
        let lower = word.to_lowercase();
        let is_common = lexicon::is_common(&term);
        let may_be_longer_form = word.starts_with(char::is_uppercase) && !is_common;
        if speakers.contains(&lower)
            || (may_be_longer_form && speakers.iter().any(|name| speakers::is_same(name, &lower)))
        {
            // A word that only starts like a name may still be the subject.
            self.add(
                if speakers.contains(&lower) {
                    Kind::Name
                } else {
                    Kind::Common
                },
                term,
            );
            self.names.push(lower);
        } else if !(self.is_question && FRAMING.split(' ').any(|framing| framing == term)) {
            self.add(if is_common { Kind::Common } else { Kind::Word }, term);
        }
    }

    fn add_chinese(&mut self, stretch: &str) {
        for piece in words::between_stop_words(stretch, false) {
            for pair in words::grams(piece, 2) {
                match words::grams(pair, 1)
                    .into_iter()
                    .filter(|character| lexicon::is_stop(character))
                    .count()
                {
                    0 if !lexicon::is_common(pair) => self.add(Kind::Pair, pair.into()),
                    0 | 1 => self.add(Kind::CommonPair, pair.into()),
                    _ => {}
                }
            }
            for character in words::grams(piece, 1)
                .into_iter()
                .filter(|character| !lexicon::is_stop(character))
            {
                self.add(Kind::Character, character.into());
            }
        }
    }

    fn add(&mut self, kind: Kind, term: String) {
        if self.concepts.iter().all(|concept| concept.terms[0] != term) {
            self.concepts.push(Concept {
                kind,
                related: lexicon::related(&term).to_vec(),
                terms: vec![term],
            });
        }
    }
}
