//! The operations that people ask for, and the command line over them.

// A module imports only from the groups above its own.
pub mod ops;
mod shortcuts;

#[cfg(feature = "cli")]
pub mod cli;
