//! Notices the changes on disk that call for a new generation.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::base::files::Stamp;

/// Up to this many hook files are looked at before every event. More are looked at only so often.
const FEW_HOOK_FILES: usize = 64;
const MANY_HOOK_FILES_EVERY: Duration = Duration::from_millis(100);
const RETRY_EVERY: Duration = Duration::from_secs(1);

pub struct Watch {
    /// The config's files, and the consents to workspace code.
    pub config: Vec<Stamp>,
    /// The hooks' folders and manifests.
    pub hooks: Vec<Stamp>,
    /// Something is wrong whose mending no file shows, such as a program that is not installed.
    pub retries: bool,
    made_at: Instant,
    hooks_seen_at: Mutex<Instant>,
}

impl Watch {
    pub fn new() -> Self {
        let now = Instant::now();
        Self {
            config: Vec::new(),
            hooks: Vec::new(),
            retries: false,
            made_at: now,
            hooks_seen_at: Mutex::new(now),
        }
    }

    pub fn is_current(&self) -> bool {
        let is_retry_due = self.retries && self.made_at.elapsed() > RETRY_EVERY;
        !is_retry_due && self.config.iter().all(Stamp::is_current) && self.hooks_are_current()
    }

    fn hooks_are_current(&self) -> bool {
        if self.hooks.len() > FEW_HOOK_FILES
            && self.hooks_seen_at.lock().elapsed() < MANY_HOOK_FILES_EVERY
        {
            return true;
        }
        let are_current = self.hooks.iter().all(Stamp::is_current);
        if are_current {
            *self.hooks_seen_at.lock() = Instant::now();
        }
        are_current
    }

    /// Goes on watching what `earlier` did, after a load that did not get that far.
    pub fn keep(&mut self, earlier: &Self) {
        for stamp in earlier.config.iter().map(Stamp::renewed) {
            if !self.config.contains(&stamp) {
                self.config.push(stamp);
            }
        }
        self.hooks = earlier.hooks.iter().map(Stamp::renewed).collect();
    }
}
