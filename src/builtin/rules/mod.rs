//! The owner's standing rules: finding them in a turn, following their changes, and keeping them.

mod amendments;
pub mod bans;
mod enforced;
pub mod finder;
pub mod guardian;
mod prose;
mod review;
mod room;
mod rule;
mod rule_store;
mod rulebook;
pub mod task;
#[cfg(test)]
mod tests;
pub mod wording;

pub use enforced::{Enforced, bans_of};
pub use review::Review;
pub use room::fitting;
pub use rule::{Reason, Rule};
pub use rule_store::{CorrectionError, RuleStore};
pub use rulebook::{Rulebook, Speech};
