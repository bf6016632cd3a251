//! Keeps each session's events in order, without making one session wait for another.

use std::collections::HashMap;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, MaybeDone, maybe_done};
use parking_lot::Mutex;
use tokio::sync::{Mutex as FairLock, OwnedMutexGuard};

/// Holds a lock for each session that has an event in progress, and nothing for the others.
#[derive(Clone, Default)]
pub struct SessionQueue(Arc<Mutex<HashMap<String, SessionLine>>>);

/// How many events are in a session's line, and the lock that they pass along.
type SessionLine = (usize, Arc<FairLock<()>>);

/// A place in a session's line. The next event starts when it is dropped.
pub struct QueueTicket {
    queue: SessionQueue,
    session: String,
    lock: MaybeDone<BoxFuture<'static, OwnedMutexGuard<()>>>,
}

impl SessionQueue {
    /// Takes the next place at once.
    pub fn join(&self, session: &str) -> QueueTicket {
        let mut sessions = self.0.lock();
        let (waiting, lock) = sessions.entry(session.into()).or_default();
        *waiting += 1;
        // The lock's own line is joined on the first poll, which Tokio's cooperative yield must not put off.
        let mut lock = maybe_done(tokio::task::unconstrained(lock.clone().lock_owned()).boxed());
        (&mut lock).now_or_never();
        QueueTicket {
            queue: self.clone(),
            session: session.into(),
            lock,
        }
    }
}

impl QueueTicket {
    /// Waits until the session's earlier events are done.
    pub async fn wait(&mut self) {
        (&mut self.lock).await;
    }
}

impl Drop for QueueTicket {
    fn drop(&mut self) {
        let mut sessions = self.queue.0.lock();
        if let Some((waiting @ 2.., _)) = sessions.get_mut(&self.session) {
            *waiting -= 1;
        } else {
            sessions.remove(&self.session);
        }
    }
}
