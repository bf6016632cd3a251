//! Decides whether the notes bear on a message at all. For most messages they do not.
//!
//! A score cannot tell, since it depends on how many notes there are. What tells is how much of the
//! message one place in the notes accounts for, and whether through more than everyday words.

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

pub fn bears_on(query: &Query, hits: &[Hit]) -> bool {
    hits.iter()
        .take(10)
        .any(|hit| is_enough(query, &overlap(query, hit)))
}

fn is_enough(
    query: &Query,
    &Overlap {
        coverage,
        telling,
        has_date,
    }: &Overlap,
) -> bool {
    if !query.names.is_empty()
        && query.is_question
        && query.concepts.len() <= 16
        && (coverage > 0.0 || has_date)
    {
        return true;
    }
    let is_short = query.concepts.len() <= 8;
    // Each row is a coverage, and the telling words that are needed with it.
    let enough: &[(f32, f32)] = match (query.is_question, query.looks_back) {
        (true, true) if is_short && has_date => return true,
        (true, true) if is_short => &[(0.35, 0.0), (0.15, 0.4)],
        (true, true) => &[(0.4, 0.0), (0.22, 0.8)],
        (true, false) => &[(0.45, 0.8), (0.3, 1.5)],
        (false, _) => &[(0.55, 0.8), (0.35, 1.5), (0.25, 4.0)],
    };
    enough.iter().any(|(least_coverage, least_telling)| {
        coverage >= *least_coverage && telling >= *least_telling
    })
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
