//! Reading the log: search, verification and statistics, in memory that does not grow with it.

mod breaks;
mod entry;
mod evidence;
mod filter;
mod findings;
mod scan;
mod search;
mod snapshot;
mod stats;
mod tally;
mod verify;

pub use entry::Entry;
pub use filter::Filter;
pub use findings::Finding;
pub use search::{BadLines, Search};
pub use snapshot::{Block, Snapshot};
pub use stats::Stats;
pub use tally::{Counts, NameCounts, moments_at};
pub use verify::Verdict;

pub use super::chain::Hash;

#[cfg(test)]
mod tests;
