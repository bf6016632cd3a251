//! What Claude Code and Codex share: both start `clawhooks hook HOST` for each event, and speak
//! Claude Code's hook protocol. A [`CodingHost`] says where one differs.

mod adapter;
mod answer;
pub mod attach;
mod boundary;
mod commands;
mod entries;
mod events;
mod exchange;
mod fail_closed;
mod fork;
mod history;
mod host;
mod lifetime;
mod other_programs;
mod process;
mod replay;
mod rewinds;
mod session;
mod status;
mod succession;
pub mod transcript;

pub use events::EVENT_KEYS;
pub use host::{CodingHost, CommandFormat, Instructions, Site};
pub use session::HostSession;
pub use status::HostStatus;
