//! `clawhooks list`

use std::process::ExitCode;

use clap::Args;
use serde_json::{Value, json};

use super::{Global, output};
use crate::diagnostic::Result;
use crate::discover::Installed;
use crate::manifest::Requirements;

#[derive(Args, Default)]
pub struct Options {
    /// Show only the hooks that run
    #[arg(long)]
    eligible: bool,
    /// Add each hook's events, and what it is missing
    #[arg(short, long)]
    verbose: bool,
}

pub fn run(global: &Global, options: &Options) -> Result<ExitCode> {
    let config = global.config()?;
    let inventory = global.inventory(&config)?;
    let hooks = inventory.hooks.iter().filter(|hook| hook.verdict.runs() || !options.eligible);
    if global.json {
        output::json(&json!({
            "workspaceDir": inventory.workspace.to_string_lossy(),
            "managedHooksDir": config.places().managed_hooks().to_string_lossy(),
            "hooks": hooks.map(summary).collect::<Vec<_>>(),
        }));
        return Ok(ExitCode::SUCCESS);
    }
    let ready = inventory.running().count();
    output::say(format!("Hooks ({ready}/{} ready)\n", inventory.hooks.len()));
    let columns = if options.verbose { 6 } else { 4 };
    let row = |hook: &Installed| {
        let manifest = &hook.found.manifest;
        let (source, missing) = (hook.found.source.label().into(), describe(&hook.verdict.missing));
        let cells = [
            status(hook).into(),
            manifest.name.clone(),
            manifest.description.clone(),
            source,
            manifest.events.join(", "),
            missing,
        ];
        cells[..columns].to_vec()
    };
    output::table(&["Status", "Hook", "Description", "Source", "Events", "Missing"][..columns], hooks.map(row));
    if !inventory.problems.is_empty()
        || inventory.hooks.iter().any(|hook| hook.found.problem.is_some() || status(hook) == "blocked")
    {
        output::say("\nSome hooks cannot run. `clawhooks check` says why.");
    } else if ready == 0 {
        output::say("\nNo hook is on. Pick some with `clawhooks init`.");
    }
    Ok(ExitCode::SUCCESS)
}

pub fn status(hook: &Installed) -> &'static str {
    match (hook.verdict.runs() && hook.found.problem.is_none(), hook.verdict.enabled) {
        (true, _) => "ready",
        (false, true) => "blocked",
        (false, false) => "off",
    }
}

/// `bins: a, b; env: C`
pub fn describe(needs: &Requirements) -> String {
    let kinds = [
        ("bins", &needs.bins),
        ("anyBins", &needs.any_bins),
        ("env", &needs.env),
        ("config", &needs.config),
        ("os", &needs.os),
    ];
    let present = kinds.into_iter().filter(|(_, names)| !names.is_empty());
    present.map(|(kind, names)| format!("{kind}: {}", names.join(", "))).collect::<Vec<_>>().join("; ")
}

/// The fields of `openclaw hooks list --json`. As there, an absent value has no key.
pub fn summary(Installed { found, verdict }: &Installed) -> Value {
    let manifest = &found.manifest;
    let mut summary = json!({
        "name": manifest.name,
        "description": manifest.description,
        "emoji": manifest.emoji,
        "eligible": verdict.runs(),
        "disabled": !verdict.enabled,
        "enabledByConfig": verdict.enabled,
        "requirementsSatisfied": verdict.requirements_met(),
        "loadable": verdict.runs(),
        "blockedReason": verdict.blocked_reason,
        "source": found.source,
        "events": manifest.events,
        "unknownEvents": manifest.unknown_events().collect::<Vec<_>>(),
        "homepage": manifest.homepage,
        "missing": verdict.missing,
        "managedByPlugin": false,
        "problem": found.problem.as_ref().map(ToString::to_string),
    });
    summary.as_object_mut().expect("an object").retain(|_, value| !value.is_null());
    summary
}
