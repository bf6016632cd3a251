//! Finds the installed hooks, and decides which of them run.

mod claude_format;
mod eligibility;
mod found;
pub mod guards;
mod inventory;
mod scan;
mod selection;
mod stages;
pub mod stand_in;

pub use eligibility::{config_is_truthy, missing};
pub use found::{Found, Source};
pub use inventory::{Installed, Inventory};
pub use scan::{Scan, looks_like_hook};
pub use selection::{OTHER_WORKSPACE, Selection};
pub use stages::stage_scripts;
