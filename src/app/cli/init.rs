//! `clawhooks init`

use std::process::ExitCode;

use clap::Args;
use serde_json::json;

use super::global::Global;
use super::picker::Picker;
use super::{ask, attach, import, learn, output, replay};
use crate::app::ops::{self, Enable};
use crate::base::diagnostic::Result;
use crate::hosts::coding::EVENT_KEYS;
use crate::hosts::{HOSTS, known};

#[derive(Args)]
pub struct Options {
    /// Enable these hooks
    #[arg(long, value_name = "A,B", value_delimiter = ',', group = "choice")]
    enable: Vec<String>,
    /// Enable the hooks that suit most people
    #[arg(long, group = "choice")]
    recommended: bool,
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
    let chosen: Vec<_> = choose(global, options)?
        .into_iter()
        .map(Enable::named)
        .collect();
    let has_openclaw = !known::is_without_openclaw(&global.places());
    let mut notes = Vec::new();
    if !chosen.is_empty() {
        // A script that asks for both gets neither if attaching would be refused.
        if options.yes && has_openclaw {
            HOSTS[0].attach(&global.places(), true)?;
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
        attachment = attach::offer(global, HOSTS[0], options.yes, false)?;
    }
    let mut hosts = serde_json::Map::new();
    for host in HOSTS[1..].iter().copied().filter(|host| host.is_present()) {
        // A script that sets up OpenClaw must not change other programs' settings.
        if has_openclaw && (options.yes || !ask::is_possible(global)) {
            global.tell(format!(
                "\n{} is here too. To use these hooks in it: clawhooks attach {}",
                host.title(),
                host.name()
            ));
            continue;
        }
        hosts.insert(
            host.name().into(),
            attach::offer(global, host, options.yes, false)?,
        );
    }
    // Agreeing to attach is no agreement to read old transcripts.
    if enabled.iter().any(|name| name == "session-memory")
        && !global.json
        && !ops::ImportPlan::new(&global.installation()?.config)
            .report
            .transcripts
            .is_empty()
    {
        if options.yes {
            global.tell("\nTo make notes from your earlier conversations: clawhooks memory import");
        } else {
            global.tell("");
            import::run(global, false)?;
        }
    }
    if enabled.iter().any(|name| name == "require-confirmation") && !global.json {
        offer_rules(global, options.yes)?;
    }
    if global.json {
        output::json(
            &json!({"enabled": enabled, "notes": notes, "attach": attachment, "hosts": hosts}),
        );
    }
    Ok(ExitCode::SUCCESS)
}

/// Agreeing to attach is no agreement to spend a model call.
fn offer_rules(global: &Global, yes: bool) -> Result<()> {
    let folder = std::env::current_dir()?;
    let installation = global.installation_for_rules(&folder)?;
    let has_unread = installation.project.is_some()
        && ops::rules::request(&installation, None, &folder, false).is_some();
    if has_unread && !yes && ops::rules::reader(&installation, &folder).is_some() {
        output::say("");
        // The set-up is done, whatever becomes of this.
        learn::run(global, &installation, None, false)
            .map(drop)
            .unwrap_or_else(|problem| output::error(&problem));
    } else if has_unread {
        output::prose(
            "\nTo turn this project's instruction files into checks, for one model call: clawhooks rules learn",
        );
    }
    let past = replay::with_progress(&installation, installation.project.is_none());
    if past.calls > 0 {
        output::say("");
        replay::print(&past);
    }
    Ok(())
}

fn running(global: &Global) -> Result<Vec<String>> {
    let hooks = ops::list(&global.installation()?).hooks;
    Ok(hooks
        .into_iter()
        .filter(|hook| hook.eligible)
        .map(|hook| hook.name)
        .collect())
}

/// The hooks to switch on. Choosing never switches one off.
fn choose(global: &Global, options: &Options) -> Result<Vec<String>> {
    let mut bundled = ops::bundled();
    if known::is_without_openclaw(&global.places()) {
        bundled.retain(|hook| {
            hook.events
                .iter()
                .any(|key| EVENT_KEYS.contains(&key.as_str()))
        });
    }
    if options.all {
        return Ok(bundled.into_iter().map(|hook| hook.name).collect());
    }
    if options.recommended {
        return Ok(ops::recommended().into_iter().map(String::from).collect());
    }
    if options.skip || !options.enable.is_empty() {
        return Ok(options
            .enable
            .iter()
            .map(|name| name.trim().to_owned())
            .filter(|name| !name.is_empty())
            .collect());
    }
    let picker = Picker::new(bundled, ops::recommended(), &running(global)?);
    if options.yes || !ask::is_possible(global) {
        global.tell(picker.catalogue());
        global.tell("\nSkip for now is the default. To choose: clawhooks init --recommended");
        global.tell("(or --enable a,b, or --all)\n");
        return Ok(Vec::new());
    }
    ask::prompt(|| picker.ask())
}
