//! Runs people's JavaScript and TypeScript hooks in Node workers.

mod exchange;
mod inspect;
pub mod log;
pub mod node;
mod program;
mod protocol;
mod resolve;
mod source;
mod supervisor;
mod trace;
mod worker;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value;
use tokio::sync::Mutex;

pub use inspect::inspect;
use program::Program;
use worker::Worker;

use crate::config::Settings;
use crate::diagnostic::{Diagnostic, Result};
use crate::event::Event;
use crate::hook::{Context, Flow, Hook, HookError};
use crate::manifest::Manifest;
use crate::redact;

const DEFAULT_MAX_MEMORY_MB: usize = 512;
/// Past this many workspaces, the worker that started first is retired.
const MAX_WORKERS: usize = 32;

/// A hook whose handler is a script.
pub struct ScriptHook {
    manifest: Manifest,
    launch: Launch,
    state: Mutex<State>,
}

/// How a hook's workers are started.
struct Launch {
    name: String,
    export: Option<String>,
    env: BTreeMap<String, String>,
    max_memory_mb: u64,
}

struct State {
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
        let launch = Launch {
            name: manifest.name.clone(),
            export: manifest.export.clone(),
            env: read_env(settings),
            max_memory_mb: settings.count("maxMemoryMb").unwrap_or(DEFAULT_MAX_MEMORY_MB) as u64,
        };
        let state = State { running: Program::read(handler, pinned).into(), refused: None, workers: IndexMap::new() };
        Self { manifest, launch, state: state.into() }
    }

    /// A live worker for the workspace, with the newest code that loads.
    async fn worker(&self, workspace: &Path, event: &mut Event, cx: &Context) -> Result<Arc<Worker>> {
        let mut state = self.state.lock().await;
        let newest = state.refused.as_ref().map_or(&state.running, |(program, _)| program);
        if !newest.is_current() {
            let handler = newest.handler.clone();
            let read = tokio::task::spawn_blocking(move || Arc::new(Program::read(&handler, false)));
            let edited = read.await.map_err(Diagnostic::new)?;
            // This stands if the deadline passes during the start.
            state.refused = Some((edited.clone(), Diagnostic::new("it did not load in time").in_file(&edited.handler)));
            match Worker::start(&self.launch, &edited, workspace, cx).await {
                Ok(worker) => {
                    *state =
                        State { running: edited, refused: None, workers: [(workspace.into(), worker.into())].into() }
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
        let worker = Worker::start(&self.launch, &state.running, workspace, cx).await.map_err(|problem| {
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

fn read_env(settings: &mut Settings) -> BTreeMap<String, String> {
    const WANTED: &str = r#"names and their values, such as {"TOKEN": "…"}"#;
    let written: BTreeMap<String, Value> = settings.get("env", WANTED).unwrap_or_default();
    let as_variable = |(name, value): (&String, &Value)| {
        let text = match value {
            Value::String(text) => text.clone(),
            Value::Number(_) | Value::Bool(_) => value.to_string(),
            _ => return None,
        };
        (!name.is_empty() && !name.contains(['=', '\0']) && !text.contains('\0')).then(|| (name.clone(), text))
    };
    let env: BTreeMap<_, _> = written.iter().filter_map(as_variable).collect();
    if env.len() < written.len() {
        settings.refuse("env", WANTED);
        return BTreeMap::new();
    }
    env
}

impl Hook for ScriptHook {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(&self, event: &mut Event, cx: &Context) -> Result<Flow, HookError> {
        let workspace = cx.config().workspace_of(event);
        let worker = self.worker(&workspace, event, cx).await?;
        let answer = worker.call(&exchange::completed(event, &workspace), cx).await;
        worker.tell_warnings(event);
        Ok(exchange::apply(&self.manifest.name, answer?, event)?)
    }

    async fn shutdown(&self) {
        let workers = std::mem::take(&mut self.state.lock().await.workers);
        futures_util::future::join_all(workers.into_values().filter_map(Arc::into_inner).map(Worker::retire)).await;
    }
}
