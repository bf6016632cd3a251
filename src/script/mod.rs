//! Runs people's JavaScript and TypeScript hooks in Node workers.

mod exchange;
mod inspect;
mod launch;
pub mod log;
pub mod node;
mod program;
mod protocol;
mod resolve;
mod source;
mod supervisor;
mod trace;
mod worker;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use tokio::sync::Mutex;

pub use inspect::inspect;
use launch::Launch;
use program::Program;
use worker::Worker;

use crate::config::Settings;
use crate::diagnostic::{Diagnostic, Result};
use crate::event::Event;
use crate::hook::{Context, Flow, Hook, HookError};
use crate::manifest::Manifest;
use crate::redact;

/// Past this many workspaces, the worker that started first is retired.
const MAX_WORKERS: usize = 32;

/// A hook whose handler is a script.
pub struct ScriptHook {
    manifest: Manifest,
    pinned: bool,
    state: Mutex<State>,
}

struct State {
    launch: Launch,
    running: Arc<Program>,
    /// Newer code that does not load, and why.
    refused: Option<(Arc<Program>, Diagnostic)>,
    /// A process has one working directory, so each workspace has a worker of its own.
    workers: IndexMap<PathBuf, Arc<Worker>>,
}

impl ScriptHook {
    /// Starts no process: the first event does. A `pinned` hook keeps running the code that is on
    /// disk now, whatever is edited later; any other follows its edits.
    pub fn new(manifest: Manifest, handler: &Path, pinned: bool, settings: &mut Settings) -> Self {
        let (launch, running) = (Launch::new(&manifest, settings), Program::read(handler, pinned).into());
        let state = State { launch, running, refused: None, workers: IndexMap::new() };
        Self { manifest, pinned, state: state.into() }
    }

    /// A live worker for the workspace, with the newest code that loads.
    async fn worker(&self, workspace: &Path, event: &mut Event, cx: &Context) -> Result<Arc<Worker>> {
        let mut state = self.state.lock().await;
        // The runtime makes any other hook anew when its settings change.
        if self.pinned {
            let launch = Launch::new(&self.manifest, &mut Settings::of_entry(cx.config(), self.manifest.key()));
            if launch != state.launch {
                (state.launch, state.workers) = (launch, IndexMap::new());
            }
        }
        let newest = state.refused.as_ref().map_or(&state.running, |(program, _)| program);
        if !newest.is_current() {
            let handler = newest.handler.clone();
            let read = tokio::task::spawn_blocking(move || Arc::new(Program::read(&handler, false)));
            let edited = read.await.map_err(Diagnostic::new)?;
            // This stands if the deadline passes during the start.
            state.refused = Some((edited.clone(), Diagnostic::new("it did not load in time").in_file(&edited.handler)));
            match Worker::start(&state.launch, &edited, workspace, cx).await {
                Ok(worker) => {
                    (state.running, state.refused) = (edited, None);
                    state.workers = [(workspace.into(), worker.into())].into();
                }
                Err(problem) => state.refused = Some((edited, problem)),
            }
        }
        let worker = match state.workers.get(workspace) {
            Some(worker) if worker.is_alive() => worker.clone(),
            _ => self.replace_worker(&mut state, workspace, event, cx).await?,
        };
        if let Some((_, problem)) = &state.refused {
            event.warn(redact::mask(&format!("the last good version runs, because the edit is broken: {problem}")));
        }
        Ok(worker)
    }

    async fn replace_worker(
        &self,
        state: &mut State,
        workspace: &Path,
        event: &mut Event,
        cx: &Context,
    ) -> Result<Arc<Worker>> {
        state.workers.shift_remove(workspace).inspect(|gone| gone.tell_warnings(event));
        let worker = Worker::start(&state.launch, &state.running, workspace, cx).await.map_err(|problem| {
            // With no good version to fall back on, the newest code's problem is the one to hear of.
            let Some((newest, problem)) = state.refused.take() else { return problem };
            (state.running, state.workers) = (newest, IndexMap::new());
            problem
        })?;
        if state.workers.len() >= MAX_WORKERS {
            state.workers.shift_remove_index(0);
        }
        Ok(state.workers.entry(workspace.into()).or_insert(worker.into()).clone())
    }
}

/// Passes on a worker's warnings also at the deadline, where an error in a callback is often the cause.
struct Warnings<'a>(&'a Worker, &'a mut Event);

impl Drop for Warnings<'_> {
    fn drop(&mut self) {
        self.0.tell_warnings(self.1);
    }
}

impl Hook for ScriptHook {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(&self, event: &mut Event, cx: &Context) -> Result<Flow, HookError> {
        let workspace = cx.config().workspace_of(event);
        let worker = self.worker(&workspace, event, cx).await?;
        let shown = exchange::completed(event, &workspace);
        let answer = {
            let _warnings = Warnings(&worker, event);
            worker.call(&shown, cx).await
        };
        Ok(exchange::apply(&self.manifest.name, answer?, event)?)
    }

    async fn shutdown(&self) {
        let workers = std::mem::take(&mut self.state.lock().await.workers);
        futures_util::future::join_all(workers.into_values().filter_map(Arc::into_inner).map(Worker::retire)).await;
    }
}
