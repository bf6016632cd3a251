//! `openclaw.json`: finding it, reading it, and editing it without disturbing it.

mod agents;
mod edit;
mod keys;
mod load;
mod places;

pub use edit::Editor;
pub use keys::{PLUGIN_CONFIG, PLUGIN_ENTRY, PLUGIN_ID};
pub use load::{load_config, load_watching};
pub use places::{is_in_use, places, profile_places};
