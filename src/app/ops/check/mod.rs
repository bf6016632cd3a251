//! Finds the hooks that cannot fire, and says why. No code of a hook runs.

mod hooks;
mod settings;
mod strays;

pub(super) use hooks::{changed_code, displaced, notes, problems_of};

use super::installation::Installation;
use super::list::{HookSummary, Hosts};
use crate::base::diagnostic::Diagnostic;
use crate::model::config::Config;
use crate::runtime;
use crate::scripts::discover::Inventory;
use crate::scripts::handler;

/// The result of [`check`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Check {
    /// Every hook.
    pub hooks: Vec<HookSummary>,
    /// What is wrong, each with its fix.
    pub problems: Vec<Diagnostic>,
    /// What may surprise, but may as well be meant.
    pub notes: Vec<Diagnostic>,
}

/// Reads the config and the scripts for mistakes.
pub fn check(installation: &Installation) -> Check {
    let config = &installation.config;
    let inventory = installation.inventory();
    let hosts = Hosts::of(config);
    Check {
        hooks: inventory
            .hooks
            .iter()
            .map(|hook| HookSummary::of(hook, hosts))
            .collect(),
        problems: problems(config, &inventory),
        notes: inventory
            .hooks
            .iter()
            .flat_map(|hook| hooks::notes(hook, config))
            .collect(),
    }
}

pub(super) fn problems(config: &Config, inventory: &Inventory) -> Vec<Diagnostic> {
    // The config is shared, so it may speak of hooks that only another agent has.
    let every_agents: Vec<_> = config
        .agent_ids()
        .iter()
        .map(|id| runtime::inventory(config, id))
        .collect();
    let has_scripts = inventory
        .hooks
        .iter()
        .any(|hook| hook.found.module().is_some());
    let mut problems = inventory.problems.clone();
    if has_scripts && let Err(problem) = handler::node::verify() {
        problems.push(problem);
    }
    problems.extend(settings::problems(config, &every_agents));
    problems.extend(
        inventory
            .hooks
            .iter()
            .flat_map(|hook| problems_of(hook, config)),
    );
    problems.extend(
        inventory
            .shadowed
            .iter()
            .filter_map(|found| hooks::shadowed(found, inventory, config)),
    );
    problems.extend(
        every_agents
            .iter()
            .flat_map(|all| &all.hooks)
            .filter_map(|hook| hooks::unloaded(hook, config)),
    );
    problems.extend(strays::problems(config, inventory));
    problems.extend(strays::unread_rule_files(config));
    problems
}
