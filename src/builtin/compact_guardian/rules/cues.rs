//! How much evidence a passage needs, by the kind of cue that it has and the turn that it is in.
//!
//! The training set is half rules, and real turns are 1% rules, so the weights alone trust long turns
//! too much: each of their many passages is another chance of a mistake.

use std::ops::Range;
use std::sync::LazyLock;

use super::lexicon::{Classes, LEXICON};
use super::tokens::Shape;
use super::turn::Turn;

/// A turn counts as wholly short up to this many words, and as wholly long from four times as many.
const SHORT_TURN_WORDS: f32 = 12.0;
/// A sentence of more bytes than this is more often prose than an instruction.
const LONG_SENTENCE: usize = 160;

/// The strongest sign of a rule among some words.
#[derive(Clone, Copy, PartialEq)]
pub enum Cue {
    /// "always", "in future", "by the way"
    Timeless,
    /// "don't", "ask me", "I prefer"
    Directive,
    None,
}

impl Cue {
    pub fn among(classes: Classes) -> Self {
        static TIMELESS: LazyLock<Classes> =
            LazyLock::new(|| LEXICON.set("lasting standing always whenever never aside"));
        static DIRECTIVE: LazyLock<Classes> = LazyLock::new(|| {
            LEXICON.set("dont quit offlimits approval consult unasked prefer dislike trait")
        });
        if classes & *TIMELESS != 0 {
            Self::Timeless
        } else if classes & *DIRECTIVE != 0 {
            Self::Directive
        } else {
            Self::None
        }
    }
}

/// What is taken off the score of a run of clauses. The figures were chosen by cross-validation.
pub fn margin(turn: &Turn, run: &Range<usize>) -> f32 {
    static PARTICULAR: LazyLock<Classes> = LazyLock::new(|| {
        LEXICON.set("once when") | 1 << Shape::Code as u8 | 1 << Shape::Quotation as u8
    });
    let classes = turn.sentence_classes[turn.clauses[run.start].sentence];
    let cue = Cue::among(classes);
    let length = (turn.words.len() as f32 / SHORT_TURN_WORDS)
        .log2()
        .clamp(0.0, 2.0)
        / 2.0;
    let mut margin = match cue {
        Cue::Timeless => length * 1.0 - 0.75,
        Cue::Directive => length * 1.5 - 0.75,
        Cue::None => length * 2.5,
    };
    if cue != Cue::Timeless && classes & *PARTICULAR != 0 {
        margin += 0.5;
    }
    if turn.sentence_of(run.start).range.len() > LONG_SENTENCE {
        margin += 1.25;
    }
    margin
}
