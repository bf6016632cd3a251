//! Gives back the hook switches. OpenClaw's own versions of our hooks mask no secrets, so none may start unasked.

use serde::{Deserialize, Serialize};

use crate::base::diagnostic::Result;
use crate::hosts::openclaw::config::Editor;
use crate::hosts::openclaw::gateway_hooks::runs_without_us;
use crate::model::config::Config;
use crate::model::store::{Scope, Store, Stored};
use crate::runtime;
use crate::scripts::discover::Source;

/// The bundled hooks that OpenClaw ran before we first touched its config.
#[derive(Default, Serialize, Deserialize)]
struct HostsOwn {
    running: Vec<String>,
}

impl Stored for HostsOwn {
    const NAME: &str = "switches-before";
    const VERSION: u32 = 1;
}

fn run_by_openclaw(config: &Config) -> Vec<String> {
    let inventory = runtime::inventory(config, &config.default_agent());
    let own = inventory
        .enabled()
        .filter(|found| found.source == Source::Bundled && runs_without_us(found));
    own.map(|found| found.name().into()).collect()
}

/// Notes the switches in `before`, unless we have touched them earlier.
pub fn remember(before: &Config) -> Result<()> {
    let store = Store::new(before.places());
    if before.is_attached || store.has::<HostsOwn>(Scope::Installation) {
        return Ok(());
    }
    store.save(
        Scope::Installation,
        HostsOwn {
            running: run_by_openclaw(before),
        },
    )
}

/// Switches off those that were not running then, and names them.
pub fn give_back(editor: &mut Editor) -> Result<Vec<String>> {
    let before: HostsOwn = Store::new(editor.config().places()).get(Scope::Installation)?;
    let mut names = run_by_openclaw(editor.config());
    names.retain(|name| !before.running.contains(name));
    for name in &names {
        editor.set(&crate::model::config::entry_path(name, "enabled"), false)?;
    }
    Ok(names)
}

pub fn forget(store: &Store) -> Result<()> {
    store.take::<HostsOwn>(Scope::Installation).map(drop)
}
