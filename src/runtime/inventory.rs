//! Gathers the hooks of every source into one inventory.

use std::path::Path;

use crate::builtin::{self, require_confirmation};
use crate::config::Config;
use crate::discover::{Found, Inventory, Scan, Source, stage_scripts};

/// Every hook, with the workspace hooks of this agent.
pub fn inventory(config: &Config, agent_id: &str) -> Inventory {
    let workspace = config.workspace(agent_id);
    complete(config, &workspace, Scan::of(config, &workspace))
}

/// Adds the hooks that have no folder to those that a scan found.
pub(super) fn complete(config: &Config, workspace: &Path, mut scan: Scan) -> Inventory {
    let mut found: Vec<_> =
        builtin::BUNDLED.iter().map(|builtin| Found::new(builtin.manifest(), Source::Bundled)).collect();
    found.append(&mut scan.found);
    found.extend(stage_scripts(config));
    let (keywords, problems) = require_confirmation::configured(config);
    if !keywords.is_empty() {
        found.push(Found::new(builtin::CONFIRMATION.manifest(), Source::Config));
    }
    scan.problems.extend(problems);
    Inventory::new(config, workspace, found, scan.problems)
}
