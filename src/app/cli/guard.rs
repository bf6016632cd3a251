//! `clawhooks guard`

use std::process::ExitCode;

use clap::Args;
use serde_json::json;

use super::global::{Global, ProjectOption};
use super::output;
use crate::app::ops;
use crate::base::diagnostic::Result;
use crate::builtin::guard::Guard;

#[derive(Args)]
pub struct Options {
    /// A shell command, in quotes. It is not run. Without one, the rules are listed
    command: Option<String>,
    /// List the calls that you have allowed a cron job or another unattended run to make
    #[arg(long, conflicts_with = "command")]
    jobs: bool,
    /// End the permission with this number
    #[arg(long, value_name = "N", requires = "jobs")]
    revoke: Option<usize>,
    #[command(flatten)]
    project: ProjectOption,
}

pub fn run(global: &Global, options: &Options) -> Result<ExitCode> {
    if options.jobs {
        return list_jobs(global, options);
    }
    let Some(command) = &options.command else {
        list_rules(global);
        return Ok(ExitCode::SUCCESS);
    };
    let folder = std::env::current_dir()?;
    let installation = if options.project == ProjectOption::default() {
        global.installation_for_rules(&folder)?
    } else {
        global.installation()?
    };
    let explanation = ops::explain_command(&installation, command, &folder)?;
    let is_quiet = explanation.risks.is_empty()
        && explanation.keyword.is_none()
        && explanation.broken_rules.is_empty();
    if global.json {
        output::json(&explanation);
    }
    for risk in &explanation.risks {
        global.tell(format!("{}: {}\n  {risk}", risk.rule, risk.subject));
    }
    for quote in &explanation.broken_rules {
        global.tell(format!("your own rule:\n  {quote}"));
    }
    if let Some(reason) = &explanation.keyword {
        global.tell(format!("security.requireConfirmation:\n  {reason}."));
    }
    if is_quiet {
        global.tell("It meets no rule.");
    } else if !explanation.rules_are_on && !explanation.risks.is_empty() {
        global
            .tell("\nThe rules are off. `clawhooks enable require-confirmation` switches them on.");
    }
    Ok(if is_quiet {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn list_rules(global: &Global) {
    if global.json {
        output::json(&Vec::from_iter(
            Guard::rules().map(|(name, reason)| json!({"name": name, "reason": reason})),
        ));
    } else {
        output::table(
            &["Rule", "Asks about what"],
            Guard::rules().map(|(name, reason)| vec![name.into(), reason.into()]),
        );
    }
}

fn list_jobs(global: &Global, options: &Options) -> Result<ExitCode> {
    let (installation, _) = options.project.resolve(global)?;
    if let Some(number) = options.revoke {
        ops::jobs::revoke(&installation, number)?;
    }
    let permissions = ops::jobs::permissions(&installation)?;
    if global.json {
        output::json(&permissions);
    } else if permissions.is_empty() {
        output::say("No job has a permission.");
    } else {
        let row = |(number, it): (usize, ops::jobs::Permission)| {
            vec![
                number.to_string(),
                it.job,
                if it.always { "always" } else { "once" }.into(),
                it.call,
            ]
        };
        output::table(
            &["", "Job", "Allowed", "Call"],
            (1..).zip(permissions).map(row),
        );
        output::say("To end one: clawhooks guard --jobs --revoke N");
    }
    Ok(ExitCode::SUCCESS)
}
