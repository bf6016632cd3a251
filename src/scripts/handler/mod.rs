//! Runs people's own code as hooks: JavaScript in warm Node workers, any other program once for each
//! event, and hooks in Claude Code's format. The files beside this one are what those three share.

mod build;
mod claude;
mod command;
mod consent;
mod digests;
mod exchange;
mod kind;
mod launch;
pub mod log;
pub mod node;
mod reading;
mod tool_filter;
mod tool_names;

pub use build::{consent, hook, problems};
pub use command::CommandLine;
pub use consent::Consent;
pub use kind::Handler;
