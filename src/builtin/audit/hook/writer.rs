//! Appends records without making other sessions wait for the log's lock.

use std::sync::Arc;
use std::time::Instant;

use crate::base::diagnostic::Diagnostic;
use crate::builtin::audit::{Log, Record};
use crate::model::hook::{Context, HookError};

pub struct Writer {
    log: Arc<Log>,
    /// Records that have to wait go one at a time, so that a locked log ties up one thread.
    queue: Arc<Queue>,
}

/// It guards the latest failure of a record that waited.
type Queue = tokio::sync::Mutex<Option<Failure>>;

struct Failure {
    at: Instant,
    problem: Diagnostic,
}

impl Writer {
    pub fn new(log: Log) -> Self {
        Self {
            log: Arc::new(log),
            queue: Arc::default(),
        }
    }

    /// A record that has to wait is still written if the hook's deadline passes meanwhile.
    pub async fn write(&self, record: Record, cx: &Context) -> Result<(), HookError> {
        if let Ok(_first) = self.queue.try_lock()
            && self.log.append_if_free(&record)?
        {
            return Ok(());
        }
        let (log, queue) = (self.log.clone(), self.queue.clone());
        let written = cx.spawn_awaited(async move {
            let result = write_in_turn(log, &queue, record).await;
            result.inspect_err(|error| tracing::warn!("an audit record was not written: {error}"))
        });
        written.await?
    }
}

/// A long queue loses nothing. A record gives up only when one ahead of it has waited for the log in vain.
async fn write_in_turn(log: Arc<Log>, queue: &Queue, record: Record) -> Result<(), HookError> {
    let queued_at = Instant::now();
    let mut latest_failure = queue.lock().await;
    if log.append_if_free(&record)? {
        return Ok(());
    }
    if let Some(failure) = latest_failure
        .as_ref()
        .filter(|failure| failure.at > queued_at)
    {
        return Err(failure.problem.clone().into());
    }
    let result = tokio::task::spawn_blocking(move || log.append(&record)).await?;
    if let Err(problem) = &result {
        *latest_failure = Some(Failure {
            at: Instant::now(),
            problem: problem.clone(),
        });
    }
    Ok(result?)
}
