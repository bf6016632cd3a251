//! What the commands do, with the results as data. The command line only parses and prints.
//!
//! ```
//! use clawhooks::Places;
//! use clawhooks::ops::{self, Enable, Installation};
//!
//! # let state_dir = tempfile::tempdir()?;
//! let places = Places::new(&state_dir);
//! ops::enable(&places, None, &[Enable::named("session-memory")])?;
//! let check = ops::check(&Installation::open(&places, None)?);
//! assert!(check.problems.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod check;
pub mod digest;
mod emit;
pub mod gateway;
mod guard;
pub mod guardian;
pub mod hosts;
mod import;
mod info;
mod installation;
pub mod jobs;
mod journal;
mod list;
mod new_hook;
pub mod notes;
mod place;
mod replay;
pub mod rules;
mod status;
mod switch;
pub mod undo;

pub use check::{Check, check};
pub use emit::{Emit, Emitted, emit};
pub use guard::{Explanation, explain_command};
pub use import::{ImportPlan, ImportReport};
pub use info::{HookInfo, info};
pub use installation::Installation;
pub use list::{HookSummary, Listing, bundled, list, recommended};
pub use new_hook::{NewHook, ScriptLanguage, new_hook};
pub use status::{HookStatus, StatusReport, status};
pub use switch::{Enable, Origin, Switched, disable, enable};

pub use crate::runtime::health::{Incident, RunCounts};
pub use crate::scripts::discover::Source;
