//! The rule for which hooks are on.

use std::collections::HashSet;

use serde_json::Value;

use super::eligibility::missing;
use super::found::{Found, Source};
use crate::base::json;
use crate::model::config::{Config, INTERNAL};
use crate::model::manifest::Activation;
use crate::model::manifest::Requirements;

pub const OTHER_WORKSPACE: &str = "only the default agent's workspace is loaded";

/// What `hooks.internal` selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    /// The master switch is off.
    Off,
    /// The hooks that have an entry. With no settings at all, that is none.
    Named,
    /// Every hook that is not disabled.
    Open,
}

/// Whether a hook runs, and if not, why.
#[derive(Clone, Debug)]
pub struct Standing {
    pub enabled: bool,
    pub missing: Requirements,
    pub blocked_reason: Option<&'static str>,
}

impl Standing {
    pub fn runs(&self) -> bool {
        self.blocked_reason.is_none()
    }

    pub fn requirements_met(&self) -> bool {
        self.missing.is_empty()
    }
}

impl Selection {
    pub fn of(config: &Config) -> Self {
        let internal = config.get(&INTERNAL);
        let extra_dirs = &internal["load"]["extraDirs"];
        let extra_dirs = extra_dirs
            .as_array()
            .map_or(std::slice::from_ref(extra_dirs), Vec::as_slice);
        let has_entries = internal["entries"]
            .as_object()
            .is_some_and(|entries| !entries.is_empty());
        match switch(internal) {
            Some(false) => Self::Off,
            _ if extra_dirs
                .iter()
                .any(|dir| dir.as_str().is_some_and(|dir| !dir.trim().is_empty())) =>
            {
                Self::Open
            }
            Some(true) if !has_entries => Self::Open,
            _ => Self::Named,
        }
    }

    /// Only the default agent's workspace `is_loaded`: consent is by name, and any agent can take a name.
    pub(super) fn judge(self, config: &Config, hooks: &[Found], is_loaded: bool) -> Vec<Standing> {
        let trusted = hooks.iter().filter(|hook| hook.source != Source::Workspace);
        let trusted_keys: HashSet<_> = trusted
            .flat_map(|hook| [hook.name(), hook.manifest.key()])
            .collect();
        let judge_one = |hook: &Found| {
            let off = self.why_off(config, hook, &trusted_keys);
            let missing = missing(&hook.manifest, config, hook.entry(config));
            let blocked_reason = match off {
                Some(_) => off,
                // It still runs, and fails: a filter whose script is gone must not let everything through.
                None if hook.source == Source::Config => None,
                None if hook.source == Source::Workspace && !is_loaded => Some(OTHER_WORKSPACE),
                None if !missing.is_empty() => Some("missing requirements"),
                None if hook.manifest.events.is_empty() => Some("no events defined"),
                None => hook.problem.as_ref().map(|_| "no usable handler file"),
            };
            Standing {
                enabled: off.is_none(),
                missing,
                blocked_reason,
            }
        };
        hooks.iter().map(judge_one).collect()
    }

    fn why_off(
        self,
        config: &Config,
        hook: &Found,
        trusted_keys: &HashSet<&str>,
    ) -> Option<&'static str> {
        let entry = hook.entry(config);
        let named = [entry, config.entry(hook.name())]
            .into_iter()
            .any(|entry| !entry.is_null() && switch(entry) != Some(false));
        let only_by_name = match hook.activation {
            // A guard that has lost a file is still on.
            Activation::Selected => hook.is_partial() && hook.intended_stages.is_empty(),
            Activation::ByNameOnceAttached => config.is_attached,
            Activation::ByName => true,
        };
        match hook.source {
            _ if switch(entry) == Some(false) => Some("disabled in config"),
            Source::Config => None,
            // The agent writes the `hookKey`, so it must not be a way to borrow another hook's consent.
            Source::Workspace
                if switch(entry) != Some(true)
                    || (trusted_keys.contains(hook.manifest.key())
                        && !hook.prefers_workspace(config)) =>
            {
                Some("workspace hook (disabled by default)")
            }
            _ if self == Self::Off => Some("disabled in config"),
            _ if named || (self == Self::Open && !only_by_name) => None,
            _ => Some("not enabled in config"),
        }
    }
}

/// A section's `enabled`. `"false"` from a variable, or a bare `false` for the section, also means off.
fn switch(section: &Value) -> Option<bool> {
    json::boolean(if section.is_object() {
        json::member(section, "enabled")
    } else {
        section
    })
}
