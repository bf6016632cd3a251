//! Turns labelled text into weighted examples, and trains on them.

use clawhooks::rule_scorer::{WEIGHTS, split_sentences};

use crate::corpus::{self, RealTurn};
use crate::model::{Example, Model};

pub const FOLDS: usize = 4;
/// Each rule is shown alone, and inside this many requests.
const BURIALS: usize = 3;
const BURIED_IMPORTANCE: f32 = 0.7;
/// Each sentence of a real ordinary turn is also shown alone.
const SENTENCE_IMPORTANCE: f32 = 0.4;
/// A filled frame counts for less than a turn that was written whole.
const FRAME_IMPORTANCE: f32 = 0.15;
/// A real turn has many passages to learn from, and each step takes one.
const REAL_SHOWINGS: usize = 4;
/// So many models are averaged, each trained on other burials.
const ROUNDS: usize = 3;

#[derive(Default)]
pub struct TrainingSet {
    pub rules: Vec<String>,
    pub ordinary: Vec<String>,
    pub prompts: Vec<String>,
    pub real: Vec<RealTurn>,
}

impl TrainingSet {
    /// The folds that are `wanted`. Neighbouring lines are often alike, and people repeat their own
    /// phrases, so a run of lines, and all of one person's turns, go into the same fold.
    pub fn part(&self, wanted: impl Fn(usize) -> bool) -> Self {
        let pick = |turns: &[String]| {
            let runs = turns
                .chunks(5)
                .enumerate()
                .filter(|(index, _)| wanted(index % FOLDS));
            runs.flat_map(|(_, run)| run.to_vec()).collect()
        };
        let mut owners: Vec<&str> = self.real.iter().map(RealTurn::owner).collect();
        owners.sort_unstable();
        owners.dedup();
        let is_wanted = |turn: &&RealTurn| {
            wanted(owners.partition_point(|owner| *owner < turn.owner()) % FOLDS)
        };
        Self {
            rules: pick(&self.rules),
            ordinary: pick(&self.ordinary),
            prompts: pick(&self.prompts),
            real: self.real.iter().filter(is_wanted).cloned().collect(),
        }
    }

    /// `text` inside a request of its language.
    pub fn buried(&self, text: &str, random: &mut fastrand::Rng) -> String {
        loop {
            let request = match random.u8(0..3) {
                0 => random.choice(&self.prompts),
                1 => random
                    .choice(&self.real)
                    .filter(|turn| turn.label == "ordinary")
                    .map(|turn| &turn.text),
                _ => random.choice(&self.ordinary),
            };
            if let Some(request) = request
                && corpus::is_chinese(request) == corpus::is_chinese(text)
                && request.len() > 30
            {
                return corpus::bury(text, request, random);
            }
        }
    }

    pub fn train(&self, framed: &Self, random: &mut fastrand::Rng) -> Box<[f32; WEIGHTS]> {
        let mut mean = Box::new([0.0; WEIGHTS]);
        for _ in 0..ROUNDS {
            let model = Model::train(&self.examples(framed, random), random);
            for (sum, weight) in mean.iter_mut().zip(model.weights) {
                *sum += weight / ROUNDS as f32;
            }
        }
        mean
    }

    fn examples(&self, framed: &Self, random: &mut fastrand::Rng) -> Vec<Example> {
        let mut examples = Vec::new();
        for (set, importance, burials) in [(self, 1.0, BURIALS), (framed, FRAME_IMPORTANCE, 1)] {
            for rule in &set.rules {
                examples.push(Example::rule(rule, 0..rule.len(), importance));
                for _ in 0..burials {
                    let turn = self.buried(rule, random);
                    let start = turn.find(rule.as_str()).expect("the rule was put there");
                    examples.push(Example::rule(
                        &turn,
                        start..start + rule.len(),
                        importance * BURIED_IMPORTANCE / burials as f32,
                    ));
                }
            }
            for turn in &set.ordinary {
                examples.push(Example::ordinary(turn, importance));
                // Or the model would learn that any change of subject is a rule.
                examples.push(Example::ordinary(
                    &self.buried(turn, random),
                    importance * 0.4,
                ));
            }
        }
        // Or the model would learn that whatever is short is a rule.
        let real_ordinary = self
            .real
            .iter()
            .filter(|turn| turn.label == "ordinary")
            .map(|turn| &turn.text);
        for turn in real_ordinary.chain(&self.prompts) {
            for sentence in split_sentences(turn) {
                examples.push(Example::ordinary(&turn[sentence], SENTENCE_IMPORTANCE));
            }
        }
        for _ in 0..REAL_SHOWINGS {
            examples.extend(
                self.prompts
                    .iter()
                    .map(|prompt| Example::ordinary(prompt, 1.0)),
            );
            examples.extend(self.real.iter().filter_map(real_example));
        }
        examples
    }
}

fn real_example(turn: &RealTurn) -> Option<Example> {
    if turn.label == "ordinary" {
        return Some(Example::ordinary(&turn.text, 1.0));
    }
    let core = turn.core.as_deref()?;
    let start = turn.text.find(core)?;
    Some(Example::rule(&turn.text, start..start + core.len(), 1.0))
}
