//! Decides whether the notes bear on a message at all. For most messages they do not.
//!
//! A score cannot tell, since it depends on how many notes there are. What tells is how much of the
//! message one place in the notes accounts for, and whether through more than everyday words.

use super::intent::Intent;
use super::query::{Kind, Query};
use super::rank::Hit;

/// How well one place in the notes matches.
struct Overlap {
    /// The share of the message that it accounts for, from 0 to 1.
    coverage: f32,
    /// How many words they share that are not everyday ones.
    telling: f32,
    has_date: bool,
}

pub fn bears_on(intent: Intent, query: &Query, hits: &[Hit]) -> bool {
    let mut overlaps = hits.iter().take(10).map(|hit| overlap(query, hit));
    match intent {
        Intent::Nothing => false,
        Intent::Past => overlaps.any(|it| {
            it.has_date
                || it.telling > 0.0
                || it.coverage >= 0.2
                || (it.coverage > 0.0 && !query.names.is_empty())
        }),
        Intent::Fact => overlaps.any(|it| {
            (it.coverage >= 0.45 && it.telling >= 0.8) || (it.coverage >= 0.3 && it.telling >= 1.5)
        }),
    }
}

fn overlap(query: &Query, hit: &Hit) -> Overlap {
    let mut whole: f32 = query.left_out.iter().map(|kind| size(*kind)).sum();
    let mut overlap = Overlap {
        coverage: 0.0,
        telling: 0.0,
        has_date: false,
    };
    for (concept, strength) in query.concepts.iter().zip(&hit.nearby) {
        whole += size(concept.kind);
        overlap.coverage += strength * credit(concept.kind);
        match concept.kind {
            Kind::Word => overlap.telling += strength,
            Kind::Pair => overlap.telling += strength * 0.8,
            Kind::Date => overlap.has_date |= *strength > 0.0,
            _ => {}
        }
    }
    overlap.coverage /= whole.max(0.5);
    overlap
}

/// How much of a message a concept is. Chinese is measured by its characters, since most pairs are no words.
fn size(kind: Kind) -> f32 {
    match kind {
        Kind::Word => 1.0,
        Kind::Common | Kind::Character => 0.5,
        Kind::Pair | Kind::CommonPair | Kind::Name | Kind::Date => 0.0,
    }
}

/// How much of that a match accounts for. A character counts in full only together with a pair.
fn credit(kind: Kind) -> f32 {
    match kind {
        Kind::Pair => 0.4,
        Kind::CommonPair => 0.2,
        Kind::Character => 0.25,
        _ => size(kind),
    }
}
