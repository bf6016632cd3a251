//! The audit log, `<state>/logs/commands.log`: one JSON record a line, in a SHA-256 chain.

mod arguments;
mod chain;
mod effects;
mod flush;
mod folder;
mod head;
mod log;
mod record;
mod retention;
pub mod review;
mod writer;

pub use effects::Effects;
pub use log::{Log, LogSettings};
pub use record::Record;
