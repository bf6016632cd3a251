//! `clawhooks emit`

use std::process::ExitCode;

use clap::Args;

use super::{Global, block_on, output};
use crate::diagnostic::{Diagnostic, Result};
use crate::dispatch::{Outcome, Report};
use crate::event::Event;
use crate::runtime::Runtime;
use crate::{json, text};

#[derive(Args)]
pub struct Options {
    /// The event, such as `command:new` or `pre-process`
    key: String,
    /// The session's key [default: agent:<agent>:main]
    #[arg(long, value_name = "KEY")]
    session: Option<String>,
    /// The event's context, as a JSON object
    #[arg(long, value_name = "JSON")]
    context: Option<String>,
    /// Try only this hook, enabled or not
    #[arg(long, value_name = "NAME")]
    hook: Option<String>,
}

pub fn run(global: &Global, options: &Options) -> Result<ExitCode> {
    let config = global.config()?;
    let agent_id = global.agent_id(&config)?;
    let mut event =
        Event::new(&options.key, options.session.clone().unwrap_or_else(|| format!("agent:{agent_id}:main")));
    if let Some(context) = &options.context {
        let given = json::parse_json5(context).map_err(|problem| problem.in_file("--context"))?;
        let not_an_object =
            || Diagnostic::new("--context is not an object").fix(r#"write it as '{"content": "hello"}'"#);
        given
            .as_object()
            .ok_or_else(not_an_object)?
            .iter()
            .for_each(|(field, value)| event.context.set(field, value.clone()));
    }
    let report = block_on(async {
        let runtime = Runtime::builder(global.places()).only(options.hook.clone()).build()?;
        let report = runtime.dispatch(event).await;
        runtime.shutdown().await;
        Ok(report)
    })?;
    if global.json {
        output::json(&report)
    } else {
        show(&report)
    }
    Ok(ExitCode::SUCCESS)
}

/// A report for people.
pub fn show(report: &Report) {
    if report.hooks.is_empty() {
        output::say("No enabled hook listens to this event.");
    }
    for run in &report.hooks {
        output::say(format!("{}: {} in {:.2} ms", run.name, run.status, run.duration_ms));
        run.reason.iter().chain(&run.notes).for_each(|line| output::say(format!("  {}", line.replace('\n', "\n  "))));
        run.warnings.iter().for_each(|warning| output::problem("  warning", warning));
    }
    if report.outcome != Outcome::Continue {
        output::problem(&report.outcome.to_string(), &report.text.as_deref().unwrap_or_default());
    }
    report.messages.iter().for_each(|message| output::problem("message", message));
    report.inject.iter().for_each(|injection| output::problem("for the model", &injection.text));
    report
        .context
        .iter()
        .for_each(|(field, value)| output::problem(&format!("changed {field}"), &text::clip(&value.to_string(), 2000)));
    report.warnings.iter().for_each(|warning| output::problem("warning", warning));
}
