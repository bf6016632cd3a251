//! Keeps each session's events in order, without making one session wait for another.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use tokio::sync::{Mutex as FairLock, OwnedMutexGuard};

/// Holds a lock for each session that has an event in progress, and nothing for the others.
#[derive(Default)]
pub struct SessionQueue(Mutex<HashMap<String, Line>>);

/// How many events are in a session's line, and the lock that they pass along.
type Line = (usize, Arc<FairLock<()>>);

/// A place in a session's line. The next event starts when it is dropped.
pub struct Turn<'a> {
    queue: &'a SessionQueue,
    session: String,
    held: Option<OwnedMutexGuard<()>>,
}

impl SessionQueue {
    /// The place in line is taken when the future is first polled.
    pub async fn wait(&self, session: &str) -> Turn<'_> {
        let lock = {
            let mut sessions = self.0.lock().expect("not poisoned");
            let (waiting, lock) = sessions.entry(session.into()).or_default();
            *waiting += 1;
            lock.clone()
        };
        let mut turn = Turn { queue: self, session: session.into(), held: None };
        // Tokio's cooperative yield could otherwise return before the place in line is taken.
        turn.held = Some(tokio::task::unconstrained(lock.lock_owned()).await);
        turn
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut sessions = self.queue.0.lock().expect("not poisoned");
        match sessions.get_mut(&self.session) {
            Some((waiting @ 2.., _)) => *waiting -= 1,
            _ => drop(sessions.remove(&self.session)),
        }
    }
}
