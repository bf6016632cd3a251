//! Claude Code: its settings, tools and transcript.

mod adapter;
mod tools;
mod transcript;

pub use adapter::PROFILE;
