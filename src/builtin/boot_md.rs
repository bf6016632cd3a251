//! boot-md: has the host run each workspace's `BOOT.md` when the gateway starts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::config::{Places, Settings};
use crate::diagnostic::Result;
use crate::event::Event;
use crate::files::stored::{Stored, digest};
use crate::hook::{Context, Flow, Hook, HookError, HostRequest, NoHost};
use crate::manifest::Manifest;
use crate::{files, redact, text};

const MAX_BYTES: u64 = 2 << 20;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Mode {
    #[serde(alias = "every-start")]
    Always,
    Once,
    #[serde(alias = "onChange", alias = "change")]
    OnChange,
}

#[derive(Clone, Copy)]
struct Schedule {
    mode: Mode,
    cooldown: Duration,
}

pub struct BootMd {
    manifest: Manifest,
    schedule: Schedule,
    run_timeout: Duration,
}

/// The last run in each workspace: `<state>/clawhooks/boot-md.json`.
#[derive(Default, Serialize, Deserialize)]
pub struct History {
    pub workspaces: BTreeMap<PathBuf, Run>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub outcome: RunOutcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub at: DateTime<Utc>,
    /// The latest start that this run covers. Each start in a crash loop moves it, so the loop gives one run.
    last_start: DateTime<Utc>,
    /// Digests of the text that was last handed to the host, and of the last that it finished.
    attempted: Option<String>,
    completed: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RunOutcome {
    /// Still running, or cut short by a crash.
    #[default]
    Started,
    Ran,
    Failed,
    NoHost,
}

impl Stored for History {
    const VERSION: u32 = 1;
}

impl History {
    pub fn read(places: &Places) -> Result<Self> {
        Ok(Self::load(&places.own("boot-md.json"))?.unwrap_or_default())
    }

    fn update<T>(places: &Places, workspace: &Path, change: impl FnOnce(&mut Run) -> T) -> Result<T> {
        let (_lock, path) = (files::lock_dir(&places.own(""))?, places.own("boot-md.json"));
        let mut history = Self::load_or_set_aside(&path).unwrap_or_default();
        let result = change(history.workspaces.entry(workspace.into()).or_default());
        history.save(&path).map(|()| result)
    }
}

impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.outcome.serialize(&mut *f)?;
        write!(f, " at {}", self.at.with_timezone(&chrono::Local).format("%F %T"))?;
        self.reason.iter().try_for_each(|reason| write!(f, " ({reason})"))
    }
}

impl Run {
    /// Claims this start for a run, or says why there is none.
    fn claim(&mut self, schedule: Schedule, content: String, now: DateTime<Utc>) -> Result<(), &'static str> {
        let is_same = |known: &Option<String>| known.as_ref() == Some(&content);
        let is_recent = (now - self.last_start).abs().to_std().is_ok_and(|gap| gap < schedule.cooldown);
        self.last_start = now;
        match schedule.mode {
            Mode::Once if self.completed.is_some() => Err("it has run once already"),
            Mode::OnChange if is_same(&self.completed) => Err("it has not changed since it ran"),
            _ if is_recent && is_same(&self.attempted) => Err("within the cooldown after the last start"),
            _ => {
                (self.outcome, self.reason, self.at, self.attempted) = (RunOutcome::Started, None, now, Some(content));
                Ok(())
            }
        }
    }

    fn finish(&mut self, result: &Result<String, HookError>) {
        self.reason = result.as_ref().err().map(|error| text::clip(&redact::mask(&error.to_string()), 500).into());
        match result {
            Ok(_) => (self.outcome, self.completed) = (RunOutcome::Ran, self.attempted.clone()),
            // Nothing was sent, so the next start need not hold back.
            Err(error) if error.is::<NoHost>() => (self.outcome, self.attempted) = (RunOutcome::NoHost, None),
            Err(_) => self.outcome = RunOutcome::Failed,
        }
    }
}

impl BootMd {
    pub fn new(manifest: Manifest, settings: &mut Settings) -> Self {
        let mode = settings.get("mode", r#""always", "once" or "on-change""#).unwrap_or(Mode::Always);
        let cooldown = Duration::from_millis(settings.get("cooldownMs", "a number of milliseconds").unwrap_or(60_000));
        let run_timeout = Duration::from_millis(settings.count("runTimeoutMs").unwrap_or(600_000) as u64);
        Self { manifest, schedule: Schedule { mode, cooldown }, run_timeout }
    }
}

impl Hook for BootMd {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(&self, event: &mut Event, cx: &Context) -> Result<Flow, HookError> {
        let (schedule, timeout) = (self.schedule, self.run_timeout);
        let (mut due, mut skipped) = (Vec::new(), Vec::new());
        for (agent_id, workspace_dir) in workspaces(event, cx) {
            let request = HostRequest { agent_id, workspace_dir, ..cx.request(event, "", timeout) };
            match cx.blocking(event, move |event, cx| prepare(event, cx, schedule, request)).await {
                Ok(Ok(request)) => due.push(request),
                Ok(Err(reason)) => skipped.push(reason),
                Err(problem) => event.warn(problem),
            }
        }
        if due.is_empty() {
            return if skipped.is_empty() {
                Err(event.warnings.join("\n").into())
            } else {
                Ok(Flow::Skip(skipped.join("; ")))
            };
        }
        skipped.into_iter().for_each(|reason| event.note(reason));
        due.iter().for_each(|request| event.note(format!("started BOOT.md of {}", request.workspace_dir.display())));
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
        let dir = if id == own_agent { config.workspace_of(event) } else { config.workspace(&id) };
        if !distinct.iter().any(|(_, seen)| files::real_path(seen) == files::real_path(&dir)) {
            distinct.push((id, dir));
        }
    }
    distinct
}

/// Completes the request if a run is due, and otherwise gives the reason.
fn prepare(
    event: &Event,
    cx: &Context,
    schedule: Schedule,
    request: HostRequest,
) -> Result<Result<HostRequest, String>> {
    let workspace = &request.workspace_dir;
    let skip = |reason: &str| Ok(Err(format!("{}: {reason}", workspace.join("BOOT.md").display())));
    let listing = files::list_dir(workspace)?;
    let Some(file) = files::find_named(&listing, "BOOT.md") else { return skip("no such file") };
    let content = files::read_text(file, MAX_BYTES)?.unwrap_or_default().replace("\r\n", "\n");
    if let Some(problem) = files::garbled(file, &content) {
        return Err(problem);
    }
    let content = content.trim();
    if content.is_empty() {
        return skip("it is empty");
    }
    let claimed = History::update(cx.config().places(), workspace, |run| {
        run.claim(schedule, digest(content), event.timestamp)?;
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
    let session_key = Some(format!("agent:{}:boot:boot-{}", request.agent_id, Utc::now().format("%Y%m%d-%H%M%S-%6f")));
    Ok(Ok(HostRequest { prompt, session_key, ..request }))
}

async fn run_all(cx: Context, requests: Vec<HostRequest>) {
    for request in requests {
        let workspace = request.workspace_dir.clone();
        let result = cx.run_agent(request).await;
        let recorded = History::update(cx.config().places(), &workspace, |run| run.finish(&result));
        if let Err(error) = result.and(recorded.map_err(Into::into)) {
            tracing::warn!("boot-md in {}: {}", workspace.display(), redact::mask(&error.to_string()));
        }
    }
}
