//! Codex: its settings, tools and transcript.

mod host;

mod transcript;

pub use host::CODEX;
