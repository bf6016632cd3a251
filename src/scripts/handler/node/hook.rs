//! A script, as a [`Hook`].

use std::path::Path;
use std::sync::Arc;

use tokio::sync::Mutex;

use super::calls::Failure;
use super::idle::Idle;
use super::pool::Pool;
use super::program::Program;
use super::worker::Worker;
use crate::model::config::Settings;
use crate::model::event::Event;
use crate::model::hook::{Context, Flow, Hook, HookError};
use crate::model::manifest::Manifest;
use crate::scripts::handler::consent::Consent;
use crate::scripts::handler::exchange;
use crate::scripts::handler::launch::Launch;
use crate::scripts::handler::tool_filter::ToolFilter;

/// Bounds the workers that one event can start, should each of them die before it gets to the event.
const MAX_ATTEMPTS: usize = 10;

/// A hook whose handler is a script. Making one reads its files; its first event starts a process.
pub struct ScriptHook {
    manifest: Manifest,
    tools: ToolFilter,
    pool: Arc<Mutex<Pool>>,
    idle: Idle,
}

impl ScriptHook {
    /// Without a `consent`, the hook follows the edits to its code.
    pub fn new(
        manifest: Manifest,
        module: &Path,
        consent: Option<Consent>,
        settings: &mut Settings,
    ) -> Self {
        let launch = Launch::new(&manifest, settings);
        let pool = match consent {
            Some(consent) => Pool::with_consent(launch, consent),
            None => Pool::new(launch, Program::read(module)),
        };
        Self {
            tools: ToolFilter::new(&manifest, settings),
            idle: Idle::new(module, settings),
            manifest,
            pool: Arc::new(pool.into()),
        }
    }
}

impl Hook for ScriptHook {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(&self, event: &mut Event, cx: &Context) -> Result<Flow, HookError> {
        if let Some(skip) = self.tools.skip(event, cx)? {
            return Ok(skip);
        }
        let workspace = cx.config().workspace_of(event);
        let _in_use = self.idle.begin_use(&self.pool);
        let shown = exchange::completed(event, &workspace, cx).await;
        let mut attempt = 1;
        loop {
            let worker = self
                .pool
                .lock()
                .await
                .worker(&self.manifest, &workspace, event, cx)
                .await?;
            let answer = {
                let _warnings = TellWarnings {
                    worker: &worker,
                    event,
                };
                worker.call(&shown, attempt > 1, cx).await
            };
            match answer {
                Ok(answer) => {
                    return Ok(exchange::apply(&self.manifest.name, answer.into(), event)?);
                }
                Err(Failure::Interrupted(_)) if attempt < MAX_ATTEMPTS => attempt += 1,
                Err(Failure::Interrupted(problem) | Failure::Final(problem)) => {
                    return Err(problem.into());
                }
            }
        }
    }

    async fn prepare(&self, event: &Event, cx: &Context) {
        if matches!(self.tools.skip(event, cx), Ok(None))
            && let Ok(mut pool) = self.pool.try_lock()
        {
            let _in_use = self.idle.begin_use(&self.pool);
            pool.warm_up(&cx.config().workspace_of(event), cx).await;
        }
    }

    async fn shutdown(&self) {
        let exits = self.pool.lock().await.retire_all();
        futures_util::future::join_all(exits).await;
    }
}

/// Passes on a worker's warnings also at the deadline, where an error in a callback is often the cause.
struct TellWarnings<'a> {
    worker: &'a Worker,
    event: &'a mut Event,
}

impl Drop for TellWarnings<'_> {
    fn drop(&mut self) {
        self.worker.tell_warnings(self.event);
    }
}
