//! Says whether everything is working.

use serde::Serialize;
use serde_json::{Map, Value};

use super::check;
use super::gateway::Presence;
use super::hosts::HostStatus;
use super::installation::Installation;
use super::rules;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::hosts::known::{self, CODING_HOSTS};
use crate::hosts::openclaw::attach::{self, Attachment, presence};
use crate::hosts::openclaw::{gaps, gateway_hooks};
use crate::model::config::{Config, Zone};
use crate::model::report::Status;
use crate::runtime::health::{Health, Incident, RunCounts};
use crate::scripts::discover::Installed;

/// The result of [`status`].
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct StatusReport {
    /// Whether the state folder is OpenClaw's.
    #[serde(rename = "hasOpenClaw")]
    pub has_openclaw: bool,
    /// Whether `attach` has been run.
    pub attached: bool,
    /// Whether a gateway is running with our plugin.
    pub connected: bool,
    /// That gateway's `serve`.
    pub gateway: Option<Presence>,
    /// Claude Code and Codex, if the user has them.
    pub hosts: Vec<HostStatus>,
    /// The hooks that are on, or have run.
    pub hooks: Vec<HookStatus>,
    /// About how many tokens hooks have given the model in the last seven days.
    #[serde(rename = "tokensLastWeek")]
    pub tokens_last_week: u64,
    /// What native hooks add.
    #[serde(flatten)]
    pub details: Map<String, Value>,
    /// What is wrong, each with its fix.
    pub problems: Vec<Diagnostic>,
    /// What hooks cannot do in this installation.
    pub notes: Vec<Diagnostic>,
}

/// One hook's runs.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HookStatus {
    /// Its name.
    pub name: String,
    /// Whether it is on.
    pub enabled: bool,
    /// `clawhooks` or `gateway`. We see the runs of only the first.
    pub runs_in: &'static str,
    /// How they went.
    #[serde(flatten)]
    pub counts: RunCounts,
}

/// Gathers the connection, each hook's runs, and every problem.
pub fn status(installation: &Installation) -> Result<StatusReport> {
    let config = &installation.config;
    let inventory = installation.inventory();
    let mut report = StatusReport::default();
    let attachment = noting(Attachment::read(config.places()), &mut report.problems);
    let gateway = noting(presence::find(config.places()), &mut report.problems);
    let health = noting(Health::read(config.places()), &mut report.problems);
    report.tokens_last_week = health.tokens_in_last_week();
    for host in CODING_HOSTS {
        report
            .hosts
            .extend(HostStatus::of(host, config, &mut report.problems));
    }
    report.has_openclaw = !known::is_without_openclaw(config.places());
    let is_unattached = !report.hosts.iter().any(|host| host.attached);
    let needs_gateway = attachment.is_some() || (is_unattached && report.has_openclaw);
    if is_unattached && !needs_gateway {
        report.problems.push(
            Diagnostic::new("not attached to any host")
                .fix("run `clawhooks attach claude` or `clawhooks attach codex`"),
        );
    }
    if needs_gateway {
        report.problems.extend(connection_problems(
            config,
            attachment.as_ref(),
            gateway.as_ref(),
        )?);
    }
    report.problems.extend(inventory.problems.iter().cloned());
    report.attached = attachment.is_some();
    report.connected = gateway.is_some();
    report.gateway = gateway;
    for hook in &inventory.hooks {
        report.add_hook(hook, health.hooks.get(hook.found.name()), config);
    }
    if needs_gateway {
        let gaps = gaps::find(config, &inventory);
        report.problems.extend(gaps.problems);
        report.notes = gaps.notes;
    }
    for problem in check::problems(config, &inventory)
        .into_iter()
        .chain(rules::faults(installation))
    {
        if report
            .problems
            .iter()
            .all(|known| known.to_string() != problem.to_string())
        {
            report.problems.push(problem);
        }
    }
    let running = inventory.hooks.iter().filter(|hook| hook.standing.runs());
    report
        .notes
        .extend(running.flat_map(|hook| check::notes(hook, config)));
    Ok(report)
}

impl StatusReport {
    fn add_hook(&mut self, hook: &Installed, counts: Option<&RunCounts>, config: &Config) {
        let Installed { found, standing } = hook;
        if standing.enabled {
            self.problems.extend(hook_problems(hook, counts, config));
        }
        if let Some(tell) = found.builtin().and_then(|builtin| builtin.status) {
            let details = noting(tell(config), &mut self.problems);
            self.details.extend(details.fields);
            if standing.runs() {
                self.problems.extend(details.problems);
            }
        }
        if standing.enabled || counts.is_some() {
            let in_gateway = self.attached && gateway_hooks::is_left_to_gateway(found, config);
            self.hooks.push(HookStatus {
                name: found.name().into(),
                enabled: standing.enabled,
                runs_in: if in_gateway { "gateway" } else { "clawhooks" },
                counts: counts.cloned().unwrap_or_default(),
            });
        }
    }
}

/// A damaged file of ours is one more thing to report.
fn noting<T: Default>(result: Result<T>, problems: &mut Vec<Diagnostic>) -> T {
    result
        .map_err(|problem| problems.push(problem))
        .unwrap_or_default()
}

fn connection_problems(
    config: &Config,
    attachment: Option<&Attachment>,
    gateway: Option<&Presence>,
) -> Result<Vec<Diagnostic>> {
    let restart = "run `openclaw gateway restart`";
    let Some(attachment) = attachment else {
        if gateway.is_some() {
            let problem = Diagnostic::new("detached, but the gateway still runs the plugin");
            return Ok(vec![problem.fix(format!("{restart} to finish detaching"))]);
        }
        return Ok(vec![
            Diagnostic::new("not attached to an OpenClaw gateway").fix(
                "run `clawhooks attach`, `attach claude` or `attach codex`; \
             other hosts start `clawhooks serve` themselves",
            ),
        ]);
    };
    let mut problems = attach::problems(config, attachment)?;
    match gateway {
        None => problems.push(Diagnostic::new("the gateway is not connected").fix(format!(
            "{restart}; if that does not help, look for [clawhooks] in its log"
        ))),
        Some(running) if [&running.plugin_build, &running.serve_build] != [&attach::build(); 2] => {
            problems.push(Diagnostic::new("the gateway still runs an older build").fix(restart));
        }
        Some(_) => {}
    }
    Ok(problems)
}

fn hook_problems(hook: &Installed, counts: Option<&RunCounts>, config: &Config) -> Vec<Diagnostic> {
    let name = hook.found.name();
    if let Some((_, problem)) = hook.broken_guard(config) {
        return vec![problem];
    }
    let mut problems = Vec::new();
    if let Some(problem) = &hook.found.problem {
        problems.push(problem.clone());
    } else if let Some(reason) = hook.standing.blocked_reason {
        problems.push(
            Diagnostic::new(format!("{name} cannot run: {reason}"))
                .fix("`clawhooks check` says more"),
        );
    }
    problems.extend(check::changed_code(hook, config));
    if let Some(counts) = counts {
        let is_failing = counts.last_status.is_some_and(Status::is_failure);
        let incidents = [
            counts.last_error.as_ref().filter(|_| is_failing),
            counts.last_warning.as_ref(),
        ];
        problems.extend(
            incidents
                .into_iter()
                .flatten()
                .map(|incident| describe(name, incident)),
        );
    }
    problems
}

fn describe(hook: &str, incident: &Incident) -> Diagnostic {
    let try_it = format!(
        "try it with `clawhooks emit {} --hook {hook}`",
        incident.event
    );
    let (message, fix) = incident
        .message
        .split_once("\nhint: ")
        .unwrap_or((&incident.message, &try_it));
    let time = Zone::shown().local(incident.at).format("%F %T");
    Diagnostic::new(format!("{hook} on {} at {time}: {message}", incident.event)).fix(fix)
}
