//! session-memory: its hook, its notes, and forgetting.

pub mod forgetting;
pub mod hook;
pub mod notes;
