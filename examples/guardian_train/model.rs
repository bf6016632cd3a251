//! Logistic regression over passages, where a turn is judged by its best passage.

use std::ops::Range;

use clawhooks::rule_scorer::{Evidence, WEIGHTS, passages_of};

const EPOCHS: usize = 12;
const LEARNING_RATE: f32 = 0.09;
/// Hiding this share of the features at each step stops the model from leaning on one cue.
const DROPOUT: f32 = 0.3;

#[derive(Clone, Default)]
pub struct Features(Vec<(u32, f32)>);

impl Evidence for Features {
    fn add(&mut self, weight_index: usize) {
        self.0.push((weight_index as u32, 1.0));
    }

    fn absorb(&mut self, other: &Self, scale: f32) {
        self.0
            .extend(other.0.iter().map(|(index, value)| (*index, value * scale)));
    }
}

/// The passages of a rule, of which one must score high, or of a turn where none may.
pub struct Example {
    passages: Vec<Features>,
    /// The passage that covers most of the rule.
    widest: Option<usize>,
    importance: f32,
}

impl Example {
    pub fn ordinary(text: &str, importance: f32) -> Self {
        let passages = passages_of(text)
            .into_iter()
            .map(|(_, features)| features)
            .collect();
        Self {
            passages,
            widest: None,
            importance,
        }
    }

    pub fn rule(text: &str, rule: Range<usize>, importance: f32) -> Self {
        let mut inside = Vec::new();
        let mut widths = Vec::new();
        for (range, features) in passages_of(text) {
            let shared = range
                .end
                .min(rule.end)
                .saturating_sub(range.start.max(rule.start));
            if shared * 2 > range.len() {
                inside.push(features);
                widths.push(2 * shared - range.len());
            }
        }
        let widest = (0..widths.len()).max_by_key(|index| widths[*index]);
        Self {
            passages: inside,
            widest,
            importance,
        }
    }
}

pub struct Model {
    pub weights: Vec<f32>,
}

impl Model {
    /// AdaGrad, with the weights averaged over the later epochs.
    pub fn train(examples: &[Example], random: &mut fastrand::Rng) -> Self {
        let mut model = Self {
            weights: vec![0.0; WEIGHTS],
        };
        let mut squared_gradients = vec![0.5f32; WEIGHTS];
        let mut average = vec![0.0; WEIGHTS];
        let mut order: Vec<&Example> = examples.iter().collect();
        for epoch in 0..EPOCHS {
            random.shuffle(&mut order);
            for example in &order {
                let Some((best, _)) = model.best(example) else {
                    continue;
                };
                let (passage, label) = match example.widest {
                    Some(widest) if epoch == 0 || random.bool() => (widest, 1.0),
                    Some(_) => (best, 1.0),
                    None if random.u8(0..4) == 0 => (random.usize(0..example.passages.len()), 0.0),
                    None => (best, 0.0),
                };
                let shown = example.passages[passage]
                    .0
                    .iter()
                    .filter(|_| random.f32() >= DROPOUT);
                let shown = Features(
                    shown
                        .map(|(at, value)| (*at, value / (1.0 - DROPOUT)))
                        .collect(),
                );
                let error =
                    (1.0 / (1.0 + (-model.score(&shown)).exp()) - label) * example.importance;
                for (index, value) in shown.0 {
                    let (index, gradient) = (index as usize, error * value);
                    squared_gradients[index] += gradient * gradient;
                    model.weights[index] -=
                        LEARNING_RATE * gradient / squared_gradients[index].sqrt();
                }
            }
            if epoch >= EPOCHS / 2 {
                let share = 1.0 / (EPOCHS - EPOCHS / 2) as f32;
                for (sum, weight) in average.iter_mut().zip(&model.weights) {
                    *sum += weight * share;
                }
            }
        }
        Self { weights: average }
    }

    pub fn score(&self, features: &Features) -> f32 {
        features
            .0
            .iter()
            .map(|(index, value)| self.weights[*index as usize] * value)
            .sum()
    }

    /// The index and score of the example's best passage.
    pub fn best(&self, example: &Example) -> Option<(usize, f32)> {
        let scores = example.passages.iter().map(|features| self.score(features));
        scores
            .enumerate()
            .max_by(|left, right| left.1.total_cmp(&right.1))
    }
}
