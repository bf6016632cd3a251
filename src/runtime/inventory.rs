//! Gathers the hooks of every source into one inventory.

use std::path::Path;

use crate::builtin;
use crate::model::config::Config;
use crate::scripts::discover::{Found, Inventory, Scan, Source, guards, stage_scripts};

/// Every hook, with the workspace hooks of this agent.
pub fn inventory(config: &Config, agent_id: &str) -> Inventory {
    let workspace = config.workspace(agent_id);
    complete(config, &workspace, Scan::of(config, &workspace))
}

/// Adds the hooks that have no folder to those that a scan found.
pub(super) fn complete(config: &Config, workspace: &Path, mut scan: Scan) -> Inventory {
    if workspace == config.workspace(&config.default_agent())
        && let Err(problem) = guards::recall(
            config,
            &mut scan.found,
            &builtin::ALL
                .iter()
                .map(|builtin| builtin.name)
                .collect::<Vec<_>>(),
        )
    {
        scan.problems.push(problem);
    }
    let (mut bundled, mut configured) = (Vec::new(), stage_scripts(config));
    for builtin in builtin::ALL {
        let found = |manifest, source| Found {
            activation: builtin.activation,
            ..Found::new(manifest, source)
        };
        match builtin
            .by_own_setting
            .and_then(|manifest| manifest(config, &mut scan.problems))
        {
            Some(manifest) => configured.push(found(manifest, Source::Config)),
            None => bundled.push(found(builtin.manifest(), Source::Bundled)),
        }
    }
    let found = bundled
        .into_iter()
        .chain(scan.found)
        .chain(configured)
        .collect();
    Inventory::new(config, workspace, found, scan.problems)
}
