//! The settings with which a hook's workers are started.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::config::{Settings, is_variable};
use crate::manifest::Manifest;

const DEFAULT_MAX_MEMORY_MB: usize = 512;

#[derive(PartialEq)]
pub struct Launch {
    pub name: String,
    pub export: Option<String>,
    pub env: BTreeMap<String, String>,
    pub max_memory_mb: u64,
}

impl Launch {
    pub fn new(manifest: &Manifest, settings: &mut Settings) -> Self {
        Self {
            name: manifest.name.clone(),
            export: manifest.export.clone(),
            env: settings.config().variables().clone().into_iter().chain(read_env(settings)).collect(),
            max_memory_mb: settings.count("maxMemoryMb").unwrap_or(DEFAULT_MAX_MEMORY_MB) as u64,
        }
    }
}

fn read_env(settings: &mut Settings) -> BTreeMap<String, String> {
    const WANTED: &str = r#"names and their values, such as {"TOKEN": "…"}"#;
    let written: BTreeMap<String, Value> = settings.get("env", WANTED).unwrap_or_default();
    let as_variable = |(name, value): (&String, &Value)| {
        let text = match value {
            Value::String(text) => text.clone(),
            Value::Number(_) | Value::Bool(_) => value.to_string(),
            _ => return None,
        };
        is_variable(name, &text).then(|| (name.clone(), text))
    };
    let env: BTreeMap<_, _> = written.iter().filter_map(as_variable).collect();
    if env.len() < written.len() {
        settings.refuse("env", WANTED);
        return BTreeMap::new();
    }
    env
}
