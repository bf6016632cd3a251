//! Trains the weights of compact-guardian's rule scorer and writes them into the source tree.
//!
//! `cargo run --release --example guardian_train -- PROMPTS.jsonl [--mistakes]`
//!
//! Cross-validation picks the threshold. The held-out corpus and the even lines of the prompts
//! are never read here. The same input gives the same weights.

#[path = "../guardian_corpus/mod.rs"]
mod corpus;
mod frames;
mod model;
#[allow(dead_code)]
#[path = "../../src/builtin/compact_guardian/rules/mod.rs"]
mod rules;
#[allow(dead_code)]
#[path = "../../src/text.rs"]
mod text;

use std::error::Error;
use std::ops::Range;

use corpus::Tally;
use model::{Example, Model};
use rules::features::{BIAS, SHORT_TURN, WEIGHTS, passages};
use rules::turn::Turn;

const FOLDS: usize = 5;
/// The threshold is the mean of those that let these percentages of the public prompts through.
/// A single one would depend on a single prompt.
const QUOTED_PERCENT: Range<usize> = 9..15;
/// Each rule is shown alone, and inside this many requests.
const BURIALS: usize = 3;
/// A filled frame counts for less than a turn that was written whole.
const FRAME_IMPORTANCE: f32 = 0.15;
/// A real prompt has many passages to learn from, and each step takes one.
const PUBLIC_SHOWINGS: usize = 5;
/// So many models are averaged, each trained on other burials.
const ROUNDS: usize = 4;
/// Long prompts, with their many passages, set the threshold. A short turn costs little to quote.
const SHORT_TURN_BONUS: f32 = 0.6;
const WEIGHTS_FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/builtin/compact_guardian/rules/weights.bin");

struct Corpus {
    rules: Vec<String>,
    ordinary: Vec<String>,
    public: Vec<String>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let prompts = std::env::args().nth(1).ok_or("usage: guardian_train PROMPTS.jsonl [--mistakes]")?;
    let corpus = Corpus {
        rules: corpus::turns("train", "rules")?,
        ordinary: corpus::turns("train", "ordinary")?,
        public: corpus::public_prompts(&prompts, 0)?,
    };
    let framed = Corpus {
        rules: frames::filled("frames-rules", 14)?,
        ordinary: frames::filled("frames-ordinary", 20)?,
        public: Vec::new(),
    };
    let random = &mut fastrand::Rng::with_seed(1);
    let mut folds: Vec<(Model, Corpus)> = (0..FOLDS)
        .map(|fold| {
            let model = corpus.part(|other| other != fold).train(&framed, random);
            (model, corpus.part(|other| other == fold))
        })
        .collect();
    let threshold = threshold(&folds);
    folds.iter_mut().for_each(|(model, _)| model.weights[BIAS] -= threshold);
    print!("{}", cross_validate(&folds));

    let mut model = corpus.train(&framed, random);
    model.weights[BIAS] -= threshold;
    let stored = model.weights.iter().map(|weight| (weight * rules::WEIGHT_SCALE).round());
    if stored.clone().any(|weight| weight.abs() > f32::from(i8::MAX)) {
        return Err("a weight does not fit in a byte: lower WEIGHT_SCALE".into());
    }
    let bytes: Vec<u8> = stored.map(|weight| (weight as i8).cast_unsigned()).collect();
    Ok(fs_err::write(WEIGHTS_FILE, bytes)?)
}

impl Corpus {
    /// Neighbouring lines are often alike, so they go into the same fold.
    fn part(&self, wanted: impl Fn(usize) -> bool) -> Self {
        let pick = |turns: &[String]| {
            let runs = turns.chunks(5).enumerate().filter(|(index, _)| wanted(index % FOLDS));
            runs.flat_map(|(_, run)| run.to_vec()).collect()
        };
        Self { rules: pick(&self.rules), ordinary: pick(&self.ordinary), public: pick(&self.public) }
    }

    /// `text` inside a request of its language.
    fn buried(&self, text: &str, random: &mut fastrand::Rng) -> String {
        let is_chinese = corpus::is_chinese(text);
        loop {
            let from = if !is_chinese && random.bool() { &self.public } else { &self.ordinary };
            let request = &from[random.usize(0..from.len())];
            if corpus::is_chinese(request) == is_chinese && request.len() > 40 {
                return corpus::bury(text, request, random);
            }
        }
    }

    fn train(&self, framed: &Self, random: &mut fastrand::Rng) -> Model {
        let mut mean = Model { weights: vec![0.0; WEIGHTS] };
        for _ in 0..ROUNDS {
            let model = Model::train(&self.examples(framed, random), random);
            mean.weights.iter_mut().zip(model.weights).for_each(|(sum, weight)| *sum += weight / ROUNDS as f32);
        }
        mean.weights[SHORT_TURN] += SHORT_TURN_BONUS;
        mean
    }

    fn examples(&self, framed: &Self, random: &mut fastrand::Rng) -> Vec<Example> {
        let mut examples = Vec::new();
        for (corpus, importance, burials) in [(self, 1.0, BURIALS), (framed, FRAME_IMPORTANCE, 1)] {
            for rule in &corpus.rules {
                examples.push(Example::rule(rule, 0..rule.len(), importance));
                for _ in 0..burials {
                    let turn = self.buried(rule, random);
                    let start = turn.find(rule.as_str()).expect("the rule was put there");
                    examples.push(Example::rule(&turn, start..start + rule.len(), importance * 1.4 / burials as f32));
                }
            }
            for turn in &corpus.ordinary {
                examples.push(Example::ordinary(turn, importance));
                // Or the model would learn that any change of subject is a rule.
                examples.push(Example::ordinary(&self.buried(turn, random), importance * 0.4));
            }
        }
        for prompt in &self.public {
            examples.extend((0..PUBLIC_SHOWINGS).map(|_| Example::ordinary(prompt, 1.0)));
        }
        examples
    }
}

fn threshold(folds: &[(Model, Corpus)]) -> f32 {
    let mut scores = Vec::new();
    for (model, unseen) in folds {
        let best = |prompt: &String| model.best(&Example::ordinary(prompt, 1.0));
        scores.extend(unseen.public.iter().map(|prompt| best(prompt).map_or(f32::MIN, |b| b.1)));
    }
    scores.sort_by(|left, right| right.total_cmp(left));
    let band = &scores[scores.len() * QUOTED_PERCENT.start / 100..scores.len() * QUOTED_PERCENT.end / 100];
    band.iter().sum::<f32>() / band.len() as f32
}

fn quotes<'a>(model: &Model, text: &'a str) -> Vec<&'a str> {
    let turn = Turn::read(text);
    let mut scored = Vec::new();
    passages(&turn, |run, features| scored.push((run, model.score(&features))));
    rules::select::select(&turn, scored).into_iter().map(|quote| &text[quote.range]).collect()
}

fn cross_validate(folds: &[(Model, Corpus)]) -> Tally {
    let random = &mut fastrand::Rng::with_seed(2);
    let mut tally = Tally::default();
    for (model, unseen) in folds {
        for rule in &unseen.rules {
            for (place, turn) in [("alone", rule), ("buried", &unseen.buried(rule, random))] {
                tally.count(
                    &format!("rules kept, {}, {place}", corpus::language(rule)),
                    Some(rule),
                    &quotes(model, turn),
                );
            }
        }
        for turn in &unseen.ordinary {
            tally.count(&format!("ordinary turns quoted, {}", corpus::language(turn)), None, &quotes(model, turn));
        }
        unseen.public.iter().for_each(|turn| tally.count("public prompts quoted", None, &quotes(model, turn)));
    }
    tally
}
