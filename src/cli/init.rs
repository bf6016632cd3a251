//! `clawhooks init`

use std::process::ExitCode;

use clap::Args;
use serde_json::json;

use super::switch::{Enable, Switchboard};
use super::{Global, ask, attach, output};
use crate::attach::Plan;
use crate::builtin::BUNDLED;
use crate::config::Editor;
use crate::diagnostic::Result;
use crate::discover::Inventory;

#[derive(Args)]
pub struct Options {
    /// Enable these hooks
    #[arg(long, value_name = "A,B", value_delimiter = ',', group = "choice")]
    enable: Vec<String>,
    /// Enable every bundled hook
    #[arg(long, group = "choice")]
    all: bool,
    /// Enable no hook for now
    #[arg(long, group = "choice")]
    skip: bool,
    /// Ask nothing, and agree to attach
    #[arg(short, long)]
    yes: bool,
}

pub fn run(global: &Global, options: &Options) -> Result<ExitCode> {
    let mut inventory = global.inventory(&global.config()?)?;
    let chosen = choose(global, options, &inventory)?;
    let mut notes = Vec::new();
    if !chosen.is_empty() {
        // A script that asks for both gets neither if attaching would be refused.
        if options.yes {
            Plan::new(Editor::preview(&global.places())?)?;
        }
        let mut switchboard = Switchboard::open(global)?;
        for name in chosen {
            switchboard.enable(&Enable::named(name))?;
        }
        (inventory, notes) = switchboard.commit()?;
        notes.iter().for_each(|note| global.tell(note));
    }
    let enabled: Vec<_> = inventory.running().map(|found| found.name()).collect();
    global.tell(if enabled.is_empty() {
        "No hook is on. `clawhooks enable NAME` adds one at any time.\n".into()
    } else {
        format!("Hooks on: {}\n", enabled.join(", "))
    });

    let attachment = attach::offer(global, &attach::Options { yes: options.yes, dry_run: false })?;
    if global.json {
        output::json(&json!({"enabled": enabled, "notes": notes, "attach": attachment}));
    }
    Ok(ExitCode::SUCCESS)
}

/// The hooks to switch on. Choosing never switches one off.
fn choose(global: &Global, options: &Options, inventory: &Inventory) -> Result<Vec<String>> {
    if options.all {
        return Ok(BUNDLED.iter().map(|builtin| builtin.name.into()).collect());
    }
    if options.skip || !options.enable.is_empty() {
        return Ok(options.enable.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect());
    }
    let line = |builtin: &crate::builtin::Builtin| {
        let is_on = inventory.running().any(|found| found.name() == builtin.name);
        format!("{:<22}{}{}", builtin.name, builtin.manifest().description, if is_on { " (on)" } else { "" })
    };
    if options.yes || !ask::is_possible(global) {
        BUNDLED.iter().for_each(|builtin| global.tell(line(builtin)));
        global.tell("\nSkip for now is the default. To choose: clawhooks init --enable a,b (or --all)");
        return Ok(Vec::new());
    }
    let items: Vec<_> = [("Skip for now".into(), true)]
        .into_iter()
        .chain(BUNDLED.iter().map(|builtin| (line(builtin), false)))
        .collect();
    let ticked = ask::tick("Which hooks do you want? (space ticks, enter goes on)", &items)?;
    Ok(ticked.into_iter().filter_map(|index| Some(BUNDLED[index.checked_sub(1)?].name.into())).collect())
}
