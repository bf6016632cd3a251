//! The gateway plugin's files, which are embedded in this program.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::attachment::Attachment;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::{files, text};
use crate::hosts::openclaw::config::{Editor, PLUGIN_CONFIG, PLUGIN_ID};
use crate::model::config::Places;
use crate::model::event::iso_time;
use crate::model::store::{Scope, Store};
use crate::runtime::Listeners;

macro_rules! embedded {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../../../bundled/openclaw/", $name)))),*] };
}

const FILES: [(&str, &str); 17] = embedded!(
    "openclaw.plugin.json",
    "package.json",
    "agent.js",
    "audit.js",
    "bridge.js",
    "commands.js",
    "errors.js",
    "finish.js",
    "host.js",
    "inbound.js",
    "index.js",
    "internal.js",
    "outbound.js",
    "process.js",
    "results.js",
    "runs.js",
    "shared.js"
);
const INSTALL: &str = "install.js";

pub fn dir(places: &Places) -> PathBuf {
    places.state().join("extensions").join(PLUGIN_ID)
}

/// Names this release together with its plugin code.
pub fn build() -> String {
    format!(
        "{}+{}",
        env!("CARGO_PKG_VERSION"),
        &text::digest(FILES.map(|(_, text)| text).concat())[..12]
    )
}

fn contents(places: &Places, binary: &Path) -> impl Iterator<Item = (PathBuf, String)> {
    let install = json!({
        "binary": binary.to_string_lossy(),
        "stateDir": places.state().to_string_lossy(),
        "configFile": places.config_file().to_string_lossy(),
        "listenersFile": listeners_file(places).to_string_lossy(),
        "build": build(),
    });
    let install = (
        INSTALL,
        format!("// Written by `clawhooks attach`.\nexport default {install:#};\n"),
    );
    [install]
        .into_iter()
        .chain(FILES.map(|(name, text)| (name, text.to_owned())))
        .map(|(name, text)| (dir(places).join(name), text))
}

pub fn is_current(places: &Places, binary: &Path) -> bool {
    contents(places, binary).all(|(path, text)| files::holds(&path, &text))
}

pub fn refuse_if_foreign(places: &Places) -> Result<()> {
    let listing = files::list_dir(&dir(places))?;
    if listing.is_empty()
        || files::find_named(&listing, INSTALL).is_some()
        || Attachment::read(places)?.is_some()
    {
        return Ok(());
    }
    Err(
        Diagnostic::new("this folder holds files that are not our plugin")
            .in_file(dir(places))
            .fix("move it away"),
    )
}

pub fn write(places: &Places, binary: &Path) -> Result<()> {
    let mut outdated = contents(places, binary).filter(|(path, text)| !files::holds(path, text));
    outdated.try_for_each(|(path, text)| files::write_private(&path, text.as_bytes()))
}

pub fn listeners_file(places: &Places) -> PathBuf {
    Store::new(places).path::<Listeners>(Scope::Installation)
}

/// Works out which events the plugin must send, and keeps a copy for when it cannot run this program.
pub fn save_listeners(places: &Places) -> Result<Listeners> {
    let listeners = crate::hosts::openclaw::gateway_builder(places.clone())
        .build()?
        .listeners();
    if let Err(problem) = Store::new(places).save(Scope::Installation, listeners.clone()) {
        tracing::warn!("{problem}");
    }
    Ok(listeners)
}

pub fn reload_key() -> Vec<&'static str> {
    [&PLUGIN_CONFIG[..], &["reloadedAt"]].concat()
}

/// Makes the gateway register the plugin anew, which it does only when the plugin's config changes.
pub fn reload(places: &Places) -> Result<()> {
    let mut editor = Editor::open(places)?;
    if editor.config().is_attached {
        editor.set(&reload_key(), iso_time(&chrono::Utc::now()))?;
    }
    editor.commit()
}
