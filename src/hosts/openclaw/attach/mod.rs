//! Joins clawhooks to an OpenClaw gateway, and parts them again.

mod attachment;
mod detach;
mod edits;
mod plan;
mod plugin;
pub mod presence;
mod problems;
mod shims;
pub mod switches;
mod version;

pub use attachment::Attachment;
pub use detach::detach;
pub use plan::{Plan, follow_switch, follow_upgrade};
pub use plugin::{build, reload, save_listeners};
pub use problems::problems;
