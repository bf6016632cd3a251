//! Exact copies of what tool calls destroyed, and putting them back.
//!
//! Under `<state>/clawhooks/undo/`, `objects/` holds each content once, `open/` the calls that have not
//! ended, and `calls/` those that lost something.

mod copies;
mod entry;
pub(crate) mod hook;
mod keeper;
mod record;
mod restore;
mod targets;
mod upkeep;

pub use copies::{Copies, Limits};
pub use entry::{Entry, Gap};
pub use record::{CopyId, LostWork};
pub use restore::Restored;
