//! `clawhooks check`

use std::process::ExitCode;

use clap::Args;
use serde_json::json;

use super::global::Global;
use super::output;
use crate::app::ops::{self, Check, HookSummary};
use crate::base::diagnostic::Result;
use crate::base::text;

#[derive(Args)]
pub struct Options {
    /// Exit with an error if there is any problem
    #[arg(long)]
    strict: bool,
}

pub fn run(global: &Global, options: &Options) -> Result<ExitCode> {
    let Check {
        hooks,
        problems,
        notes,
    } = ops::check(&global.installation()?);
    let (ready, not_ready): (Vec<_>, Vec<_>) = hooks.iter().partition(|hook| hook.eligible);
    if global.json {
        let why = |hook: &&HookSummary| {
            json!({
                "name": hook.name,
                "blockedReason": hook.blocked_reason,
                "missing": hook.missing,
            })
        };
        output::json(&json!({
            "total": hooks.len(),
            "eligible": ready.len(),
            "notEligible": not_ready.len(),
            "hooks": {
                "eligible": ready.iter().map(|hook| &hook.name).collect::<Vec<_>>(),
                "notEligible": not_ready.iter().map(why).collect::<Vec<_>>(),
            },
            "problems": problems,
            "notes": notes,
        }));
    } else {
        problems
            .iter()
            .for_each(|problem| output::problem("problem", problem));
        notes.iter().for_each(|note| output::problem("note", note));
        let found = if problems.is_empty() {
            "no problems".into()
        } else {
            text::counted(problems.len(), "problem")
        };
        output::say(format!(
            "{} of {} hooks are on; {found}.",
            ready.len(),
            hooks.len()
        ));
    }
    Ok(if options.strict && !problems.is_empty() {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}
