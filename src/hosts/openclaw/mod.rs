//! OpenClaw: its config, sessions, transcripts, tools and gateway.

mod adapter;
pub(crate) mod attach;
pub(crate) mod config;
pub(crate) mod gaps;
pub(crate) mod gateway_hooks;
mod owners;
mod replies;
pub(crate) mod samples;
mod session;
mod speech;
mod tools;
mod transcript;

pub use adapter::OpenClaw;
