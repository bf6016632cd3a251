//! Sends one event through the hooks.

use serde_json::{Map, Value};

use super::installation::Installation;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::hosts::openclaw;
use crate::hosts::openclaw::{gateway_hooks, samples};
use crate::model::config::Config;
use crate::model::event::{self, Event};
use crate::model::report::Report;
use crate::runtime::DryRun;
use crate::scripts::discover::{Found, Inventory};
use crate::scripts::handler::Handler;
use crate::scripts::handler::log::Tail;

/// An event to send.
#[derive(Clone, Debug, Default)]
pub struct Emit {
    /// Its key, such as `command:new`.
    pub key: String,
    /// Its session. The default is the agent's main one or, for a dry run of a native hook, its `trial` one.
    pub session: Option<String>,
    /// Its context.
    pub context: Map<String, Value>,
    /// Makes it a dry run of this one hook, enabled or not, on a sample context that `context` adds to.
    pub hook: Option<String>,
}

/// What came of it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Emitted {
    /// The report.
    pub report: Report,
    /// Each line that a script printed, with the hook's name.
    pub logs: Vec<(String, String)>,
}

/// Starts a runtime, sends the event and shuts down.
pub async fn emit(installation: &Installation, request: Emit) -> Result<Emitted> {
    let config = &installation.config;
    let inventory = installation.inventory();
    let event = build_event(installation, &inventory, &request)?;
    let is_stage = event.stage().is_some();
    let scripts = inventory
        .hooks
        .iter()
        .map(|hook| &hook.found)
        .filter(|found| found.handler.is_some());
    let tails: Vec<_> = scripts
        .map(|found| (found, Tail::of(config.places(), found.name())))
        .collect();

    let dry_run = request.hook.map(|hook| DryRun {
        hook,
        agent_id: installation.agent_id.clone(),
    });
    let runtime = openclaw::runtime_builder(config.places().clone())
        .dry_run(dry_run)
        .build()?;
    let mut report = runtime.dispatch(event).await;
    runtime.shutdown().await;

    if report.hooks.is_empty() && !event::is_known(&request.key) {
        report
            .warnings
            .push(event::unknown(&request.key).to_string());
    }
    let mut logs = Vec::new();
    for (found, tail) in tails {
        if report.hooks.iter().all(|run| run.name != found.name()) {
            continue;
        }
        logs.extend(
            tail.lines()
                .into_iter()
                .map(|line| (found.name().to_owned(), line)),
        );
        if !is_stage && inventory.running().any(|running| running == found) {
            correct_for_gateway(found, config, &mut report);
        }
    }
    Ok(Emitted { report, logs })
}

fn build_event(
    installation: &Installation,
    inventory: &Inventory,
    request: &Emit,
) -> Result<Event> {
    let chosen = request
        .hook
        .as_deref()
        .map(|name| inventory.find(name))
        .transpose()?
        .map(|hook| &hook.found);
    // Native hooks and SessionStart keep state for each session, which a dry run must not disturb.
    let session =
        if chosen.is_some_and(|found| matches!(found.handler, None | Some(Handler::Claude(_)))) {
            "trial"
        } else {
            "main"
        };
    let session = request
        .session
        .clone()
        .unwrap_or_else(|| format!("agent:{}:{session}", installation.agent_id));
    let mut event = Event::new(&request.key, session);
    for (field, value) in &request.context {
        event.context.set(field, value.clone());
    }
    if let Some(found) = chosen {
        refuse_if_deaf(found, &event)?;
        for (field, value) in samples::context(&event, &installation.config) {
            if !event.context.contains(&field) {
                event.context.set(&field, value);
            }
        }
    }
    Ok(event)
}

/// The hook ran in a worker here. If the gateway runs it, less happens there.
fn correct_for_gateway(found: &Found, config: &Config, report: &mut Report) {
    if !gateway_hooks::is_left_to_gateway(found, config) || !gateway_hooks::has_openclaw(config) {
        return;
    }
    let name = found.name();
    report.inject.retain(|injection| injection.hook != name);
    let losses = gateway_hooks::losses_in_gateway(found);
    if !losses.is_empty() {
        let warning = Diagnostic::new(format!(
            "the gateway runs `{name}` itself, and there {}",
            losses.join(" and ")
        ));
        report.warnings.push(
            warning
                .fix(format!("clawhooks enable {name} --isolate"))
                .to_string(),
        );
    }
}

fn refuse_if_deaf(found: &Found, event: &Event) -> Result<()> {
    let (name, key, events) = (found.name(), event.key(), &found.manifest.events);
    match &found.problem {
        _ if found.manifest.listens_to(event) => Ok(()),
        Some(problem) => Err(problem.clone()),
        None if !event::is_known(&key) => Err(event::unknown(&key)),
        None if events.is_empty() => {
            Err(Diagnostic::new(format!("`{name}` has no events"))
                .fix("`clawhooks check` says more"))
        }
        None => {
            let problem = Diagnostic::new(format!("`{name}` does not listen to {key}"));
            Err(problem.fix(format!("its events are {}", events.join(", "))))
        }
    }
}
