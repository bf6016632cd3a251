//! Stage scripts and `requireConfirmation`, which may stand at the top level or in our plugin's config.

use serde_json::Value;

use super::Config;
use crate::event::Stage;

/// Where the gateway accepts these keys.
pub const PLUGIN_CONFIG: [&str; 4] = ["plugins", "entries", "clawhooks", "config"];
pub const CONFIRMATION_KEY: [&str; 2] = ["security", "requireConfirmation"];

/// The keys that OpenClaw's guides show at the top level, where the gateway refuses them.
pub fn stage_keys() -> impl Iterator<Item = [&'static str; 2]> {
    Stage::ALL.into_iter().map(|stage| ["hooks", stage.key()]).chain([CONFIRMATION_KEY])
}

impl Config {
    /// Each place where one of the [`stage_keys`] is set, with its value. In the plugin's config
    /// the section (`hooks`, `security`) may be left out.
    pub(crate) fn stage_values(&self, key: [&'static str; 2]) -> impl Iterator<Item = (Vec<&'static str>, &Value)> {
        [key.to_vec(), [&PLUGIN_CONFIG[..], &key].concat(), [&PLUGIN_CONFIG[..], &key[1..]].concat()]
            .into_iter()
            .map(|path| (self.get(&path), path))
            .filter(|(value, _)| !value.is_null())
            .map(|(value, path)| (path, value))
    }
}
