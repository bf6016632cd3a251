//! `clawhooks check`

mod hooks;
mod settings;
mod strays;

use std::process::ExitCode;

use clap::Args;
use serde_json::json;

pub use hooks::problems_of;

use super::{Global, output};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::discover::{Installed, Inventory};
use crate::{runtime, script, text};

#[derive(Args)]
pub struct Options {
    /// Exit with an error if there is any problem
    #[arg(long)]
    strict: bool,
}

pub fn run(global: &Global, options: &Options) -> Result<ExitCode> {
    let config = global.config()?;
    let inventory = global.inventory(&config)?;
    let (problems, notes) = (problems(&config, &inventory), notes(&config, &inventory));
    let (ready, not_ready): (Vec<_>, Vec<_>) = inventory.hooks.iter().partition(|hook| hook.verdict.runs());
    if global.json {
        let why = |hook: &&Installed| json!({"name": hook.found.name(), "blockedReason": hook.verdict.blocked_reason, "missing": hook.verdict.missing});
        output::json(&json!({
            "total": inventory.hooks.len(),
            "eligible": ready.len(),
            "notEligible": not_ready.len(),
            "hooks": {
                "eligible": ready.iter().map(|hook| hook.found.name()).collect::<Vec<_>>(),
                "notEligible": not_ready.iter().map(why).collect::<Vec<_>>(),
            },
            "problems": problems,
            "notes": notes,
        }));
    } else {
        problems.iter().for_each(|problem| output::problem("problem", problem));
        notes.iter().for_each(|note| output::problem("note", note));
        let found = if problems.is_empty() { "no problems".into() } else { text::counted(problems.len(), "problem") };
        output::say(format!("{} of {} hooks are on; {found}.", ready.len(), inventory.hooks.len()));
    }
    Ok(if options.strict && !problems.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn problems(config: &Config, inventory: &Inventory) -> Vec<Diagnostic> {
    // The config is shared, so it may speak of hooks that only another agent has.
    let every_agents: Vec<_> = config.agent_ids().iter().map(|id| runtime::inventory(config, id)).collect();
    let has_scripts = inventory.hooks.iter().any(|hook| hook.found.handler.is_some());
    let mut problems = inventory.problems.clone();
    problems.extend(has_scripts.then(script::node::verify).and_then(Result::err));
    problems.extend(settings::problems(config, &every_agents));
    problems.extend(inventory.hooks.iter().flat_map(|hook| problems_of(hook, config)));
    problems.extend(inventory.shadowed.iter().filter_map(|found| hooks::shadowed(found, inventory, config)));
    problems.extend(every_agents.iter().flat_map(|all| &all.hooks).filter_map(|hook| hooks::unloaded(hook, config)));
    problems.extend(strays::problems(config, inventory));
    problems
}

/// What may surprise, but may as well be meant.
fn notes(config: &Config, inventory: &Inventory) -> Vec<Diagnostic> {
    inventory.hooks.iter().filter_map(|hook| hooks::note(hook, config)).collect()
}

/// Whether OpenClaw reads this config too.
fn has_openclaw(config: &Config) -> bool {
    config.is_attached() || !config.get(&["meta", "lastTouchedVersion"]).is_null() || which::which("openclaw").is_ok()
}
