//! What a worker's callers and its supervisor share.

use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use tokio::sync::{Notify, oneshot};

use super::calls::{Calls, Failure, Outcome, Terms};
use crate::base::diagnostic::Diagnostic;
use crate::base::platform::ProcessGroup;
use crate::base::{redact, text};

const MAX_WARNINGS: usize = 5;
const MAX_WARNING_CHARS: usize = 1000;

pub struct Shared {
    pub group: ProcessGroup,
    /// Wakes a supervisor that has gone to sleep.
    pub activity: Notify,
    calls: Mutex<Calls>,
    /// Problems that belong to no call, until a report carries them.
    warnings: Mutex<Vec<String>>,
}

impl Shared {
    pub fn new(group: ProcessGroup) -> Self {
        Self {
            group,
            activity: Notify::new(),
            calls: Mutex::default(),
            warnings: Mutex::default(),
        }
    }

    pub fn calls(&self) -> MutexGuard<'_, Calls> {
        self.calls.lock()
    }

    /// Where the outcome of the call with this id will come.
    pub fn expect(&self, id: u64, terms: Terms) -> Result<oneshot::Receiver<Outcome>, Failure> {
        self.activity.notify_one();
        self.calls().add(id, terms)
    }

    /// Kills the worker. Gives `false` if it had already ended for another reason.
    pub fn kill(&self, reason: Diagnostic) -> bool {
        let is_first = self.calls().end(reason);
        self.group.kill();
        is_first
    }

    pub fn kill_if_needed(&self, patience: Duration) {
        if self.calls().needs_kill(patience) {
            self.group.kill();
        }
    }

    pub fn warn(&self, warning: &str) {
        let warning = text::clip(&redact::mask(warning), MAX_WARNING_CHARS).into_owned();
        let mut warnings = self.warnings.lock();
        if warnings.len() < MAX_WARNINGS && !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut *self.warnings.lock())
    }
}
