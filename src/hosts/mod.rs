//! The agent hosts that clawhooks knows. Each folder holds all that is known of one host's formats.

pub(crate) mod claude;
pub(crate) mod codex;
pub(crate) mod coding;
pub(crate) mod known;
pub mod openclaw;
mod patch;
mod program;
