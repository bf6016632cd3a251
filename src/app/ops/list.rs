//! Lists the hooks.

use std::path::PathBuf;

use serde::Serialize;

use super::hosts::{self, AbsentEvents};
use super::installation::Installation;
use crate::builtin;
use crate::hosts::openclaw::gateway_hooks;
use crate::model::config::Config;
use crate::model::manifest::{Manifest, Requirements};
use crate::scripts::discover::{Found, Installed, Source};

/// The installed hooks.
#[derive(Debug)]
#[non_exhaustive]
pub struct Listing {
    /// The agent's workspace.
    pub workspace: PathBuf,
    /// In the order in which they were found.
    pub hooks: Vec<HookSummary>,
    /// Whether [`check`](super::check()) has something to say about a hook that cannot run.
    pub has_problems: bool,
    /// What hooks listen to in vain, in Claude Code and Codex.
    pub never_come: Vec<AbsentEvents>,
}

/// One hook. Its JSON has the fields of `openclaw hooks list --json`.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HookSummary {
    /// Its name.
    pub name: String,
    /// One line on what it does.
    pub description: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    emoji: Option<String>,
    /// Whether it runs.
    pub eligible: bool,
    /// Whether it is switched off.
    pub disabled: bool,
    enabled_by_config: bool,
    requirements_satisfied: bool,
    loadable: bool,
    /// Why it does not run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocked_reason: Option<&'static str>,
    /// Where it comes from.
    pub source: Source,
    /// What it listens to.
    pub events: Vec<String>,
    unknown_events: Vec<String>,
    /// Where to read more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub homepage: Option<String>,
    /// The requirements that are not met.
    pub missing: Requirements,
    managed_by_plugin: bool,
    /// It is on, but nothing runs it until `attach`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub needs_attaching: bool,
    /// Why it cannot be loaded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

impl HookSummary {
    pub(super) fn of(Installed { found, standing }: &Installed, hosts: Hosts) -> Self {
        let manifest = &found.manifest;
        Self {
            name: manifest.name.clone(),
            description: manifest.description.clone(),
            emoji: manifest.emoji.clone(),
            eligible: standing.runs(),
            disabled: !standing.enabled,
            enabled_by_config: standing.enabled,
            requirements_satisfied: standing.requirements_met(),
            loadable: standing.runs(),
            blocked_reason: standing.blocked_reason,
            source: found.source,
            events: manifest.events.clone(),
            unknown_events: manifest.unknown_events().map(Into::into).collect(),
            homepage: manifest.homepage.clone(),
            missing: standing.missing.clone(),
            managed_by_plugin: false,
            needs_attaching: standing.runs() && hosts.leave_idle(found),
            problem: found.problem.as_ref().map(ToString::to_string),
        }
    }

    /// `ready`, `not attached`, `blocked` or `off`.
    pub fn status(&self) -> &'static str {
        if self.disabled {
            "off"
        } else if !self.eligible || self.problem.is_some() {
            "blocked"
        } else if self.needs_attaching {
            "not attached"
        } else {
            "ready"
        }
    }
}

/// What there is to run the hooks.
#[derive(Clone, Copy)]
pub(super) enum Hosts {
    /// A host is attached, or this folder is for one that starts `serve` itself.
    WithClawhooks,
    OpenClawAlone,
    None,
}

impl Hosts {
    pub(super) fn of(config: &Config) -> Self {
        if config.is_attached || crate::hosts::known::is_any_attached(config.places()) {
            Self::WithClawhooks
        } else if crate::hosts::known::is_without_openclaw(config.places()) {
            Self::None
        } else if gateway_hooks::has_openclaw(config) {
            Self::OpenClawAlone
        } else {
            Self::WithClawhooks
        }
    }

    fn leave_idle(self, found: &Found) -> bool {
        match self {
            Self::WithClawhooks => false,
            Self::OpenClawAlone => !gateway_hooks::runs_without_us(found),
            Self::None => true,
        }
    }
}

/// Every hook, and whether it runs.
pub fn list(installation: &Installation) -> Listing {
    let inventory = installation.inventory();
    let hosts = Hosts::of(&installation.config);
    let hooks: Vec<_> = inventory
        .hooks
        .iter()
        .map(|hook| HookSummary::of(hook, hosts))
        .collect();
    let is_faulty = |hook: &HookSummary| hook.problem.is_some() || hook.status() == "blocked";
    let has_problems = !inventory.problems.is_empty() || hooks.iter().any(is_faulty);
    let never_come = hosts::absent_events(installation, &inventory);
    Listing {
        workspace: inventory.workspace,
        hooks,
        has_problems,
        never_come,
    }
}

/// The native hooks that an operator picks from.
pub fn bundled() -> Vec<Manifest> {
    builtin::ALL
        .iter()
        .map(|builtin| builtin.manifest())
        .collect()
}

/// The names of those that suit most operators.
pub fn recommended() -> Vec<&'static str> {
    builtin::ALL
        .iter()
        .filter(|builtin| builtin.is_recommended)
        .map(|builtin| builtin.name)
        .collect()
}
