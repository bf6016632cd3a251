//! Whether a gateway is connected. Its `serve` holds a lock, which the system drops however it ends.

use std::fs::File;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::base::diagnostic::{InFile, Result};
use crate::base::files;
use crate::model::config::Places;
use crate::model::store::{Scope, Store, Stored};

/// The `serve` that a gateway has started, as `<state>/clawhooks/gateway/serve.json` describes it.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Presence {
    /// Its process id.
    pub pid: u32,
    /// When it started.
    pub since: DateTime<Utc>,
    /// The build of the plugin that started it.
    pub plugin_build: String,
    /// Its own build.
    pub serve_build: String,
}

impl Stored for Presence {
    const NAME: &str = "gateway/serve";
    const IS_DISPOSABLE: bool = true;
    const VERSION: u32 = 1;
}

/// Shows this process as the gateway's until the result is dropped.
pub fn announce(places: &Places, plugin_build: &str) -> Result<File> {
    let dir = places.own("gateway");
    files::create_dir(&dir)?;
    let lock = File::open(&dir)
        .and_then(|folder| folder.lock_shared().map(|()| folder))
        .in_file(&dir)?;
    let presence = Presence {
        pid: std::process::id(),
        since: Utc::now(),
        plugin_build: plugin_build.into(),
        serve_build: super::plugin::build(),
    };
    Store::new(places)
        .save(Scope::Installation, presence)
        .map(|()| lock)
}

/// The gateway's `serve`, if one is running.
pub fn find(places: &Places) -> Result<Option<Presence>> {
    let dir = places.own("gateway");
    let is_held = File::open(&dir).is_ok_and(|folder| folder.try_lock().is_err());
    if is_held {
        Store::new(places).load(Scope::Installation)
    } else {
        Ok(None)
    }
}
