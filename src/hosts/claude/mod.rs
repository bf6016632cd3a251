//! Claude Code: its settings, prompts, tools and transcript.

mod host;
mod instructions;
mod prompt;
mod tools;
mod transcript;

pub use host::CLAUDE;
