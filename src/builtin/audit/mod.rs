//! The audit log, `<state>/logs/commands.log`: one JSON record a line, in a SHA-256 chain.

mod arguments;
mod chain;
mod flush;
mod folder;
mod head;
pub(crate) mod hook;
mod impact;
mod log;
mod record;
mod retention;
pub mod review;
mod writer;

pub use impact::Impact;
pub use log::{Log, LogSettings};
pub use record::Record;
