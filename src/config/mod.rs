//! `openclaw.json`: reading it, and editing it without disturbing it.

mod agents;
mod edit;
mod load;
mod places;
mod settings;
mod stages;
mod time_zone;

use std::collections::BTreeMap;

use serde_json::Value;

pub(crate) use edit::Editor;
pub(crate) use load::is_variable;
pub use places::Places;
pub(crate) use settings::Settings;
pub(crate) use stages::{CONFIRMATION_KEY, PLUGIN_CONFIG, stage_keys};
pub use time_zone::Zone;

use crate::diagnostic::{Diagnostic, Result};
use crate::files::Stamp;

/// The path to all hook settings.
pub(crate) const INTERNAL: [&str; 2] = ["hooks", "internal"];
/// The path to our plugin's entry.
pub(crate) const PLUGIN_ENTRY: [&str; 3] = ["plugins", "entries", "clawhooks"];

/// The host's configuration, with includes and variables resolved.
#[derive(Clone, Debug)]
pub struct Config {
    places: Places,
    root: Value,
    variables: BTreeMap<String, String>,
    is_blank: bool,
}

impl Config {
    /// Reads the config file. One that does not exist counts as empty.
    pub fn load(places: &Places) -> Result<Self> {
        Self::load_watching(places, &mut Vec::new())
    }

    /// Like `load`, and adds each file that it tries to `stamps`, also when it fails.
    pub(crate) fn load_watching(places: &Places, stamps: &mut Vec<Stamp>) -> Result<Self> {
        load::resolve(places, &mut |path| {
            stamps.push(Stamp::of(path));
            crate::files::read_text(path, load::MAX_FILE_BYTES)
        })
    }

    /// Whether the file is missing or has nothing in it, as it is while some editors save.
    pub(crate) fn is_blank(&self) -> bool {
        self.is_blank
    }

    /// What `<state>/.env` and `env.vars` add to this process's environment.
    pub(crate) fn variables(&self) -> &BTreeMap<String, String> {
        &self.variables
    }

    /// Where the state and the config file are.
    pub fn places(&self) -> &Places {
        &self.places
    }

    /// The value at a path of object keys, or `null`. The empty path gives the whole config.
    pub fn get(&self, path: &[&str]) -> &Value {
        path.iter().fold(&self.root, |value, key| &value[key])
    }

    /// A hook's settings, `hooks.internal.entries.<key>`, or `null`.
    pub fn entry(&self, key: &str) -> &Value {
        &self.get(&INTERNAL)["entries"][key]
    }

    /// Whether our plugin is switched on for the gateway.
    pub(crate) fn is_attached(&self) -> bool {
        self.get(&PLUGIN_ENTRY)["enabled"] == true
    }

    /// The user's time zone: `agents.defaults.userTimezone`, else the system's. A name that is no
    /// zone is an error; [`Zone::default`] is the system's.
    pub fn time_zone(&self) -> Result<Zone> {
        let Some(name) = self.get(&["agents", "defaults", "userTimezone"]).as_str() else {
            return Ok(Zone::default());
        };
        Zone::named(name.trim()).ok_or_else(|| {
            let message = format!("is {name:?}, which is no time zone; the system's is used");
            self.problem("agents.defaults.userTimezone", message).fix("write an IANA name such as \"Asia/Shanghai\"")
        })
    }

    /// A problem with the setting at a dotted path.
    pub(crate) fn problem(&self, setting: &str, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::new(format!("`{setting}` {message}")).in_file(self.places.config_file())
    }
}

/// The path to one of a hook's settings.
pub(crate) fn entry_path<'a>(key: &'a str, setting: &'a str) -> [&'a str; 5] {
    ["hooks", "internal", "entries", key, setting]
}
