//! Attaches to the known hosts, and says what each lacks.

use serde::Serialize;

use super::installation::Installation;
use super::journal;
use crate::base::diagnostic::Result;
pub use crate::hosts::coding::HostStatus;
use crate::hosts::coding::{self, EVENT_KEYS};
use crate::hosts::{HostChanges, KnownHost, known, openclaw};
use crate::model::config::Places;
use crate::model::event::{EVERY_EVENT, Event};
use crate::model::manifest::Manifest;
use crate::scripts::discover::Inventory;

/// Puts us into the host's settings, and logs that.
pub fn attach(host: &dyn KnownHost, places: &Places, dry_run: bool) -> Result<HostChanges> {
    openclaw::load_config(places)?;
    logged(
        "attach",
        host,
        places,
        host.attach(places, dry_run)?,
        dry_run,
    )
}

/// Undoes [`attach`].
pub fn detach(host: &dyn KnownHost, places: &Places, dry_run: bool) -> Result<HostChanges> {
    logged(
        "detach",
        host,
        places,
        host.detach(places, dry_run)?,
        dry_run,
    )
}

/// Detaching is the way out of a broken config, so that is no error here.
fn logged(
    action: &str,
    host: &dyn KnownHost,
    places: &Places,
    done: HostChanges,
    dry_run: bool,
) -> Result<HostChanges> {
    if !dry_run
        && !done.changes.is_empty()
        && let Ok(config) = openclaw::load_config(places)
    {
        journal::add(&config, action, Some(("host", host.name().into())))?;
    }
    Ok(done)
}

/// Events that a hook listens to, and that a host does not have.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct AbsentEvents {
    /// The host's name.
    pub host: &'static str,
    /// The hook's name.
    pub hook: String,
    /// The events.
    pub events: Vec<String>,
}

/// For each attached host, the events of the running hooks that never come there.
pub(super) fn absent_events(
    installation: &Installation,
    inventory: &Inventory,
) -> Vec<AbsentEvents> {
    let comes = |key: &str| {
        let listener = Manifest::new("", [key]);
        key == EVERY_EVENT
            || EVENT_KEYS
                .iter()
                .any(|sent| listener.listens_to(&Event::new(sent, "")))
    };
    let mut absent = Vec::new();
    for host in known::CODING_HOSTS {
        if !coding::attach::is_attached(host, installation.config.places()) {
            continue;
        }
        for found in inventory.running() {
            let events: Vec<_> = found
                .manifest
                .events
                .iter()
                .filter(|key| !comes(key))
                .cloned()
                .collect();
            // Ours, and those in Claude Code's format, listen to every way in which a host may say one thing.
            let chose_its_events = found.handler.as_ref().is_some_and(|handler| {
                !matches!(handler, crate::scripts::handler::Handler::Claude(_))
            });
            if !events.is_empty()
                && (chose_its_events || events.len() == found.manifest.events.len())
            {
                absent.push(AbsentEvents {
                    host: host.name,
                    hook: found.name().into(),
                    events,
                });
            }
        }
    }
    absent
}
