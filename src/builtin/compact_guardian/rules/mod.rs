//! Finds the standing rules in what a user typed, in English and Chinese, with no model call.
//!
//! A turn is cut into clauses, a linear model scores every short run of them, and the best runs
//! are widened to whole sentences. `examples/guardian_train` makes the model's weights.

pub mod features;
mod lexicon;
mod lists;
mod pasted;
pub mod select;
mod sentences;
#[cfg(test)]
mod tests;
mod tokens;
pub mod turn;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use features::{Evidence, WEIGHTS};
use select::Quote;
use turn::Turn;

/// A stored weight is the real one times this.
pub const WEIGHT_SCALE: f32 = 48.0;

static MODEL: &[u8; WEIGHTS] = include_bytes!("weights.bin");

/// Matching case keeps the search fast, and tells "Don't touch it" from "I don't know".
static CUES: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let cues = "Never |never |NEVER |Always |always |Don't |Don’t |Do not |DO NOT |ease don|ease do not|rom now on|\
                oing forward|sk me |I prefer|y the way|btw|不要|别再|禁止|以后|今后|一律|先问|记住";
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(cues.split('|')).expect("the cues are few")
});
/// How many bytes on each side of a cue are read, and how many cues of one turn.
const AROUND_CUE: usize = 400;
const MAX_CUES: usize = 200;

/// A standing rule, word for word.
#[derive(Debug, PartialEq)]
pub struct Found<'a> {
    pub text: Cow<'a, str>,
    /// From 0 up: the higher, the surer.
    pub score: f32,
}

/// The standing rules of one user turn, in order.
///
/// About `close_reading` bytes at its two ends are scored in full. Between them, where a very long
/// turn is nearly always pasted matter, only the sentences around a plain cue such as "never" are.
pub fn find(text: &str, close_reading: usize) -> Vec<Found<'_>> {
    let turn = if text.len() <= close_reading {
        Turn::read(text)
    } else {
        Turn::read_regions(text, &regions(text, close_reading / 2))
    };
    let mut passages = Vec::with_capacity(turn.clauses.len() * 4);
    features::passages(&turn, |run, Score(sum)| passages.push((run, sum / WEIGHT_SCALE)));
    let found = |Quote { heading, range, score }| {
        let words = text[range].trim_end();
        Found { text: heading.map_or(words.into(), |heading| format!("{}\n{words}", &text[heading]).into()), score }
    };
    select::select(&turn, passages).into_iter().map(found).collect()
}

/// The first and last `edge` bytes of a text, and the surroundings of each cue between them.
fn regions(text: &str, edge: usize) -> Vec<Range<usize>> {
    let tail = text.len() - edge..text.len();
    let cues = CUES.find_iter(text).filter(|cue| (edge..tail.start).contains(&cue.start())).take(MAX_CUES);
    let around = cues.map(|cue| cue.start().saturating_sub(AROUND_CUE)..cue.end() + AROUND_CUE);
    let mut regions: Vec<Range<usize>> = Vec::new();
    for next in std::iter::once(0..edge).chain(around).chain([tail.clone()]) {
        let next = text.floor_char_boundary(next.start)..text.ceil_char_boundary(next.end);
        match regions.last_mut() {
            Some(last) if next.start <= last.end => last.end = last.end.max(next.end),
            _ => regions.push(next),
        }
    }
    regions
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
