//! The settings with which a hook's processes are started.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::Value;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::platform;
use crate::model::config::{Settings, is_variable};
use crate::model::manifest::Manifest;

/// How long the work that a hook left running may go on, once the hook is no longer needed.
pub const GRACE: Duration = Duration::from_secs(2);
pub const MEMORY_CHECK_INTERVAL: Duration = Duration::from_millis(200);
const DEFAULT_MAX_MEMORY_MB: usize = 512;
pub const MIN_PATIENCE: Duration = Duration::from_millis(100);
const MAX_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, PartialEq)]
pub struct Launch {
    pub name: String,
    pub export: Option<String>,
    pub env: BTreeMap<String, String>,
    pub max_memory_mb: u64,
    /// How long a guard or filter waits behind a blocked thread. The rest of its time is for another worker.
    pub patience: Duration,
}

impl Launch {
    pub fn new(manifest: &Manifest, settings: &mut Settings) -> Self {
        let timeout = settings
            .count("timeoutMs")
            .map(|ms| Duration::from_millis(ms as u64));
        Self {
            name: manifest.name.clone(),
            export: manifest.export.clone(),
            env: settings
                .config()
                .variables()
                .clone()
                .into_iter()
                .chain(read_env(settings))
                .collect(),
            max_memory_mb: settings
                .count("maxMemoryMb")
                .unwrap_or(DEFAULT_MAX_MEMORY_MB) as u64,
            patience: timeout.map_or(MAX_PATIENCE, |timeout| {
                (timeout / 5).clamp(MIN_PATIENCE, MAX_PATIENCE)
            }),
        }
    }

    /// Fails if the process, which the error calls `what`, must be killed for its size.
    pub fn check_memory(&self, what: &str, pid: Option<u32>) -> Result<()> {
        let limit = self.max_memory_mb;
        if pid
            .and_then(platform::memory_of)
            .is_some_and(|bytes| bytes >> 20 > limit)
        {
            let problem = Diagnostic::new(format!(
                "{what} was killed for using over {limit} MiB of memory"
            ));
            return Err(problem.fix("if the hook needs that much, raise its `maxMemoryMb`"));
        }
        Ok(())
    }
}

fn read_env(settings: &mut Settings) -> BTreeMap<String, String> {
    const WANTED: &str = r#"names and their values, such as {"TOKEN": "…"}"#;
    let written: BTreeMap<String, Value> = settings.get("env", WANTED).unwrap_or_default();
    let mut env = BTreeMap::new();
    for (name, value) in written {
        let text = match value {
            Value::String(text) => Some(text),
            Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
            _ => None,
        };
        let Some(text) = text.filter(|text| is_variable(&name, text)) else {
            settings.refuse("env", WANTED);
            return BTreeMap::new();
        };
        env.insert(name, text);
    }
    env
}
