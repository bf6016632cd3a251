//! Gets written files to the disk soon, without making the writer wait for it.

use std::fs::File;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crate::base::platform;

/// Leaves the disk most of the promised second.
const DELAY: Duration = Duration::from_millis(250);
/// Bounds the files that are held open while they wait.
const MAX_WAITING: usize = 16;

/// A file that knows whether it is waiting to be flushed.
pub struct Flushed {
    pub file: File,
    is_waiting: AtomicBool,
}

impl Flushed {
    pub fn new(file: File) -> Arc<Self> {
        Arc::new(Self {
            file,
            is_waiting: AtomicBool::new(false),
        })
    }
}

/// A thread that sleeps until something is written. Dropping it flushes at once.
pub struct Flusher(Option<(SyncSender<Arc<Flushed>>, JoinHandle<()>)>);

impl Flusher {
    pub fn start() -> io::Result<Self> {
        let (sender, written) = sync_channel(MAX_WAITING);
        let thread = std::thread::Builder::new()
            .name("audit-flush".into())
            .spawn(move || flush_all(&written))?;
        Ok(Self(Some((sender, thread))))
    }

    /// Call it after writing.
    pub fn flush_soon(&self, file: &Arc<Flushed>) {
        if let Some((sender, _)) = &self.0
            && !file.is_waiting.swap(true, Ordering::AcqRel)
        {
            sender
                .send(file.clone())
                .expect("the thread outlives its sender");
        }
    }
}

impl Drop for Flusher {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}

fn flush_all(written: &Receiver<Arc<Flushed>>) {
    while let Ok(first) = written.recv() {
        let due = Instant::now() + DELAY;
        let others = std::iter::from_fn(|| {
            written
                .recv_timeout(due.saturating_duration_since(Instant::now()))
                .ok()
        });
        for waiting in [first]
            .into_iter()
            .chain(others)
            .take(MAX_WAITING)
            .collect::<Vec<_>>()
        {
            waiting.is_waiting.store(false, Ordering::Release);
            if let Err(error) = platform::flush(&waiting.file) {
                tracing::warn!("the newest audit records may not have reached the disk: {error}");
            }
        }
    }
}
