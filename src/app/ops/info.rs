//! Describes one hook.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::check;
use super::installation::Installation;
use super::list::{HookSummary, Hosts};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::builtin::Details;
use crate::model::config::Config;
use crate::model::manifest::Requirements;
use crate::scripts::discover::{Found, Installed, config_is_truthy};

/// All that is known of one hook.
#[derive(Debug)]
#[non_exhaustive]
pub struct HookInfo {
    /// What [`list`](super::list()) says of it.
    pub summary: HookSummary,
    /// Its `HOOK.md`.
    pub manifest_file: Option<PathBuf>,
    /// Its script.
    pub handler: Option<PathBuf>,
    /// The dotted path of its settings in the config.
    pub settings_path: String,
    /// What it needs.
    pub requires: Requirements,
    /// What keeps it from working.
    pub problems: Vec<Diagnostic>,
    /// What a native hook has to tell.
    pub details: Details,
    /// A native hook's manual.
    pub manual: Option<&'static str>,
    /// The same with the fields of `openclaw hooks info --json`.
    pub json: Value,
}

/// Describes the hook with this name or `hookKey`.
pub fn info(installation: &Installation, name: &str) -> Result<HookInfo> {
    let config = &installation.config;
    let inventory = installation.inventory();
    let hook = inventory.find(name)?;
    let found = &hook.found;
    let builtin = found.builtin();
    let details = match builtin.and_then(|builtin| builtin.info) {
        Some(tell) => tell(&mut found.settings(config), &installation.agent_id)?,
        None => Details::default(),
    };
    let problems = check::problems_of(hook, config);
    let mut json = as_openclaw_json(hook, config);
    json["problems"] = json!(problems);
    for (field, value) in &details.fields {
        json[field] = value.clone();
    }
    Ok(HookInfo {
        summary: HookSummary::of(hook, Hosts::of(config)),
        manifest_file: found.manifest_file.clone(),
        handler: found.handler_file().map(Into::into),
        settings_path: found.entry_path.join("."),
        requires: found.manifest.requires.clone(),
        manual: builtin
            .and_then(|builtin| builtin.manual.split_once("\n---\n"))
            .map(|(_, manual)| manual),
        problems,
        details,
        json,
    })
}

fn as_openclaw_json(hook: &Installed, config: &Config) -> Value {
    let Found {
        manifest,
        manifest_file,
        dir,
        ..
    } = &hook.found;
    let handler = &hook.found.handler_file().map(PathBuf::from);
    // A native hook's files are inside the program.
    let path = |path: &Option<PathBuf>, built_in: &str| match path {
        None if handler.is_none() && dir.is_none() => {
            format!("clawhooks:bundled/{}{built_in}", manifest.name).into()
        }
        path => json!(path.as_ref().map(|path| path.to_string_lossy())),
    };
    let install = manifest.install.iter().enumerate().map(install_option);
    let checks = manifest
        .requires
        .config
        .iter()
        .map(|path| json!({"path": path, "satisfied": config_is_truthy(config, path)}));
    let mut details = json!(HookSummary::of(hook, Hosts::of(config)));
    for (field, value) in [
        ("filePath", path(manifest_file, "/HOOK.md")),
        ("baseDir", path(dir, "")),
        ("handlerPath", path(handler, "")),
        ("hookKey", manifest.key().into()),
        ("always", manifest.always.into()),
        ("requirements", json!(manifest.requires)),
        ("configChecks", checks.collect()),
        ("install", install.collect()),
    ] {
        details[field] = value;
    }
    details
}

fn install_option((index, option): (usize, &Value)) -> Value {
    let text = |fields: &[&str]| fields.iter().find_map(|field| option[field].as_str());
    let kind = text(&["kind", "type"]).unwrap_or_default();
    let label = text(&["label", "package", "repository"]).unwrap_or(kind);
    let id = text(&["id"]).map_or_else(|| format!("{kind}-{index}"), Into::into);
    let bins = option["bins"].as_array().cloned().unwrap_or_default();
    json!({"id": id, "kind": kind, "label": label, "bins": bins})
}
