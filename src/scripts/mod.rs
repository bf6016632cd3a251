//! Finds and runs people's own hooks.

// A module imports only from the groups above its own.
pub mod handler;

pub mod discover;
