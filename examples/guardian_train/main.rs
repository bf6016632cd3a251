//! Trains the weights of compact-guardian's rule scorer and writes them into the source tree.
//!
//! `cargo run --release --example guardian_train -- TURNS.jsonl PROMPTS.jsonl [--mistakes]`
//!
//! Cross-validation picks the threshold. Nothing that `guardian_eval` measures on is used here.
//! The same input gives the same weights.

#[path = "../guardian_corpus/mod.rs"]
mod corpus;
mod frames;
mod model;
mod training_set;

use std::collections::BTreeMap;
use std::error::Error;

use clawhooks::rule_scorer::{Certainty, Scorer, WEIGHTS};
use corpus::Tally;
use training_set::{FOLDS, TrainingSet};

/// The threshold is the lowest at which no more than this share of real ordinary turns is quoted,
/// as a mean over the people who typed them.
const QUOTED_SHARE: f32 = 0.05;
const WEIGHTS_FILE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/src/builtin/compact_guardian/rules/weights.bin"
);

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Weights, and the part of the training set that they have not seen.
struct Fold {
    weights: Box<[f32; WEIGHTS]>,
    unseen: TrainingSet,
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [turns, prompts, ..] = &arguments[..] else {
        return Err("usage: guardian_train TURNS.jsonl PROMPTS.jsonl [--mistakes]".into());
    };
    let written = TrainingSet {
        rules: corpus::turns("train", "rules")?,
        ordinary: corpus::turns("train", "ordinary")?,
        prompts: corpus::public_prompts(prompts, 0)?,
        real: corpus::real_turns(turns, false)?,
    };
    let framed = TrainingSet {
        rules: frames::filled("frames-rules", 14)?,
        ordinary: frames::filled("frames-ordinary", 20)?,
        ..TrainingSet::default()
    };
    let random = &mut fastrand::Rng::with_seed(1);
    let mut folds = Vec::new();
    for fold in 0..FOLDS {
        let weights = written.part(|other| other != fold).train(&framed, random);
        folds.push(Fold {
            weights,
            unseen: written.part(|other| other == fold),
        });
    }
    let threshold = threshold(&folds)?;
    println!(
        "{}threshold {threshold:.1}",
        cross_validate(&folds, threshold)?
    );
    Ok(fs_err::write(
        WEIGHTS_FILE,
        encode(&written.train(&framed, random), threshold)?,
    )?)
}

fn encode(weights: &[f32; WEIGHTS], threshold: f32) -> Result<Vec<u8>> {
    Ok(Scorer::encode(weights, threshold)
        .ok_or("a weight does not fit in a byte: lower WEIGHT_SCALE")?)
}

fn rules_in(weights_file: &[u8], text: &str) -> Vec<String> {
    let lines = Scorer::decode(weights_file)
        .expect("it was just encoded")
        .read(text, usize::MAX);
    lines
        .into_iter()
        .filter(|line| line.certainty >= Certainty::Likely)
        .map(|line| line.text)
        .collect()
}

fn threshold(folds: &[Fold]) -> Result<f32> {
    for tenths in -30..60 {
        let threshold = tenths as f32 / 10.0;
        let mut by_owner: BTreeMap<&str, Vec<bool>> = BTreeMap::new();
        for fold in folds {
            let file = encode(&fold.weights, threshold)?;
            for turn in fold
                .unseen
                .real
                .iter()
                .filter(|turn| turn.sampled && turn.label == "ordinary")
            {
                by_owner
                    .entry(turn.owner())
                    .or_default()
                    .push(!rules_in(&file, &turn.text).is_empty());
            }
        }
        let share = |quoted: &Vec<bool>| {
            quoted.iter().filter(|is| **is).count() as f32 / quoted.len() as f32
        };
        if by_owner.values().map(share).sum::<f32>() / by_owner.len() as f32 <= QUOTED_SHARE {
            return Ok(threshold);
        }
    }
    Err("too many ordinary turns are quoted at every threshold".into())
}

fn cross_validate(folds: &[Fold], threshold: f32) -> Result<Tally> {
    let random = &mut fastrand::Rng::with_seed(2);
    let mut tally = Tally::default();
    for Fold { weights, unseen } in folds {
        let file = encode(weights, threshold)?;
        for rule in &unseen.rules {
            for (place, turn) in [("alone", rule), ("buried", &unseen.buried(rule, random))] {
                let row = format!("written rules kept, {}, {place}", corpus::language(rule));
                tally.count(&row, Some(rule), &rules_in(&file, turn));
            }
        }
        for turn in &unseen.ordinary {
            tally.count(
                &format!("written turns quoted, {}", corpus::language(turn)),
                None,
                &rules_in(&file, turn),
            );
        }
        for prompt in &unseen.prompts {
            tally.count("public prompts quoted", None, &rules_in(&file, prompt));
        }
        for turn in &unseen.real {
            tally.count_real(turn, &rules_in(&file, &turn.text));
        }
    }
    Ok(tally)
}
