//! The places that a call is read in, and the limits on looking at them. It only reads.

mod disposable;
mod look;
mod names;
mod paths;
mod place;

pub use disposable::is_made_by_tools;
pub use look::Disk;
pub use names::NAMES;
pub use paths::{brace_choices, is_exact, may_hold};
pub use place::{Place, Surroundings};
