//! A script, as a [`Hook`].

use std::path::Path;

use tokio::sync::Mutex;

use super::calls::Failure;
use super::consent::Consent;
use super::exchange;
use super::launch::Launch;
use super::pool::Pool;
use super::program::Program;
use super::worker::Worker;
use crate::config::Settings;
use crate::event::Event;
use crate::hook::{Context, Flow, Hook, HookError};
use crate::manifest::Manifest;

/// Bounds the workers that one event can start, should each of them die before it gets to the event.
const MAX_ATTEMPTS: usize = 10;

/// A hook whose handler is a script. Making one reads its files; its first event starts a process.
pub struct ScriptHook {
    manifest: Manifest,
    pool: Mutex<Pool>,
}

impl ScriptHook {
    /// A hook that follows the edits to its code.
    pub fn new(manifest: Manifest, handler: &Path, settings: &mut Settings) -> Self {
        let pool = Pool::new(Launch::new(&manifest, settings), Program::read(handler));
        Self { manifest, pool: pool.into() }
    }

    /// A hook that runs only the code that the operator enabled, on the events that it had then.
    pub fn with_consent(mut manifest: Manifest, consent: Consent, settings: &mut Settings) -> Self {
        consent.restore(&mut manifest);
        let pool = Pool::with_consent(Launch::new(&manifest, settings), consent);
        Self { manifest, pool: pool.into() }
    }
}

impl Hook for ScriptHook {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(&self, event: &mut Event, cx: &Context) -> Result<Flow, HookError> {
        let workspace = cx.config().workspace_of(event);
        let shown = exchange::completed(event, &workspace);
        let mut attempt = 1;
        loop {
            let worker = self.pool.lock().await.worker(&self.manifest, &workspace, event, cx).await?;
            let answer = {
                let _warnings = TellWarnings { worker: &worker, event };
                worker.call(&shown, attempt > 1, cx).await
            };
            match answer {
                Ok(answer) => return Ok(exchange::apply(&self.manifest.name, answer, event)?),
                Err(Failure::Interrupted(_)) if attempt < MAX_ATTEMPTS => attempt += 1,
                Err(Failure::Interrupted(problem) | Failure::Final(problem)) => return Err(problem.into()),
            }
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
