//! `clawhooks attach` and `clawhooks detach`

use std::process::ExitCode;

use clap::{Args, ValueEnum};
use serde_json::{Value, json};

use super::global::Global;
use super::{ask, output};
use crate::diagnostic::{Diagnostic, Result};
use crate::ops::coding_hosts::{self, CodingHost};
use crate::ops::gateway::{self, AttachPlan, Detached};

const CONSENT: &str = "The plugin reads conversations: it passes messages, tool calls and transcripts to the hooks that you enable.";
const CODING_CONSENT: &str = "The hooks that you enable will see your prompts, tool calls and transcripts, in every project.";

#[derive(Args)]
pub struct Options {
    /// The host [default: openclaw]
    #[arg(value_enum, ignore_case = true)]
    pub host: Option<Host>,
    /// Agree without being asked
    #[arg(short, long)]
    pub yes: bool,
    /// Only show what would change
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Host {
    Openclaw,
    Claude,
    Codex,
}

impl Options {
    fn coding_host(&self) -> Option<CodingHost> {
        match self.host? {
            Host::Openclaw => None,
            Host::Claude => Some(CodingHost::Claude),
            Host::Codex => Some(CodingHost::Codex),
        }
    }
}

pub fn attach(global: &Global, options: &Options) -> Result<ExitCode> {
    let result = match options.coding_host() {
        Some(host) => offer_coding_host(global, host, options.yes, options.dry_run)?,
        None => offer(global, options)?,
    };
    if global.json {
        output::json(&result);
    }
    if result["attached"] == false && !options.dry_run && !ask::is_possible(global) {
        let host = options
            .coding_host()
            .map_or(String::new(), |host| format!(" {}", host.name()));
        return Err(
            Diagnostic::new("nothing was changed, because there is no terminal to ask in")
                .fix(format!("agree with `clawhooks attach{host} --yes`")),
        );
    }
    Ok(ExitCode::SUCCESS)
}

/// Shows the changes, asks, and makes them. Gives the JSON report.
pub fn offer(global: &Global, options: &Options) -> Result<Value> {
    let places = global.openclaw_places();
    let AttachPlan { changes, notes } = gateway::plan_attach(&places)?;
    let say = |text: &str| global.tell(text);
    if changes.is_empty() {
        say("Already attached; nothing to change.");
        notes.iter().for_each(|note| say(note));
    } else {
        say("Attaching to OpenClaw will:");
        changes
            .iter()
            .for_each(|change| say(&format!("  - {change}")));
        notes.iter().for_each(|note| say(note));
        say(CONSENT);
    }
    let agreed = !changes.is_empty()
        && !options.dry_run
        && (options.yes || (ask::is_possible(global) && ask::confirm("Attach now?")?));
    if agreed {
        gateway::attach(&places)?;
        say(
            "Attached. Restart the gateway (`openclaw gateway restart`), then check with `clawhooks status`.",
        );
    } else if !changes.is_empty() {
        say("Not attached. `clawhooks attach` does it later.");
    }
    Ok(
        json!({"attached": agreed || changes.is_empty(), "changes": changes, "notes": notes, "consent": CONSENT}),
    )
}

/// Like [`offer`], for Claude Code or Codex.
pub fn offer_coding_host(
    global: &Global,
    host: CodingHost,
    yes: bool,
    dry_run: bool,
) -> Result<Value> {
    let places = global.places_for(Some(host));
    let changes = coding_hosts::attach(host, &places, true)?;
    let mut is_attached = changes.is_empty();
    if is_attached {
        global.tell(format!(
            "{} is attached already; nothing to change.",
            host.title()
        ));
    } else {
        global.tell(format!("Attaching to {} will:", host.title()));
        for change in &changes {
            global.tell(format!("  - {change}"));
        }
        global.tell(CODING_CONSENT);
        is_attached =
            !dry_run && (yes || (ask::is_possible(global) && ask::confirm("Attach now?")?));
        if is_attached {
            coding_hosts::attach(host, &places, false)?;
            global.tell(format!(
                "Attached. {} Then check with `clawhooks status`.",
                host.next_step()
            ));
        } else {
            global.tell(format!(
                "Not attached. `clawhooks attach {}` does it later.",
                host.name()
            ));
        }
    }
    Ok(
        json!({"attached": is_attached, "changes": changes, "notes": [host.next_step()], "consent": CODING_CONSENT}),
    )
}

fn detach_coding_host(global: &Global, host: CodingHost, dry_run: bool) -> Result<ExitCode> {
    let changes = coding_hosts::detach(host, &global.places_for(Some(host)), dry_run)?;
    if global.json {
        output::json(&json!({"dryRun": dry_run, "changes": changes}));
    } else if changes.is_empty() {
        output::say("Not attached; nothing to change.");
    } else {
        output::say(format!(
            "{} {}",
            if dry_run {
                "Detaching would"
            } else {
                "Detached. The step was to"
            },
            changes.join(", ")
        ));
        output::say("Notes, logs and hook settings stay.");
    }
    Ok(ExitCode::SUCCESS)
}

pub fn detach(global: &Global, options: &Options) -> Result<ExitCode> {
    if let Some(host) = options.coding_host() {
        return detach_coding_host(global, host, options.dry_run);
    }
    let Detached { changes, stopped } =
        gateway::detach(&global.openclaw_places(), options.dry_run)?;
    if global.json {
        output::json(&json!({"dryRun": options.dry_run, "changes": changes, "stopped": stopped}));
    } else if changes.is_empty() {
        output::say("Not attached; nothing to change.");
    } else {
        output::say(if options.dry_run {
            "Detaching would:"
        } else {
            "Detached. The steps were:"
        });
        changes
            .iter()
            .for_each(|change| output::say(format!("  - {change}")));
        output::say(
            "Notes, logs and hook settings stay. OpenClaw's own hooks take over once the gateway restarts.",
        );
        if !stopped.is_empty() {
            output::problem(
                "warning",
                &format!(
                    "OpenClaw has no stages, so these no longer filter or guard: {}",
                    stopped.join(", ")
                ),
            );
        }
    }
    Ok(ExitCode::SUCCESS)
}
