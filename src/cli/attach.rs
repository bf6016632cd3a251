//! `clawhooks attach` and `clawhooks detach`

use std::process::ExitCode;

use clap::Args;
use serde_json::{Value, json};

use super::global::Global;
use super::{ask, output};
use crate::diagnostic::{Diagnostic, Result};
use crate::ops::gateway::{self, AttachPlan, Detached};

const CONSENT: &str =
    "The plugin reads conversations: it passes messages, tool calls and transcripts to the hooks that you enable.";

#[derive(Args)]
pub struct Options {
    /// Agree without being asked
    #[arg(short, long)]
    pub yes: bool,
    /// Only show what would change
    #[arg(long)]
    pub dry_run: bool,
}

pub fn attach(global: &Global, options: &Options) -> Result<ExitCode> {
    let result = offer(global, options)?;
    if global.json {
        output::json(&result);
    }
    if result["attached"] == false && !options.dry_run && !ask::is_possible(global) {
        return Err(Diagnostic::new("nothing was changed, because there is no terminal to ask in")
            .fix("agree with `clawhooks attach --yes`"));
    }
    Ok(ExitCode::SUCCESS)
}

/// Shows the changes, asks, and makes them. Gives the JSON report.
pub fn offer(global: &Global, options: &Options) -> Result<Value> {
    let places = global.places();
    let AttachPlan { changes, notes } = gateway::plan_attach(&places)?;
    let say = |text: &str| global.tell(text);
    if changes.is_empty() {
        say("Already attached; nothing to change.");
    } else {
        say("Attaching to OpenClaw will:");
        changes.iter().for_each(|change| say(&format!("  - {change}")));
        notes.iter().for_each(|note| say(note));
        say(CONSENT);
    }
    let agreed = !changes.is_empty()
        && !options.dry_run
        && (options.yes || (ask::is_possible(global) && ask::confirm("Attach now?")?));
    if agreed {
        gateway::attach(&places)?;
        say("Attached. Restart the gateway (`openclaw gateway restart`), then check with `clawhooks status`.");
    } else if !changes.is_empty() {
        say("Not attached. `clawhooks attach` does it later.");
    }
    Ok(json!({"attached": agreed || changes.is_empty(), "changes": changes, "notes": notes, "consent": CONSENT}))
}

pub fn detach(global: &Global, options: &Options) -> Result<ExitCode> {
    let Detached { changes, stopped } = gateway::detach(&global.places(), options.dry_run)?;
    if global.json {
        output::json(&json!({"dryRun": options.dry_run, "changes": changes, "stopped": stopped}));
    } else if changes.is_empty() {
        output::say("Not attached; nothing to change.");
    } else {
        output::say(if options.dry_run { "Detaching would:" } else { "Detached. The steps were:" });
        changes.iter().for_each(|change| output::say(format!("  - {change}")));
        output::say("Notes, logs and hook settings stay. OpenClaw's own hooks take over once the gateway restarts.");
        if !stopped.is_empty() {
            output::problem(
                "warning",
                &format!("OpenClaw has no stages, so these no longer filter or guard: {}", stopped.join(", ")),
            );
        }
    }
    Ok(ExitCode::SUCCESS)
}
