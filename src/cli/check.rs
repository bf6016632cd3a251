//! `clawhooks check`

use std::process::ExitCode;

use clap::Args;
use serde_json::json;

use super::{Global, output};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::discover::Installed;
use crate::runtime;

#[derive(Args)]
pub struct Options {
    /// Exit with an error if anything is found
    #[arg(long)]
    strict: bool,
}

pub fn run(global: &Global, options: &Options) -> Result<ExitCode> {
    let config = global.config()?;
    let inventory = global.inventory(&config)?;
    let mut problems = inventory.problems.clone();
    problems.extend(inventory.hooks.iter().flat_map(|hook| problems_of(hook, &config)));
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
        }));
    } else {
        output::say(format!("{} of {} hooks are ready.", ready.len(), inventory.hooks.len()));
        problems.iter().for_each(|problem| output::problem("problem", problem));
    }
    Ok(if options.strict && !problems.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// What is wrong with one hook.
pub fn problems_of(hook: &Installed, config: &Config) -> Vec<Diagnostic> {
    hook.found.problem.clone().into_iter().chain(runtime::settings_problems(&hook.found, config)).collect()
}
