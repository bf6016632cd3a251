//! One hook's workers, and the version of its code that they run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use tokio::task::{JoinHandle, spawn_blocking};

use super::approved;
use super::program::Program;
use super::worker::Worker;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::redact;
use crate::model::config::Settings;
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::manifest::Manifest;
use crate::scripts::handler::consent::Consent;
use crate::scripts::handler::launch::Launch;

/// Past this many workspaces, the worker that started first is retired.
const MAX_WORKERS: usize = 32;

pub struct Pool {
    launch: Launch,
    code: Code,
    broken_edit: Option<BrokenEdit>,
    /// A process has one working directory, so each workspace has a worker of its own.
    workers: IndexMap<PathBuf, Arc<Worker>>,
}

enum Code {
    Ready(Arc<Program>),
    /// What is on disk is not what the operator enabled.
    Unapproved(Box<Consent>),
}

/// Newer code that does not load.
struct BrokenEdit {
    program: Arc<Program>,
    problem: Diagnostic,
}

impl Pool {
    pub fn new(launch: Launch, program: Program) -> Self {
        Self::of(launch, Code::Ready(program.into()))
    }

    pub fn with_consent(launch: Launch, consent: Consent) -> Self {
        match approved::load(&consent) {
            Ok(program) => Self::new(launch, program),
            Err(_) => Self::of(launch, Code::Unapproved(consent.into())),
        }
    }

    fn of(launch: Launch, code: Code) -> Self {
        Self {
            launch,
            code,
            broken_edit: None,
            workers: IndexMap::new(),
        }
    }

    /// A worker for the workspace, with the newest code that may run and that loads.
    pub async fn worker(
        &mut self,
        manifest: &Manifest,
        workspace: &Path,
        event: &mut Event,
        cx: &Context,
    ) -> Result<Arc<Worker>> {
        let program = self.program().await?;
        if program.is_pinned() {
            // The runtime makes any other hook anew when its settings change.
            self.follow_settings(manifest, cx);
        } else {
            self.follow_edits(&program, workspace, cx).await?;
        }
        let worker = match self.workers.get(workspace) {
            Some(worker) if worker.takes_calls() => worker.clone(),
            _ => self.replace_worker(workspace, event, cx).await?,
        };
        if let Some(BrokenEdit { problem, .. }) = &self.broken_edit {
            event.warn(redact::mask(&format!(
                "the last good version runs, because the edit is broken: {problem}"
            )));
        }
        Ok(worker)
    }

    /// Starts the workspace's first worker ahead of its call, if there is nothing else to see to.
    pub async fn warm_up(&mut self, workspace: &Path, cx: &Context) {
        let Code::Ready(program) = &self.code else {
            return;
        };
        if self.workers.is_empty()
            && self.broken_edit.is_none()
            && program.is_current()
            && let Ok(worker) = Worker::start(&self.launch, program, workspace, cx).await
        {
            self.workers.insert(workspace.into(), worker.into());
        }
    }

    /// Closes every worker's input. Each result ends when its process has.
    pub fn retire_all(&mut self) -> Vec<JoinHandle<()>> {
        let workers = std::mem::take(&mut self.workers);
        workers
            .into_values()
            .filter_map(Arc::into_inner)
            .map(Worker::retire)
            .collect()
    }

    /// Unapproved code is read again for each event, so that undoing the edit is enough.
    async fn program(&mut self) -> Result<Arc<Program>> {
        let consent = match &self.code {
            Code::Ready(program) => return Ok(program.clone()),
            Code::Unapproved(consent) => consent.clone(),
        };
        let program = Arc::new(
            spawn_blocking(move || approved::load(&consent))
                .await
                .map_err(Diagnostic::new)??,
        );
        self.switch_to(program.clone());
        Ok(program)
    }

    fn switch_to(&mut self, program: Arc<Program>) {
        self.code = Code::Ready(program);
        self.broken_edit = None;
        self.workers.clear();
    }

    fn follow_settings(&mut self, manifest: &Manifest, cx: &Context) {
        let launch = Launch::new(
            manifest,
            &mut Settings::of_entry(cx.config(), manifest.key()),
        );
        if launch != self.launch {
            self.launch = launch;
            self.workers.clear();
        }
    }

    async fn follow_edits(
        &mut self,
        running: &Arc<Program>,
        workspace: &Path,
        cx: &Context,
    ) -> Result<()> {
        let newest = self
            .broken_edit
            .as_ref()
            .map_or(running, |edit| &edit.program);
        if newest.is_current() {
            return Ok(());
        }
        let handler = newest.handler.clone();
        let edited = Arc::new(
            spawn_blocking(move || Program::read(&handler))
                .await
                .map_err(Diagnostic::new)?,
        );
        // This stands if the deadline passes during the start.
        let problem = Diagnostic::new("it did not load in time").in_file(&edited.handler);
        self.broken_edit = Some(BrokenEdit {
            program: edited.clone(),
            problem,
        });
        match Worker::start(&self.launch, &edited, workspace, cx).await {
            Ok(worker) => {
                self.switch_to(edited);
                self.workers.insert(workspace.into(), worker.into());
            }
            Err(problem) => {
                self.broken_edit = Some(BrokenEdit {
                    program: edited,
                    problem,
                })
            }
        }
        Ok(())
    }

    async fn replace_worker(
        &mut self,
        workspace: &Path,
        event: &mut Event,
        cx: &Context,
    ) -> Result<Arc<Worker>> {
        if let Some(old) = self.workers.shift_remove(workspace) {
            old.tell_warnings(event);
        }
        let program = self.program().await?;
        let worker = match Worker::start(&self.launch, &program, workspace, cx).await {
            Ok(worker) => Arc::new(worker),
            Err(problem) => {
                // With no good version to fall back on, the newest code's problem is the one to hear of.
                let Some(edit) = self.broken_edit.take() else {
                    return Err(problem);
                };
                self.switch_to(edit.program);
                return Err(edit.problem);
            }
        };
        if self.workers.len() >= MAX_WORKERS {
            self.workers.shift_remove_index(0);
        }
        self.workers.insert(workspace.into(), worker.clone());
        Ok(worker)
    }
}
