//! `clawhooks emit`

use std::process::ExitCode;

use clap::Args;
use serde_json::{Map, Value, json};

use super::{Global, block_on, output, sample};
use crate::diagnostic::{Diagnostic, Result};
use crate::discover::Found;
use crate::dispatch::{Outcome, Report};
use crate::event::{self, Event};
use crate::runtime::{Runtime, Trial};
use crate::script::log::Tail;
use crate::{json, text};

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

pub fn run(global: &Global, options: &Options) -> Result<ExitCode> {
    let config = global.config()?;
    let (agent_id, inventory) = (global.agent_id(&config)?, global.inventory(&config)?);
    // A native hook keeps state for each session, which a trial must not disturb.
    let is_native = |name: &String| inventory.find(name).is_ok_and(|hook| hook.found.handler.is_none());
    let session = if options.hook.as_ref().is_some_and(is_native) { "trial" } else { "main" };
    let mut event =
        Event::new(&options.key, options.session.clone().unwrap_or_else(|| format!("agent:{agent_id}:{session}")));
    let given = options.context.as_deref().map(read_context).transpose()?.unwrap_or_default();
    given.into_iter().for_each(|(field, value)| event.context.set(&field, value));
    if let Some(name) = &options.hook {
        refuse_if_deaf(&inventory.find(name)?.found, &event)?;
        for (field, value) in sample::context(&event, &config) {
            if !event.context.contains(&field) {
                event.context.set(&field, value);
            }
        }
    }
    let scripts = inventory.hooks.iter().map(|hook| &hook.found).filter(|found| found.handler.is_some());
    let tails: Vec<_> = scripts.map(|found| (found.name(), Tail::of(config.places(), found.name()))).collect();

    let mut report = block_on(async {
        let trial = options.hook.clone().map(|hook| Trial { hook, agent_id });
        let runtime = Runtime::builder(global.places()).trial(trial).build()?;
        let report = runtime.dispatch(event).await;
        runtime.shutdown().await;
        Ok(report)
    })?;
    if report.hooks.is_empty() && !event::is_known(&options.key) {
        report.warnings.push(event::unknown(&options.key).to_string());
    }
    let ran = tails.iter().filter(|(name, _)| report.hooks.iter().any(|run| run.name == *name));
    let logs: Vec<_> = ran.flat_map(|(name, tail)| tail.lines().into_iter().map(move |line| (*name, line))).collect();
    if global.json {
        let mut printed = json!(report);
        if options.hook.is_some() {
            printed["logs"] = logs.into_iter().map(|(_, line)| line).collect();
        }
        output::json(&printed);
    } else {
        show(&report);
        logs.iter().take(MAX_LOG_LINES).for_each(|(name, line)| output::problem(&format!("log of {name}"), line));
        if logs.len() > MAX_LOG_LINES {
            output::say(format!("The rest is in {}.", config.places().own("logs").display()));
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn read_context(written: &str) -> Result<Map<String, Value>> {
    match json5::parse(written).map_err(|problem| problem.in_file("--context"))? {
        Value::Object(fields) => Ok(fields),
        _ => Err(Diagnostic::new("--context is not an object").fix(r#"write it as '{"content": "hello"}'"#)),
    }
}

fn refuse_if_deaf(found: &Found, event: &Event) -> Result<()> {
    let (name, key, events) = (found.name(), event.key(), &found.manifest.events);
    match &found.problem {
        _ if found.manifest.listens_to(event) => Ok(()),
        Some(problem) => Err(problem.clone()),
        None if !event::is_known(&key) => Err(event::unknown(&key)),
        None if events.is_empty() => {
            Err(Diagnostic::new(format!("`{name}` has no events")).fix("`clawhooks check` says more"))
        }
        None => {
            let problem = Diagnostic::new(format!("`{name}` does not listen to {key}"));
            Err(problem.fix(format!("its events are {}", events.join(", "))))
        }
    }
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
