//! Whether a gateway is connected. Its `serve` holds a lock, which the system drops however it ends.

use std::fs::File;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::config::Places;
use crate::diagnostic::{InFile, Result};
use crate::files::{self, stored::Stored};

/// `<state>/clawhooks/gateway/serve.json`
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Presence {
    pub pid: u32,
    pub since: DateTime<Utc>,
    pub plugin_build: String,
    pub serve_build: String,
}

impl Stored for Presence {
    const VERSION: u32 = 1;
}

/// Shows this process as the gateway's until the result is dropped.
pub fn announce(places: &Places, plugin_build: &str) -> Result<File> {
    let dir = places.own("gateway");
    files::create_dir(&dir)?;
    let lock = File::open(&dir).and_then(|folder| folder.lock_shared().map(|()| folder)).in_file(&dir)?;
    let presence = Presence {
        pid: std::process::id(),
        since: Utc::now(),
        plugin_build: plugin_build.into(),
        serve_build: super::build(),
    };
    presence.save(&dir.join("serve.json")).map(|()| lock)
}

/// The gateway's `serve`, if one is running.
pub fn find(places: &Places) -> Result<Option<Presence>> {
    let dir = places.own("gateway");
    let is_held = File::open(&dir).is_ok_and(|folder| folder.try_lock().is_err());
    if is_held { Presence::load(&dir.join("serve.json")) } else { Ok(None) }
}
