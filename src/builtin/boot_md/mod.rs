//! boot-md: has the host run each workspace's `BOOT.md` when the gateway starts.

mod history;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use chrono::Utc;
pub use history::BootMode;
use history::{History, RunOutcome};
use serde_json::json;

use super::declaration::{Builtin, Details};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::text::digest;
use crate::base::{files, redact};
use crate::model::config::{Config, Settings};
use crate::model::event::Event;
use crate::model::hook::{Context, Flow, Hook, HookError, HostRequest, NoHost};
use crate::model::manifest::Manifest;

const MAX_BYTES: u64 = 2 << 20;

pub(crate) static BUILTIN: Builtin = Builtin {
    info: Some(info),
    status: Some(status),
    ..Builtin::new(
        "boot-md",
        include_str!("../../../bundled/boot-md/HOOK.md"),
        |settings| Arc::new(BootMd::new(BootMdSettings::read(settings))),
    )
};

/// Has the host run each workspace's `BOOT.md` at start-up.
pub struct BootMd {
    manifest: Manifest,
    settings: BootMdSettings,
}

/// The settings of [`BootMd`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BootMdSettings {
    /// When it runs.
    pub mode: BootMode,
    /// A start this soon after the last does not run the same text again.
    pub cooldown: Duration,
    /// How long the agent may take.
    pub run_timeout: Duration,
}

impl Default for BootMdSettings {
    fn default() -> Self {
        Self {
            mode: BootMode::Always,
            cooldown: Duration::from_secs(60),
            run_timeout: Duration::from_secs(600),
        }
    }
}

impl BootMdSettings {
    fn read(settings: &mut Settings) -> Self {
        let default = Self::default();
        Self {
            mode: settings
                .get("mode", r#""always", "once" or "on-change""#)
                .unwrap_or(default.mode),
            cooldown: settings
                .get("cooldownMs", "a number of milliseconds")
                .map_or(default.cooldown, Duration::from_millis),
            run_timeout: settings
                .duration("runTimeoutMs")
                .unwrap_or(default.run_timeout),
        }
    }
}

impl BootMd {
    /// The hook with these settings.
    pub fn new(settings: BootMdSettings) -> Self {
        Self {
            manifest: BUILTIN.manifest(),
            settings,
        }
    }
}

enum Prepared {
    Due(HostRequest),
    Skipped(String),
}

impl Hook for BootMd {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(&self, event: &mut Event, cx: &Context) -> Result<Flow, HookError> {
        let settings = self.settings;
        let (mut due, mut skipped) = (Vec::new(), Vec::new());
        for (agent_id, workspace_dir) in workspaces(event, cx) {
            let request = HostRequest {
                agent_id,
                workspace_dir,
                ..cx.request(event, "", settings.run_timeout)
            };
            match cx
                .blocking(event, move |event, cx| {
                    prepare(event, cx, settings, request)
                })
                .await
            {
                Ok(Prepared::Due(request)) => due.push(request),
                Ok(Prepared::Skipped(reason)) => skipped.push(reason),
                Err(problem) => event.warn(problem),
            }
        }
        if due.is_empty() && skipped.is_empty() {
            return Err(event.warnings().join("\n").into());
        }
        if due.is_empty() {
            return Ok(Flow::Skip(skipped.join("; ")));
        }
        for reason in skipped {
            event.note(reason);
        }
        for request in &due {
            event.note(format!(
                "started BOOT.md of {}",
                request.workspace_dir.display()
            ));
        }
        cx.spawn(run_all(cx.clone(), due));
        Ok(Flow::Continue)
    }
}

/// Each distinct workspace, with the first agent that uses it.
fn workspaces(event: &Event, cx: &Context) -> Vec<(String, PathBuf)> {
    let config = cx.config();
    let own_agent = config.agent_of(event);
    let mut distinct: Vec<(String, PathBuf)> = Vec::new();
    for id in config.agent_ids() {
        let dir = if id == own_agent {
            config.workspace_of(event)
        } else {
            config.workspace(&id)
        };
        if !distinct
            .iter()
            .any(|(_, seen)| files::real_path(seen) == files::real_path(&dir))
        {
            distinct.push((id, dir));
        }
    }
    distinct
}

/// Completes the request if a run is due, and otherwise gives the reason.
fn prepare(
    event: &Event,
    cx: &Context,
    settings: BootMdSettings,
    request: HostRequest,
) -> Result<Prepared> {
    let workspace = &request.workspace_dir;
    let skip = |reason: &str| {
        Ok(Prepared::Skipped(format!(
            "{}: {reason}",
            workspace.join("BOOT.md").display()
        )))
    };
    let listing = files::list_dir(workspace)?;
    let Some(file) = files::find_named(&listing, "BOOT.md") else {
        return skip("no such file");
    };
    let content = files::read_text(file, MAX_BYTES)?
        .unwrap_or_default()
        .replace("\r\n", "\n");
    if let Some(problem) = files::garbled(file, &content) {
        return Err(problem);
    }
    let content = content.trim();
    if content.is_empty() {
        return skip("it is empty");
    }
    let claimed = History::update(cx.config().places(), workspace, |run| {
        run.claim(
            settings.mode,
            settings.cooldown,
            digest(content),
            event.timestamp,
        )?;
        if cx.has_host() {
            return Ok(());
        }
        run.finish(&Err(NoHost.into()));
        Err("no host is connected to run it")
    })?;
    if let Err(reason) = claimed {
        return skip(reason);
    }
    let prompt = format!(
        "The gateway has just started. Carry out the start-up checklist from BOOT.md, which follows. Nobody reads your \
         reply, so use the message tool if the checklist asks you to tell someone. End with NO_REPLY.\n\n{content}"
    );
    let session_key = Some(format!(
        "agent:{}:boot:boot-{}",
        request.agent_id,
        Utc::now().format("%Y%m%d-%H%M%S-%6f")
    ));
    Ok(Prepared::Due(HostRequest {
        prompt,
        session_key,
        ..request
    }))
}

async fn run_all(cx: Context, requests: Vec<HostRequest>) {
    for request in requests {
        let workspace = request.workspace_dir.clone();
        let result = cx.run_agent(request).await;
        let recorded = History::update(cx.config().places(), &workspace, |run| run.finish(&result));
        if let Err(error) = result.and(recorded.map_err(Into::into)) {
            tracing::warn!(
                "boot-md in {}: {}",
                workspace.display(),
                redact::mask(&error.to_string())
            );
        }
    }
}

fn info(settings: &mut Settings, _agent_id: &str) -> Result<Details> {
    let runs = History::read(settings.config().places())?.workspaces;
    let mut details = Details::default();
    details.fields.insert("runs".into(), json!(runs));
    for (workspace, run) in runs {
        details
            .lines
            .push(format!("Last run in {}: {run}", workspace.display()));
    }
    Ok(details)
}

fn status(config: &Config) -> Result<Details> {
    let runs = History::read(config.places())?.workspaces;
    let mut details = Details::default();
    details.fields.insert("boot".into(), json!(runs));
    for (workspace, run) in runs {
        if matches!(run.outcome, RunOutcome::Failed | RunOutcome::NoHost) {
            let problem =
                Diagnostic::new(format!("boot-md: {run}")).in_file(workspace.join("BOOT.md"));
            details
                .problems
                .push(problem.fix("mend the cause, then restart the gateway"));
        }
    }
    Ok(details)
}
