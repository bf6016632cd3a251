//! `clawhooks status`

use std::process::ExitCode;

use chrono::{DateTime, Local, Utc};
use serde::Serialize;
use serde_json::json;

use super::{Global, output};
use crate::attach::presence::{self, Presence};
use crate::attach::{self, Attachment};
use crate::builtin::boot_md::{History, RunOutcome};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::discover::Installed;
use crate::dispatch::Status;
use crate::runtime::health::{Health, Incident, Tally};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    name: &'a str,
    enabled: bool,
    /// `clawhooks` or `gateway`. We see the runs of only the first.
    runs_in: &'static str,
    #[serde(flatten)]
    tally: Tally,
}

pub fn run(global: &Global) -> Result<ExitCode> {
    let config = global.config()?;
    let (places, inventory) = (config.places(), global.inventory(&config)?);
    let mut problems = Vec::new();
    let attachment = noting(Attachment::read(places), &mut problems);
    let gateway = noting(presence::find(places), &mut problems);
    let health = noting(Health::read(places), &mut problems);
    let boots = noting(History::read(places), &mut problems);
    problems.extend(connection_problems(&config, attachment.as_ref(), gateway.as_ref())?);
    problems.extend(inventory.problems.iter().cloned());

    let mut rows = Vec::new();
    for hook @ Installed { found, verdict } in &inventory.hooks {
        let tally = health.hooks.get(found.name()).cloned();
        if verdict.enabled {
            problems.extend(hook_problems(hook, tally.as_ref()));
        }
        let in_gateway = attachment.is_some() && found.dir.is_some() && !found.is_isolated(&config);
        let runs_in = if in_gateway { "gateway" } else { "clawhooks" };
        rows.extend((verdict.enabled || tally.is_some()).then(|| Row {
            name: found.name(),
            enabled: verdict.enabled,
            runs_in,
            tally: tally.unwrap_or_default(),
        }));
    }
    let boots_on = inventory.running().any(|found| found.name() == "boot-md");
    for (workspace, run) in boots
        .workspaces
        .iter()
        .filter(|(_, run)| boots_on && matches!(run.outcome, RunOutcome::Failed | RunOutcome::NoHost))
    {
        problems.push(
            Diagnostic::new(format!("boot-md: {run}"))
                .in_file(workspace.join("BOOT.md"))
                .fix("mend the cause, then restart the gateway"),
        );
    }

    if global.json {
        let (attached, connected) = (attachment.is_some(), gateway.is_some());
        output::json(
            &json!({"attached": attached, "connected": connected, "gateway": gateway, "hooks": rows, "boot": boots.workspaces, "problems": problems}),
        );
        return Ok(ExitCode::SUCCESS);
    }
    output::say(format!("Attached: {}", if attachment.is_some() { "yes" } else { "no" }));
    let connected = |gateway: Presence| format!("connected since {} (process {})", local(gateway.since), gateway.pid);
    output::say(format!("Gateway:  {}\n", gateway.map_or("not connected".into(), connected)));
    if rows.is_empty() {
        output::say("No hook is on. Pick some with `clawhooks init`.");
    } else {
        output::table(&["Hook", "Last run", "Runs", "Failed", "Mean", "Longest", "Last error"], rows.iter().map(cells));
    }
    output::say("");
    problems.iter().for_each(|problem| output::problem("problem", problem));
    if problems.is_empty() {
        output::say("No problems.");
    }
    Ok(ExitCode::SUCCESS)
}

/// A damaged file of ours is one more thing to report.
fn noting<T: Default>(result: Result<T>, problems: &mut Vec<Diagnostic>) -> T {
    result.map_err(|problem| problems.push(problem)).unwrap_or_default()
}

fn connection_problems(
    config: &Config,
    attachment: Option<&Attachment>,
    gateway: Option<&Presence>,
) -> Result<Vec<Diagnostic>> {
    let Some(attachment) = attachment else {
        return Ok(vec![
            Diagnostic::new("not attached to an OpenClaw gateway")
                .fix("run `clawhooks attach`; other hosts start `clawhooks serve` themselves"),
        ]);
    };
    let mut problems = attach::problems(config, attachment)?;
    let restart = "run `openclaw gateway restart`";
    match gateway {
        None => problems.push(
            Diagnostic::new("the gateway is not connected")
                .fix(format!("{restart}; if that does not help, look for [clawhooks] in its log")),
        ),
        Some(running) if [&running.plugin_build, &running.serve_build] != [&attach::build(); 2] => {
            problems.push(Diagnostic::new("the gateway still runs an older build").fix(restart));
        }
        Some(_) => {}
    }
    Ok(problems)
}

fn hook_problems(Installed { found, verdict }: &Installed, tally: Option<&Tally>) -> Vec<Diagnostic> {
    let name = found.name();
    let blocked = verdict
        .blocked_reason
        .map(|reason| Diagnostic::new(format!("{name} cannot run: {reason}")).fix("`clawhooks check` says more"));
    let describe = |incident: &Incident| {
        let try_it = format!("try it with `clawhooks emit {} --hook {name}`", incident.event);
        let (message, fix) = incident.message.split_once("\nhint: ").unwrap_or((&incident.message, &try_it));
        Diagnostic::new(format!("{name} on {} at {}: {message}", incident.event, local(incident.at))).fix(fix)
    };
    let failing = tally
        .filter(|tally| tally.last_status.is_some_and(Status::is_failure))
        .and_then(|tally| tally.last_error.as_ref());
    let incidents = failing.into_iter().chain(tally.and_then(|tally| tally.last_warning.as_ref()));
    found.problem.clone().or(blocked).into_iter().chain(incidents.map(describe)).collect()
}

fn cells(Row { name, enabled, runs_in, tally }: &Row) -> Vec<String> {
    let name = if *enabled { name.to_string() } else { format!("{name} (off)") };
    let Some(last_run) = tally.last_run else {
        return vec![name, if *runs_in == "gateway" { "run by the gateway" } else { "never" }.into()];
    };
    let error = tally
        .last_error
        .as_ref()
        .map(|error| crate::text::clip(error.message.lines().next().unwrap_or_default(), 80).into());
    let millis = |ms: f64| format!("{ms:.2} ms");
    let (failed, mean) = (tally.failures + tally.timeouts, tally.total_ms / tally.runs as f64);
    vec![
        name,
        local(last_run),
        tally.runs.to_string(),
        failed.to_string(),
        millis(mean),
        millis(tally.max_ms),
        error.unwrap_or_default(),
    ]
}

fn local(time: DateTime<Utc>) -> String {
    time.with_timezone(&Local).format("%F %T").to_string()
}
