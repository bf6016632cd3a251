//! Whether a host runs our entries.

use std::path::PathBuf;

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::entries::HookSettings;
use super::host::CodingHost;
use super::session::HostSession;
use super::{attach, other_programs};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::hosts::contract::KnownHost;
use crate::model::config::{Config, Places};

/// How things stand with Claude Code or Codex.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HostStatus {
    /// `claude` or `codex`.
    pub name: &'static str,
    /// Its name for people.
    pub title: &'static str,
    /// Whether our entries are in its settings.
    pub attached: bool,
    /// Those settings.
    pub settings_file: PathBuf,
    /// When it last told us of a session or a prompt.
    pub last_seen: Option<DateTime<Utc>>,
    /// The agents that stand for projects, which both hosts share.
    pub projects: Vec<String>,
}

impl HostStatus {
    /// `None` if the user does not have this host.
    pub(crate) fn of(
        host: &CodingHost,
        config: &Config,
        problems: &mut Vec<Diagnostic>,
    ) -> Option<Self> {
        let places = config.places();
        let was_attached = attach::is_attached(host, places);
        if !was_attached && !host.is_present() {
            return None;
        }
        let settings = HookSettings::read(host);
        let attached = settings.as_ref().is_ok_and(HookSettings::has_ours);
        if attached || was_attached {
            problems.extend(
                settings
                    .and_then(|settings| check(host, &settings, places))
                    .unwrap_or_else(|problem| vec![problem]),
            );
        }
        if attached && host.name == "claude" {
            problems.extend(other_programs::problems(places));
        }
        let last_seen = HostSession::last_activity(places, host).map(Into::into);
        let projects = config.project_ids();
        Some(Self {
            projects,
            name: host.name,
            title: host.title,
            attached,
            settings_file: host.hooks_path(),
            last_seen,
        })
    }
}

fn check(host: &CodingHost, settings: &HookSettings, places: &Places) -> Result<Vec<Diagnostic>> {
    settings.check_syntax()?;
    if let Some(other) = settings.other_host() {
        let message = format!(
            "our entries say `hook {other}`, as an import of its settings leaves them, so {} is not guarded",
            host.title
        );
        return Err(Diagnostic::new(message)
            .in_file(&settings.path)
            .fix(format!("run `clawhooks attach {}`", host.name)));
    }
    let outdated: Vec<_> = settings
        .outdated(places)?
        .iter()
        .map(|(event, _)| event.name())
        .collect();
    if !outdated.is_empty() {
        let message = format!(
            "our hook is missing, or names another program or state folder, for {}",
            outdated.join(", ")
        );
        return Err(Diagnostic::new(message)
            .in_file(&settings.path)
            .fix(format!("run `clawhooks attach {}`", host.name)));
    }
    let groups: Vec<_> = host
        .events
        .iter()
        .filter_map(|event| Some((*event, settings.ours(*event)?.0)))
        .collect();
    Ok((host.obstacles)(host, &settings.root, &groups))
}
