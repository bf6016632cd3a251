//! Scores a turn with a set of trained weights.

use super::cues::margin;
use super::features::{Evidence, WEIGHTS, passages};
use super::regions::regions;
use super::select::{Certainty, select};
use super::turn::Turn;

/// A stored weight is the real one times this, in one signed byte.
const WEIGHT_SCALE: f32 = 40.0;

/// A rule, or else one sentence, word for word.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    /// The user's words.
    pub text: String,
    /// The higher, the surer. A rule scores 0 or more.
    pub score: f32,
    /// Whether it is a standing rule.
    pub certainty: Certainty,
}

/// The local judge of what is a standing rule.
#[derive(Clone, Copy)]
pub struct Scorer<'a> {
    weights: &'a [u8],
    threshold: f32,
}

impl<'a> Scorer<'a> {
    /// With the weights that `examples/guardian_train` last wrote.
    pub fn trained() -> Scorer<'static> {
        Scorer::decode(include_bytes!("weights.bin")).expect("the trainer wrote the file")
    }

    /// The bytes of a weights file, or `None` if a weight is too large for it.
    pub fn encode(weights: &[f32; WEIGHTS], threshold: f32) -> Option<Vec<u8>> {
        let mut bytes = Vec::with_capacity(WEIGHTS + 4);
        for weight in weights {
            bytes.push(
                i8::try_from((weight * WEIGHT_SCALE).round() as i32)
                    .ok()?
                    .cast_unsigned(),
            );
        }
        bytes.extend(threshold.to_le_bytes());
        Some(bytes)
    }

    /// Reads what [`Scorer::encode`] wrote.
    pub fn decode(bytes: &'a [u8]) -> Option<Self> {
        let (weights, threshold) = bytes.split_at_checked(WEIGHTS)?;
        Some(Self {
            weights,
            threshold: f32::from_le_bytes(threshold.try_into().ok()?),
        })
    }

    /// The user's own words in a turn, in order: each rule as one line, and each other sentence.
    ///
    /// About `close_reading` bytes at the turn's two ends are scored in full. Between them, only the
    /// sentences around a plain cue such as "never" are.
    pub fn read(&self, text: &str, close_reading: usize) -> Vec<Line> {
        let turn = if text.len() <= close_reading {
            Turn::read(text)
        } else {
            Turn::read_regions(text, &regions(text, close_reading / 2))
        };
        let mut scored = Vec::new();
        let empty = WeightSum {
            weights: self.weights,
            sum: 0.0,
        };
        passages(&turn, &empty, |run, evidence| {
            let score = evidence.sum / WEIGHT_SCALE - self.threshold - margin(&turn, &run);
            scored.push((run, score));
        });

        let mut lines = Vec::new();
        for quote in select(&turn, scored) {
            let words = text[quote.range].trim_end();
            let text = match quote.heading {
                Some(heading) => format!("{}\n{words}", &text[heading]),
                None => words.into(),
            };
            lines.push(Line {
                text,
                score: quote.score,
                certainty: quote.certainty,
            });
        }
        lines
    }
}

#[derive(Clone)]
struct WeightSum<'a> {
    weights: &'a [u8],
    sum: f32,
}

impl Evidence for WeightSum<'_> {
    fn add(&mut self, weight_index: usize) {
        self.sum += f32::from(self.weights[weight_index].cast_signed());
    }

    fn absorb(&mut self, other: &Self, scale: f32) {
        self.sum += other.sum * scale;
    }
}
