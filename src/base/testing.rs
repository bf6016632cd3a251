//! Helpers for unit tests.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

/// Property tests run the same cases every time. `CLAWHOOKS_FUZZ=1000` runs a thousand times as many.
pub fn seeded(cases: u32) -> Config {
    let factor =
        std::env::var("CLAWHOOKS_FUZZ").map_or(1, |factor| factor.parse().expect("a number"));
    Config {
        cases: cases * factor,
        rng_seed: RngSeed::Fixed(20270101),
        failure_persistence: None,
        ..Config::default()
    }
}

/// One of the samples after a few cuts, with pieces of the others or awkward characters spliced in.
pub fn mangled(samples: &'static [&'static str]) -> impl Strategy<Value = String> {
    let odd = r#"[{}\[\]()<>"'`\\$:,#*&|=/@. \n\r\t\x00\u{feff}\u{2028}你é😀İ-]{0,3}"#;
    let edit = (
        any::<[Index; 3]>(),
        0..12usize,
        prop_oneof![odd, select(samples).prop_map(String::from)],
    );
    (select(samples), prop::collection::vec(edit, 0..6)).prop_map(|(sample, edits)| {
        let mut text: Vec<char> = sample.chars().collect();
        for ([at, from, length], cut, piece) in edits {
            let (start, piece) = (at.index(text.len() + 1), piece.chars().collect::<Vec<_>>());
            let piece = &piece[from.index(piece.len() + 1)..];
            text.splice(
                start..text.len().min(start + cut),
                piece[..length.index(piece.len() + 1)].iter().copied(),
            );
        }
        text.into_iter().collect()
    })
}
