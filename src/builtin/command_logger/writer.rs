//! Appends records without making other sessions wait for the log's lock.

use std::sync::Arc;
use std::time::Duration;

use crate::audit::{Log, Record};
use crate::hook::{Context, HookError};

/// How long a record waits behind others while the log is locked.
const QUEUE_PATIENCE: Duration = Duration::from_secs(5);

pub struct Writer {
    log: Arc<Log>,
    /// Records that have to wait go one at a time, so that a locked log ties up one thread.
    queue: Arc<tokio::sync::Mutex<()>>,
}

impl Writer {
    pub fn new(log: Log) -> Self {
        Self { log: Arc::new(log), queue: Arc::default() }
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
            let turn = tokio::time::timeout(QUEUE_PATIENCE, queue.lock()).await;
            let result: Result<(), HookError> = match turn {
                Ok(_turn) => tokio::task::spawn_blocking(move || log.append(&record)).await?.map_err(Into::into),
                Err(_) => Err("another process has kept the log locked for 5 seconds".into()),
            };
            result.inspect_err(|error| tracing::warn!("an audit record was not written: {error}"))
        });
        written.await?
    }
}
