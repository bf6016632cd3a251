//! Finds the standing rules in what a user typed, in English and Chinese, with no model call.
//!
//! A turn is cut into clauses, a linear model scores every short run of them, and the best runs
//! are widened to whole sentences. `examples/guardian_train` makes the model's weights.

pub mod features;
mod lexicon;
mod pasted;
pub mod select;
mod sentences;
#[cfg(test)]
mod tests;
mod tokens;
pub mod turn;

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use features::{Evidence, WEIGHTS};
use turn::Turn;

/// A stored weight is the real one times this.
pub const WEIGHT_SCALE: f32 = 48.0;

static MODEL: &[u8; WEIGHTS] = include_bytes!("weights.bin");

static CUES: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let cues = "never |always |don't |don’t |do not |from now on|going forward|ask me|before you|i prefer|by the way|btw|\
                不要|别再|禁止|以后|今后|一律|必须|先问|记住";
    AhoCorasick::builder().ascii_case_insensitive(true).build(cues.split('|')).expect("the cues are few")
});

/// A standing rule, word for word.
#[derive(Debug, PartialEq)]
pub struct Found<'a> {
    pub text: &'a str,
    /// From 0 up: the higher, the surer.
    pub score: f32,
}

/// The standing rules of one user turn, in order.
///
/// About `close_reading` bytes at its two ends are scored in full. Between them, where a very long
/// turn is nearly always pasted matter, only sentences with a plain cue such as "never" are.
pub fn find(text: &str, close_reading: usize) -> Vec<Found<'_>> {
    let middle = close_reading / 2..text.len().saturating_sub(close_reading / 2);
    let has_cue = |sentence: &Range<usize>| CUES.is_match(&text[sentence.clone()]);
    if middle.start == 0 && !has_cue(&middle) {
        return Vec::new();
    }
    let turn =
        Turn::read(text, |sentence| sentence.start < middle.start || sentence.end > middle.end || has_cue(sentence));
    let mut passages = Vec::new();
    features::passages(&turn, |run, Score(sum)| passages.push((run, sum / WEIGHT_SCALE)));
    let rules = select::select(&turn, passages).into_iter();
    rules.map(|(range, score)| Found { text: text[range].trim_end(), score }).collect()
}

#[derive(Default)]
struct Score(f32);

impl Evidence for Score {
    fn add(&mut self, weight_index: usize) {
        self.0 += f32::from(MODEL[weight_index].cast_signed());
    }

    fn absorb(&mut self, other: &Self, scale: f32) {
        self.0 += other.0 * scale;
    }
}
