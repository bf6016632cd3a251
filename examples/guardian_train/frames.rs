//! Fills sentence frames. The same content appears in rules and in ordinary turns, so the model
//! learns the way of saying it and not the subject.

use std::collections::HashMap;
use std::error::Error;

use crate::corpus;

/// Every frame in the files named `prefix…`, filled `times` times.
pub fn filled(prefix: &str, times: usize) -> Result<Vec<String>, Box<dyn Error>> {
    let lines = corpus::turns("train", "slots")?;
    let slots: HashMap<&str, Vec<&str>> = lines
        .iter()
        .filter_map(|line| line.split_once(": "))
        .map(|(name, choices)| (name, choices.split('|').collect()))
        .collect();
    let mut random = fastrand::Rng::with_seed(3);
    let mut turns = Vec::new();
    for frame in corpus::turns("train", prefix)? {
        for _ in 0..times {
            let mut turn = String::new();
            for (index, part) in frame.split(['{', '}']).enumerate() {
                let unknown = || format!("slots.txt has no {{{part}}}, which \"{frame}\" uses");
                turn += match index % 2 {
                    0 => part,
                    _ => random
                        .choice(slots.get(part).ok_or_else(unknown)?)
                        .unwrap_or(&""),
                };
            }
            turns.push(turn);
        }
    }
    Ok(turns)
}
