//! The owner's rules: finding them in a turn and in files, keeping them, and holding calls against them.

// A module imports only from the groups above its own.
pub mod check;
mod choices;
mod limits;
mod prose;
mod quote;
pub mod task;
pub mod wording;

pub mod finder;
mod plain;

mod files;
mod rule;
mod turn;

mod amendments;
mod room;

mod rulebook;

mod review;
mod rule_store;

mod in_force;

mod corrections;
mod listing;
mod numbers;

pub mod place;

pub mod learn;

pub mod enforce;

pub mod chat;
mod inherit;

pub mod guardian;

#[cfg(test)]
mod tests;

pub use choices::Choices;
pub use files::RULES_FILE;
pub use in_force::{InForce, main_chat};
pub use inherit::{fork_session, merge_agents};
pub use limits::TaskLimits;
pub use listing::{Listed, ListedSource, is_enforcing};
pub use review::Review;
pub use room::fitting;
pub use rule::{Reason, Rule};
pub use rule_store::RuleStore;
pub use rulebook::{Rulebook, Speech};
