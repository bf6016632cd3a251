//! `clawhooks init`

use std::process::ExitCode;

use clap::Args;
use serde_json::json;

use super::global::Global;
use super::{ask, attach, output};
use crate::diagnostic::Result;
use crate::ops::{self, Enable, coding_hosts, gateway};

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
    let chosen: Vec<_> = choose(global, options)?.into_iter().map(Enable::named).collect();
    let has_openclaw = !coding_hosts::is_without_openclaw(&global.places());
    let mut notes = Vec::new();
    if !chosen.is_empty() {
        // A script that asks for both gets neither if attaching would be refused.
        if options.yes && has_openclaw {
            gateway::plan_attach(&global.places())?;
        }
        notes = ops::enable(&global.places(), global.agent.as_deref(), &chosen)?.notes;
        notes.iter().for_each(|note| global.tell(note));
    }
    let enabled = running(global)?;
    global.tell(if enabled.is_empty() {
        "No hook is on. `clawhooks enable NAME` adds one at any time.\n".into()
    } else {
        format!("Hooks on: {}\n", enabled.join(", "))
    });

    let mut attachment = json!(null);
    if has_openclaw {
        attachment = attach::offer(global, &attach::Options { host: None, yes: options.yes, dry_run: false })?;
    }
    let mut hosts = serde_json::Map::new();
    for host in coding_hosts::found() {
        // A script that sets up OpenClaw must not change other programs' settings.
        if has_openclaw && (options.yes || !ask::is_possible(global)) {
            global.tell(format!(
                "\n{} is here too. To use these hooks in it: clawhooks attach {}",
                host.title(),
                host.name()
            ));
            continue;
        }
        hosts.insert(host.name().into(), attach::offer_coding_host(global, host, options.yes, false)?);
    }
    if global.json {
        output::json(&json!({"enabled": enabled, "notes": notes, "attach": attachment, "hosts": hosts}));
    }
    Ok(ExitCode::SUCCESS)
}

fn running(global: &Global) -> Result<Vec<String>> {
    let hooks = ops::list(&global.installation()?).hooks;
    Ok(hooks.into_iter().filter(|hook| hook.eligible).map(|hook| hook.name).collect())
}

/// The hooks to switch on. Choosing never switches one off.
fn choose(global: &Global, options: &Options) -> Result<Vec<String>> {
    let bundled = ops::bundled();
    if options.all {
        return Ok(bundled.into_iter().map(|hook| hook.name).collect());
    }
    if options.skip || !options.enable.is_empty() {
        return Ok(options.enable.iter().map(|name| name.trim().to_owned()).filter(|name| !name.is_empty()).collect());
    }
    let running = running(global)?;
    let mut items = vec![("Skip for now".to_owned(), true)];
    for hook in &bundled {
        let mark = if running.contains(&hook.name) { " (on)" } else { "" };
        items.push((format!("{:<22}{}{mark}", hook.name, hook.description), false));
    }
    if options.yes || !ask::is_possible(global) {
        items[1..].iter().for_each(|(line, _)| global.tell(line));
        global.tell("\nSkip for now is the default. To choose: clawhooks init --enable a,b (or --all)");
        return Ok(Vec::new());
    }
    let ticked = ask::tick("Which hooks do you want? (space ticks, enter goes on)", &items)?;
    Ok(ticked.into_iter().filter_map(|index| Some(bundled[index.checked_sub(1)?].name.clone())).collect())
}
