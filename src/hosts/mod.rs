//! The agent hosts that clawhooks knows. Each folder holds all that is known of one host's formats.

pub(crate) mod claude;
pub(crate) mod codex;
pub(crate) mod coding;
mod contract;
pub(crate) mod known;
pub mod openclaw;

mod program;
pub(crate) mod project;

pub use contract::{HostChanges, KnownHost, OldConversation, PastStep};
pub use known::HOSTS;
