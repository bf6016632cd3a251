//! A turn as the scorer reads it: sentences, cut into clauses of classified words.

use std::ops::Range;
use std::sync::LazyLock;

use super::lexicon::{Class, Classes, LEXICON, is_listed};
use super::pasted::drop_pasted;
use super::sentences::{Sentence, sentences};
use super::tokens::{Shape, Token, mix, tokens, word_hash};

/// A word, or a phrase of the lexicon.
pub struct Word {
    pub hash: u64,
    pub class: Class,
    /// Its first and last letters or tokens, which it shares with its kin.
    pub parts: [u64; 2],
}

impl Word {
    /// What the word says the text is about, if anything. One Chinese character says too little,
    /// so it counts together with the word before it.
    pub fn topic(&self, hash_before: u64) -> Option<u64> {
        static TOPICAL: LazyLock<Classes> = LazyLock::new(|| {
            LEXICON.set("technical") | 1 << Shape::Word as u8 | 1 << Shape::Capitalised as u8
        });
        if self.class == Shape::Han as Class {
            return Some(mix(hash_before, self.hash));
        }
        (*TOPICAL >> self.class & 1 == 1).then_some(self.hash)
    }
}

pub struct Clause {
    pub range: Range<usize>,
    /// Indexes into [`Turn::words`].
    pub words: Range<usize>,
    pub classes: Classes,
    /// An index into [`Turn::sentences`].
    pub sentence: usize,
}

pub struct Turn<'a> {
    pub text: &'a str,
    pub sentences: Vec<Sentence>,
    pub clauses: Vec<Clause>,
    pub words: Vec<Word>,
    /// The classes of each sentence's words, and of all.
    pub sentence_classes: Vec<Classes>,
    pub classes: Classes,
}

/// A clause has at least this many words before a joining word may end it.
const SHORTEST_JOINED_CLAUSE: usize = 3;

/// People leave out punctuation, so these words start a clause without it.
static CLAUSE_OPENERS: LazyLock<Classes> = LazyLock::new(|| LEXICON.set("aside joint"));

impl<'a> Turn<'a> {
    pub fn read(text: &'a str) -> Self {
        Self::read_regions(text, std::slice::from_ref(&(0..text.len())))
    }

    /// Reads only the sentences within `regions`, which are in order and apart.
    pub fn read_regions(text: &'a str, regions: &[Range<usize>]) -> Self {
        let mut sentences = sentences(text, regions);
        drop_pasted(text, &mut sentences);
        let sentence_classes = vec![0; sentences.len()];
        let mut turn = Self {
            text,
            sentences,
            clauses: Vec::new(),
            words: Vec::new(),
            sentence_classes,
            classes: 0,
        };
        let mut buffer = Vec::new();
        for index in 0..turn.sentences.len() {
            buffer.clear();
            buffer.extend(tokens(&text[turn.sentences[index].range.clone()]));
            turn.add_clauses(index, &buffer);
        }
        turn
    }

    fn add_clauses(&mut self, sentence: usize, mut tokens: &[Token]) {
        let range = self.sentences[sentence].range.clone();
        let text = &self.text[range.clone()];
        let first_clause = self.clauses.len();
        let mut words_so_far = 0;
        let mut previous = Shape::Pause;
        while let Some(first) = tokens.first() {
            if first.shape == Shape::Pause {
                words_so_far = 0;
                tokens = &tokens[1..];
                continue;
            }
            let (class, count) = LEXICON.classify(text, tokens);
            let lost_full_stop = first.shape == Shape::Capitalised
                && previous != Shape::Capitalised
                && is_listed(class)
                && first.range.len() > 1;
            let opens = *CLAUSE_OPENERS >> class & 1 == 1 || lost_full_stop;
            if words_so_far == 0 || (opens && words_so_far >= SHORTEST_JOINED_CLAUSE) {
                let mut start = range.start;
                if let Some(before) = self.clauses[first_clause..].last_mut() {
                    start += first.range.start;
                    before.range.end = start;
                }
                let words = self.words.len()..self.words.len();
                self.clauses.push(Clause {
                    range: start..range.end,
                    words,
                    classes: 0,
                    sentence,
                });
                words_so_far = 0;
            }
            let hash = tokens[1..count]
                .iter()
                .fold(first.hash, |hash, next| mix(hash, next.hash));
            let parts = match &text.as_bytes()[first.range.clone()] {
                letters @ [_, _, _, _, ..]
                    if count == 1 && matches!(first.shape, Shape::Word | Shape::Capitalised) =>
                {
                    [&letters[..4], &letters[letters.len() - 2..]]
                        .map(|part| word_hash(part.iter().copied()))
                }
                _ => [first.hash, tokens[count - 1].hash],
            };
            self.words.push(Word { hash, class, parts });
            let clause = self.clauses.last_mut().expect("a clause is open");
            clause.words.end += 1;
            clause.classes |= 1 << class;
            self.sentence_classes[sentence] |= 1 << class;
            self.classes |= 1 << class;
            words_so_far += 1;
            previous = first.shape;
            tokens = &tokens[count..];
        }
    }

    /// The bytes of a run of clauses.
    pub fn range_of(&self, clauses: &Range<usize>) -> Range<usize> {
        self.clauses[clauses.start].range.start..self.clauses[clauses.end - 1].range.end
    }

    pub fn sentence_of(&self, clause: usize) -> &Sentence {
        &self.sentences[self.clauses[clause].sentence]
    }

    /// The clauses of the sentence that this clause is in.
    pub fn whole_sentence(&self, clause: usize) -> Range<usize> {
        let sentence = self.clauses[clause].sentence;
        let start = self
            .clauses
            .partition_point(|other| other.sentence < sentence);
        start
            ..self
                .clauses
                .partition_point(|other| other.sentence <= sentence)
    }

    pub fn text_of(&self, clauses: &Range<usize>) -> &'a str {
        self.text[self.range_of(clauses)].trim_end()
    }

    /// Whether any of these clauses has a word of one of these classes.
    pub fn has(&self, clauses: &Range<usize>, classes: Classes) -> bool {
        self.clauses[clauses.clone()]
            .iter()
            .any(|clause| clause.classes & classes != 0)
    }

    /// Whether a sentence ends right before this clause. True at both ends of the turn.
    pub fn is_boundary(&self, clause: usize) -> bool {
        clause == 0
            || self
                .clauses
                .get(clause)
                .is_none_or(|c| c.sentence != self.clauses[clause - 1].sentence)
    }
}
