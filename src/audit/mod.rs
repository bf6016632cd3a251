//! The audit log, `<state>/logs/commands.log`: one JSON record a line, in a SHA-256 chain.

mod arguments;
mod chain;
mod flush;
mod folder;
mod head;
mod log;
mod record;
mod retention;
pub mod review;

pub use log::Log;
pub use record::Record;
