//! `clawhooks emit`

use std::process::ExitCode;

use clap::Args;
use serde_json::{Map, Value, json};

use super::global::{Global, block_on};
use super::output;
use crate::app::ops::{self, Emit, Emitted};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::{json5, text};
use crate::model::report::{Outcome, Report};

const MAX_LOG_LINES: usize = 200;

#[derive(Args)]
pub struct Options {
    /// The event, such as `command:new` or `pre-process`
    key: String,
    /// The session's key [default: agent:AGENT:main; for a bundled --hook, agent:AGENT:trial]
    #[arg(long, value_name = "KEY")]
    session: Option<String>,
    /// The event's context, as a JSON object
    #[arg(long, value_name = "JSON")]
    context: Option<String>,
    /// Try only this hook, enabled or not, with a sample context that --context adds to
    #[arg(long, value_name = "NAME")]
    hook: Option<String>,
}

pub fn run(global: &Global, options: Options) -> Result<ExitCode> {
    let installation = global.installation()?;
    let context = options
        .context
        .as_deref()
        .map(read_context)
        .transpose()?
        .unwrap_or_default();
    let is_dry_run = options.hook.is_some();
    let request = Emit {
        key: options.key,
        session: options.session,
        context,
        hook: options.hook,
    };
    let Emitted { report, logs } = block_on(ops::emit(&installation, request))?;
    if global.json {
        let mut printed = json!(report);
        if is_dry_run {
            printed["logs"] = logs.into_iter().map(|(_, line)| line).collect();
        }
        output::json(&printed);
        return Ok(ExitCode::SUCCESS);
    }
    show(&report);
    for (name, line) in logs.iter().take(MAX_LOG_LINES) {
        output::problem(&format!("log of {name}"), line);
    }
    if logs.len() > MAX_LOG_LINES {
        output::say(format!(
            "The rest is in {}.",
            installation.config.places().own("logs").display()
        ));
    }
    Ok(ExitCode::SUCCESS)
}

fn read_context(written: &str) -> Result<Map<String, Value>> {
    match json5::parse(written).map_err(|problem| problem.in_file("--context"))? {
        Value::Object(fields) => Ok(fields),
        _ => Err(Diagnostic::new("--context is not an object")
            .fix(r#"write it as '{"content": "hello"}'"#)),
    }
}

/// A report for people.
fn show(report: &Report) {
    if report.hooks.is_empty() {
        output::say("No enabled hook listens to this event.");
    }
    for run in &report.hooks {
        output::say(format!(
            "{}: {} in {:.2} ms",
            run.name, run.status, run.duration_ms
        ));
        run.reason
            .iter()
            .chain(&run.notes)
            .for_each(|line| output::say(format!("  {}", line.replace('\n', "\n  "))));
        run.warnings
            .iter()
            .for_each(|warning| output::problem("  warning", warning));
    }
    if report.outcome != Outcome::Continue {
        output::problem(
            &report.outcome.to_string(),
            &report.text.as_deref().unwrap_or_default(),
        );
    }
    report
        .messages
        .iter()
        .for_each(|message| output::problem("message", message));
    report
        .inject
        .iter()
        .for_each(|injection| output::problem("for the model", &injection.text));
    report.context.iter().for_each(|(field, value)| {
        output::problem(
            &format!("changed {field}"),
            &text::clip(&value.to_string(), 2000),
        )
    });
    report
        .warnings
        .iter()
        .for_each(|warning| output::problem("warning", warning));
}
