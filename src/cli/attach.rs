//! `clawhooks attach` and `clawhooks detach`

use std::process::ExitCode;

use clap::Args;
use serde_json::{Value, json};

use super::{Global, ask, output};
use crate::attach::{self, Plan};
use crate::config::Editor;
use crate::diagnostic::{Diagnostic, Result};
use crate::discover::{Found, Source};
use crate::event::Stage;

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
    // No lock is held while a person thinks.
    let Plan { changes, notes, .. } = Plan::new(Editor::preview(&places)?)?;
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
        Plan::new(Editor::open(&places)?)?.apply()?;
        say("Attached. Restart the gateway (`openclaw gateway restart`), then check with `clawhooks status`.");
    } else if !changes.is_empty() {
        say("Not attached. `clawhooks attach` does it later.");
    }
    Ok(json!({"attached": agreed || changes.is_empty(), "changes": changes, "notes": notes, "consent": CONSENT}))
}

pub fn detach(global: &Global, options: &Options) -> Result<ExitCode> {
    let open = if options.dry_run { Editor::preview } else { Editor::open };
    let editor = open(&global.places())?;
    let inventory = global.inventory(editor.config())?;
    let on_stages =
        inventory.running().filter(|found| found.manifest.events.iter().any(|key| Stage::from_key(key).is_some()));
    let stopped: Vec<_> = on_stages.filter(|found| found.source != Source::Bundled).map(Found::name).collect();
    let changes = attach::detach(editor, options.dry_run)?;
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
