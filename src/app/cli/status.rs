//! `clawhooks status`

use std::process::ExitCode;

use chrono::{DateTime, Utc};

use super::global::Global;
use super::output;
use crate::app::ops::{self, HookStatus};
use crate::base::diagnostic::Result;
use crate::model::config::Zone;

#[derive(clap::Args)]
pub struct Options {
    /// Exit with 1 if there is any problem
    #[arg(long)]
    strict: bool,
}

pub fn run(global: &Global, options: &Options) -> Result<ExitCode> {
    let installation = global.installation()?;
    let mut status = ops::status(&installation)?;
    let here = installation.in_folder(&std::env::current_dir()?)?;
    if here.project.is_some() {
        status.problems.extend(ops::rules::faults(&here));
    }
    let code = if options.strict && !status.problems.is_empty() {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    };
    if global.json {
        output::json(&status);
        return Ok(code);
    }
    for host in &status.hosts {
        let state = match (host.attached, host.last_seen) {
            (true, Some(time)) => format!("attached, last heard from at {}", local(time)),
            (true, None) => "attached, not heard from yet".into(),
            (false, _) => format!("not attached; `clawhooks attach {}` does it", host.name),
        };
        output::say(format!("{}: {state}", host.title));
    }
    if let Some(host) = status
        .hosts
        .first()
        .filter(|host| !host.projects.is_empty())
    {
        output::say(format!(
            "Projects, for --agent: {}",
            host.projects.join(", ")
        ));
    }
    if status.has_openclaw {
        print_gateway(&status);
    }
    output::say("");

    if status.hooks.is_empty() {
        output::say("No hook is on. Pick some with `clawhooks init`.");
    } else {
        output::table(
            &[
                "Hook",
                "Last run",
                "Runs",
                "Failed",
                "Mean",
                "Longest",
                "Last error",
            ],
            status.hooks.iter().map(cells),
        );
    }
    output::say("");
    if status.tokens_last_week > 0 {
        output::say(format!(
            "In the last week, hooks gave the model about {} tokens.",
            status.tokens_last_week
        ));
    }
    if let Some(bytes @ 1..) = status
        .details
        .get("undoBytes")
        .and_then(|bytes| bytes.as_u64())
    {
        output::say(format!(
            "Copies for undo take {}. `clawhooks undo --clear` deletes them.",
            indicatif::DecimalBytes(bytes)
        ));
    }
    status
        .notes
        .iter()
        .for_each(|note| output::problem("note", note));
    status
        .problems
        .iter()
        .for_each(|problem| output::problem("problem", problem));
    if status.problems.is_empty() {
        output::say(if status.notes.is_empty() {
            "No problems."
        } else {
            "No problems, but read the notes above."
        });
    }
    Ok(code)
}

fn cells(
    HookStatus {
        name,
        enabled,
        runs_in,
        counts,
    }: &HookStatus,
) -> Vec<String> {
    let name = if *enabled {
        name.to_string()
    } else {
        format!("{name} (off)")
    };
    let Some(last_run) = counts.last_run else {
        return vec![
            name,
            if *runs_in == "gateway" {
                "run by the gateway"
            } else {
                "never"
            }
            .into(),
        ];
    };
    let error = counts.last_error.as_ref().map(|error| {
        crate::base::text::clip(error.message.lines().next().unwrap_or_default(), 80).into()
    });
    let millis = |ms: f64| format!("{ms:.2} ms");
    let (failed, mean) = (
        counts.failures + counts.timeouts,
        counts.total_ms / counts.runs as f64,
    );
    vec![
        name,
        local(last_run),
        counts.runs.to_string(),
        failed.to_string(),
        millis(mean),
        millis(counts.max_ms),
        error.unwrap_or_default(),
    ]
}

fn local(time: DateTime<Utc>) -> String {
    Zone::shown().local(time).format("%F %T").to_string()
}

fn print_gateway(status: &ops::StatusReport) {
    if !status.hosts.is_empty() {
        output::say("\nOpenClaw");
    }
    output::say(format!(
        "Attached: {}",
        if status.attached { "yes" } else { "no" }
    ));
    match &status.gateway {
        Some(gateway) => output::say(format!(
            "Gateway:  connected since {} (process {})",
            local(gateway.since),
            gateway.pid
        )),
        None => output::say("Gateway:  not connected"),
    }
}
