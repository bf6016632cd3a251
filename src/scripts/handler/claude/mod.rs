//! Runs the hooks of a `hooks.json`, which were written for Claude Code.

mod answers;
mod command;
mod hook;
mod inputs;
mod session_start;

pub use command::missing_programs;
pub use hook::ClaudeHooks;
