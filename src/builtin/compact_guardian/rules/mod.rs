//! Finds the standing rules in what a user typed, in English and Chinese, with no model call.
//!
//! A turn is cut into clauses (`turn`), a linear model scores every short run of them (`features`,
//! `scorer`), and the best runs are widened to whole sentences (`select`). Whatever its score, a
//! permission, a question or a one-off order is no rule (`clauses`, `wording`).
//!
//! It is public for the trainer in `examples/guardian_train`. The features change with the weights, in any release.

mod clauses;
mod cues;
mod features;
mod lexicon;
mod lists;
mod pasted;
mod regions;
mod scorer;
mod select;
mod sentences;
#[cfg(test)]
mod tests;
mod tokens;
mod topics;
mod turn;
pub(crate) mod wording;

pub use features::{Evidence, WEIGHTS, passages_of};
pub use scorer::{Line, Scorer};
pub use select::Certainty;
pub use sentences::split_sentences;
pub(crate) use topics::Topics;
