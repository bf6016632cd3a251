//! Masks secrets by their known shapes and by the words next to them.
//!
//! Randomness alone is never a reason to mask: commit hashes, ids and paths look just as random.

mod cues;
mod json;
mod labelled;
mod labels;
mod links;
mod numbers;

mod phrases;
mod seeds;
mod shapes;
mod spans;
mod tables;
#[cfg(test)]
mod tests;
pub(crate) mod values;

pub use json::mask_json;
pub use shapes::keys_in;
pub(crate) use spans::excerpt;
pub use spans::{MARKER, mask};
