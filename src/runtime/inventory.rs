//! Gathers the hooks of every source into one inventory.

use std::path::Path;

use crate::builtin;
use crate::config::Config;
use crate::discover::{Activation, Found, Inventory, Scan, Source, guards, stage_scripts};

/// Every hook, with the workspace hooks of this agent.
pub fn inventory(config: &Config, agent_id: &str) -> Inventory {
    let workspace = config.workspace(agent_id);
    complete(config, &workspace, Scan::of(config, &workspace))
}

/// Adds the hooks that have no folder to those that a scan found.
pub(super) fn complete(config: &Config, workspace: &Path, mut scan: Scan) -> Inventory {
    if workspace == config.workspace(&config.default_agent())
        && let Err(problem) = guards::recall(config, &mut scan.found)
    {
        scan.problems.push(problem);
    }
    let (mut bundled, mut configured) = (Vec::new(), stage_scripts(config));
    for builtin in builtin::ALL {
        let found = |source| Found { activation: builtin.activation, ..Found::new(builtin.manifest(), source) };
        if builtin.has_own_setting.is_some_and(|is_set| is_set(config, &mut scan.problems)) {
            configured.push(found(Source::Config));
        } else if builtin.activation != Activation::OwnSetting {
            bundled.push(found(Source::Bundled));
        }
    }
    let found = bundled.into_iter().chain(scan.found).chain(configured).collect();
    Inventory::new(config, workspace, found, scan.problems)
}
