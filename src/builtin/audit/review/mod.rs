//! Reading the log: search, verification and statistics, in memory that does not grow with it.
//!
//! ```
//! use clawhooks::Places;
//! use clawhooks::audit::review::{Filter, Search, Snapshot, Verification};
//!
//! # let state_dir = tempfile::tempdir()?;
//! let log = Snapshot::take(&Places::new(&state_dir))?;
//! assert!(Verification::of(&log, None, &|_| {})?.ok);
//! let failures = Filter { failed: true, ..Filter::default() };
//! for record in Search::new(&log, failures, &|_| {})?.newest_entries(20)? {
//!     println!("{}: {}", record.entry().who(), record.entry().sentence());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod breaks;
mod calls;
mod checkpoint;
mod digest;
mod entry;
mod evidence;
mod files;
mod filter;
mod finding;
mod outcome;
mod risky;
mod scan;
mod search;
mod sentence;
mod snapshot;
mod stats;
mod story;
mod tally;
#[cfg(test)]
mod tests;
pub(crate) mod times;
mod unusual;
mod verify;

pub use breaks::BreakKind;
pub use digest::{Digest, DigestRequest, Part};
pub use entry::{Entry, Field, StoredEntry};
pub use files::FileChange;
pub use filter::Filter;
pub use finding::{Evidence, Finding, FindingKind};
pub use outcome::CallOutcome;
pub use search::{BadLines, Search};
pub use snapshot::{Block, Snapshot};
pub use stats::Stats;
pub use story::{Story, TurnMark};
pub use tally::{Counts, NameCounts, moments_at};
pub use verify::{Problem, Verification};

pub use super::chain::Hash;
