//! Joins the config, the installed hooks and the dispatcher, and keeps what lasts between events.

mod bootstrap;
mod build;
mod builder;
pub(crate) mod dispatch;
mod engine;
mod errors;
mod generation;
pub(crate) mod health;
mod holds;
mod inventory;
mod listeners;
mod load;
mod owner;
mod retries;
pub mod serve;
mod setup;
mod unattended;
mod waiting_text;
mod watch;

pub(crate) use build::{consent, settings_problems};
pub use builder::Builder;
pub use engine::Runtime;
pub(crate) use inventory::inventory;
pub use listeners::Listeners;
pub(crate) use setup::DryRun;
