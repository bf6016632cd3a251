//! `clawhooks attach` and `clawhooks detach`

use std::process::ExitCode;

use clap::Args;
use serde_json::{Value, json};

use super::global::{Global, host_named};
use super::{ask, output};
use crate::app::ops::hosts;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::hosts::{HOSTS, HostChanges, KnownHost};

#[derive(Args)]
pub struct Options {
    /// The host
    #[arg(value_parser = host_named(&HOSTS), ignore_case = true, default_value = HOSTS[0].name())]
    host: &'static dyn KnownHost,
    /// Agree without being asked
    #[arg(short, long)]
    yes: bool,
    /// Only show what would change
    #[arg(long)]
    dry_run: bool,
}

pub fn attach(global: &Global, &Options { host, yes, dry_run }: &Options) -> Result<ExitCode> {
    let result = offer(global, host, yes, dry_run)?;
    if global.json {
        output::json(&result);
    }
    if result["attached"] == false && !dry_run && !ask::is_possible(global) {
        let problem =
            Diagnostic::new("nothing was changed, because there is no terminal to ask in");
        return Err(problem.fix(format!("agree with `{} --yes`", command_for(host))));
    }
    Ok(ExitCode::SUCCESS)
}

pub fn command_for(host: &dyn KnownHost) -> String {
    if host.name() == HOSTS[0].name() {
        "clawhooks attach".into()
    } else {
        format!("clawhooks attach {}", host.name())
    }
}

/// Shows the changes, asks, and makes them. Gives the JSON report.
pub fn offer(global: &Global, host: &dyn KnownHost, yes: bool, dry_run: bool) -> Result<Value> {
    let places = global.places_for(host);
    let HostChanges { changes, notes, .. } = hosts::attach(host, &places, true)?;
    let mut is_attached = changes.is_empty();
    if is_attached {
        global.tell(format!(
            "Already attached to {}; nothing to change.",
            host.title()
        ));
    } else {
        global.tell(format!("Attaching to {} will:", host.title()));
    }
    changes
        .iter()
        .for_each(|change| global.tell(format!("  - {change}")));
    notes.iter().for_each(|note| global.tell(note));
    if !is_attached {
        global.tell(host.consent());
        is_attached =
            !dry_run && (yes || (ask::is_possible(global) && ask::confirm("Attach now?")?));
        if is_attached {
            hosts::attach(host, &places, false)?;
            global.tell(format!(
                "Attached. {} Then check with `clawhooks status`.",
                host.next_step()
            ));
        } else {
            global.tell(format!(
                "Not attached. `{}` does it later.",
                command_for(host)
            ));
        }
    }
    Ok(
        json!({"attached": is_attached, "changes": changes, "notes": notes, "nextStep": host.next_step(), "consent": host.consent()}),
    )
}

pub fn detach(global: &Global, &Options { host, dry_run, .. }: &Options) -> Result<ExitCode> {
    let HostChanges {
        changes,
        notes,
        stopped,
    } = hosts::detach(host, &global.places_for(host), dry_run)?;
    if global.json {
        output::json(&json!({"dryRun": dry_run, "changes": changes, "stopped": stopped}));
    } else if changes.is_empty() {
        output::say("Not attached; nothing to change.");
    } else {
        output::say(if dry_run {
            "Detaching would:"
        } else {
            "Detached. The steps were:"
        });
        changes
            .iter()
            .for_each(|change| output::say(format!("  - {change}")));
        output::say(format!("Notes, logs and hook settings stay. {}", notes.join(" ")).trim_end());
        if !stopped.is_empty() {
            output::problem(
                "warning",
                &format!(
                    "{} has no stages, so these no longer filter or guard: {}",
                    host.title(),
                    stopped.join(", ")
                ),
            );
        }
    }
    Ok(ExitCode::SUCCESS)
}
