//! Looks at the files before and after each tool call, keeps exact copies of what changed, and puts them back.
//!
//! Under `<state>/clawhooks/undo/`, `objects/` holds each content once. The rest is on the store: `projects/` names each
//! project's last checkpoint, `open/` has the calls that have not ended, and `calls/` those that changed something.

mod entry;
mod objects;
mod record;

mod databases;
mod keeper;
mod scan;

mod checkpoint;
mod copies;
mod targets;

mod forget;
mod holders;
mod open_call;

mod history;
mod plan;
mod relocate;
mod restore;
mod upkeep;

pub(crate) mod hook;
pub(crate) mod view;

pub use copies::{Copies, Limits};
pub use entry::{Entry, Gap};
pub(crate) use forget::Unwanted;
pub use history::{Choice, History, Turn};
pub use record::{CopyId, LostWork};
pub use restore::Restored;
pub(crate) use targets::project_root;
