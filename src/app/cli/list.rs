//! `clawhooks list`

use std::process::ExitCode;

use clap::Args;
use serde_json::json;

use super::global::Global;
use super::output;
use crate::app::ops::{self, HookSummary};
use crate::base::diagnostic::Result;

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
    let installation = global.installation()?;
    let listing = ops::list(&installation);
    let shown: Vec<_> = listing
        .hooks
        .iter()
        .filter(|hook| hook.eligible || !options.eligible)
        .collect();
    if global.json {
        let mut document = json!({
            "workspaceDir": listing.workspace.to_string_lossy(),
            "managedHooksDir": installation.config.places().managed_hooks().to_string_lossy(),
            "hooks": shown,
        });
        if !listing.never_come.is_empty() {
            document["neverCome"] = json!(listing.never_come);
        }
        output::json(&document);
        return Ok(ExitCode::SUCCESS);
    }
    let ready = listing
        .hooks
        .iter()
        .filter(|hook| hook.eligible && !hook.needs_attaching)
        .count();
    output::say(format!("Hooks ({ready}/{} ready)\n", listing.hooks.len()));
    let columns = if options.verbose { 6 } else { 4 };
    let header = [
        "Status",
        "Hook",
        "Description",
        "Source",
        "Events",
        "Missing",
    ];
    output::table(
        &header[..columns],
        shown
            .into_iter()
            .map(|hook| cells(hook)[..columns].to_vec()),
    );
    for absent in &listing.never_come {
        output::problem(
            "note",
            &format!(
                "in {}, {} never gets {}",
                absent.host,
                absent.hook,
                absent.events.join(", ")
            ),
        );
    }
    if listing.has_problems {
        output::say("\nSome hooks cannot run. `clawhooks check` says why.");
    } else if listing.hooks.iter().any(|hook| hook.needs_attaching) {
        output::say(
            "\nNothing runs the hooks marked \"not attached\". `clawhooks attach` starts them.",
        );
    } else if ready == 0 {
        output::say("\nNo hook is on. Pick some with `clawhooks init`.");
    }
    Ok(ExitCode::SUCCESS)
}

fn cells(hook: &HookSummary) -> [String; 6] {
    let source = hook.source.label().into();
    [
        hook.status().into(),
        hook.name.clone(),
        hook.description.clone(),
        source,
        hook.events.join(", "),
        hook.missing.to_string(),
    ]
}
