//! Masks secrets by their known shapes, by the words next to them, and by their exact values where those are known.
//!
//! Randomness alone is never a reason to mask: commit hashes, ids and paths look just as random.

mod cues;
mod exact;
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

pub(crate) use exact::also_mask;
pub use json::{mask_json, rename_members};
pub use shapes::keys_in;
pub(crate) use spans::excerpt;
pub use spans::{MARKER, mask};
