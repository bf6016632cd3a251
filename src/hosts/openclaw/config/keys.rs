//! Where our plugin stands in OpenClaw's config.

pub const PLUGIN_ID: &str = "clawhooks";
pub const PLUGIN_ENTRY: [&str; 3] = ["plugins", "entries", PLUGIN_ID];
/// The gateway accepts any key here, and refuses the stages' keys at the top level.
pub const PLUGIN_CONFIG: [&str; 4] = ["plugins", "entries", PLUGIN_ID, "config"];
