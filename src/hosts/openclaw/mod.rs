//! OpenClaw: its config, sessions, transcripts, tools and gateway.

mod adapter;
pub(crate) mod attach;
pub(crate) mod config;
pub(crate) mod gaps;
pub(crate) mod gateway_hooks;
mod host;
mod owners;
mod replies;
pub(crate) mod samples;
mod session;
mod speech;
mod tools;
mod transcript;

pub(crate) use adapter::gateway_builder;
pub use adapter::{OpenClaw, runtime_builder};
pub(crate) use config::is_in_use;
pub use config::{load_config, places, profile_places};
