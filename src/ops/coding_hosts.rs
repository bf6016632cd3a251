//! Attaches to Claude Code and Codex, and answers their events.

use std::io::Read;

use serde::Serialize;

use super::installation::Installation;
use super::journal;
use crate::config::{Config, Places};
use crate::diagnostic::Result;
use crate::discover::Inventory;
use crate::event::{EVERY_EVENT, Event};
pub use crate::hosts::coding::HostStatus;
use crate::hosts::coding::{self, EVENT_KEYS, Profile};
use crate::hosts::{claude, codex, known};
use crate::manifest::Manifest;

/// A host that starts `clawhooks hook HOST` for each event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum CodingHost {
    /// Claude Code
    Claude,
    /// Codex
    Codex,
}

impl CodingHost {
    fn profile(self) -> &'static Profile {
        match self {
            Self::Claude => &claude::PROFILE,
            Self::Codex => &codex::PROFILE,
        }
    }

    /// Its name on the command line.
    pub fn name(self) -> &'static str {
        self.profile().name
    }

    /// Its name for people.
    pub fn title(self) -> &'static str {
        self.profile().title
    }

    /// What the user must know, or do, after attaching.
    pub fn next_step(self) -> &'static str {
        self.profile().next_step
    }
}

/// Those that this user has run.
pub fn found() -> Vec<CodingHost> {
    [CodingHost::Claude, CodingHost::Codex]
        .into_iter()
        .filter(|host| host.profile().is_present())
        .collect()
}

/// OpenClaw's places, or `~/.clawhooks` for a user who has only coding hosts. `host` is one that they are about to use.
pub fn default_places(host: Option<CodingHost>) -> Places {
    known::default_places(host.is_some())
}

/// Whether these are the places of a user who has no OpenClaw.
pub fn is_without_openclaw(places: &Places) -> bool {
    places.state() == known::own_state_dir()
}

pub(super) fn is_any_attached(places: &Places) -> bool {
    known::CODING_HOSTS
        .iter()
        .any(|profile| coding::attach::is_attached(profile, places))
}

/// Appends our entries to the user's hook settings. Gives one line for each change.
pub fn attach(host: CodingHost, places: &Places, dry_run: bool) -> Result<Vec<String>> {
    let config = Config::load(places)?;
    let changes = coding::attach::attach(host.profile(), places, dry_run)?;
    if !dry_run && !changes.is_empty() {
        journal::add(&config, "attach", Some(("host", host.name().into())))?;
    }
    Ok(changes)
}

/// Undoes [`attach`]. It works with a broken config too, being the way out of one.
pub fn detach(host: CodingHost, places: &Places, dry_run: bool) -> Result<Vec<String>> {
    let changes = coding::attach::detach(host.profile(), places, dry_run)?;
    if let Ok(config) = Config::load(places)
        && !dry_run
        && !changes.is_empty()
    {
        journal::add(&config, "detach", Some(("host", host.name().into())))?;
    }
    Ok(changes)
}

/// Reads one event of the host's, runs the hooks, and gives the answer to print. It cannot fail:
/// under a guard, a failure is a denial.
pub fn answer(host: CodingHost, places: &Places, input: impl Read) -> String {
    coding::answer_one_event(host.profile(), places, input)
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
    for profile in known::CODING_HOSTS {
        if !coding::attach::is_attached(profile, installation.config.places()) {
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
            let chose_its_events = found
                .handler
                .as_ref()
                .is_some_and(|handler| !matches!(handler, crate::handler::Handler::Claude(_)));
            if !events.is_empty()
                && (chose_its_events || events.len() == found.manifest.events.len())
            {
                absent.push(AbsentEvents {
                    host: profile.name,
                    hook: found.name().into(),
                    events,
                });
            }
        }
    }
    absent
}
