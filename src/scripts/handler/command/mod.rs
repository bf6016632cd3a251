//! Command hooks: any program, started once for each event, with JSON on its standard streams.

mod answer;
mod code;
mod hook;
mod line;
mod runner;

pub use code::read_code;
pub use hook::CommandHook;
pub use line::CommandLine;
pub use runner::{Finished, Job, Runner};
