//! Gives back the workers of a hook that has not been called for a long time.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::Instant;

use super::inspect::inspect;
use super::pool::Pool;
use crate::model::config::Settings;

const DEFAULT_LIMIT: Duration = Duration::from_secs(30 * 60);
/// Code that has one of these may work between events, so its worker is not idle.
const SIGNS_OF_OWN_WORK: [&str; 7] = [
    "setInterval",
    "setTimeout",
    "timers",
    ".listen(",
    "watch(",
    "schedule",
    "WebSocket",
];

pub struct Idle {
    /// `None` keeps the workers for good.
    limit: Option<Duration>,
    /// The handler, if its code decides whether the limit holds.
    module: Option<PathBuf>,
    usage: Arc<parking_lot::Mutex<Usage>>,
}

struct Usage {
    calls_under_way: usize,
    last_ended: Instant,
    is_watched: bool,
}

/// A call that is under way.
pub struct InUse<'a>(&'a Idle);

impl Idle {
    pub fn new(module: &Path, settings: &mut Settings) -> Self {
        let chosen = settings
            .get("idleMs", "a number of milliseconds")
            .map(Duration::from_millis);
        let limit = Some(chosen.unwrap_or(DEFAULT_LIMIT)).filter(|limit| !limit.is_zero());
        let usage = Usage {
            calls_under_way: 0,
            last_ended: Instant::now(),
            is_watched: false,
        };
        Self {
            limit,
            module: chosen.is_none().then(|| module.into()),
            usage: Arc::new(usage.into()),
        }
    }

    pub fn begin_use(&self, pool: &Arc<Mutex<Pool>>) -> InUse<'_> {
        let mut usage = self.usage.lock();
        usage.calls_under_way += 1;
        if let Some(limit) = self.limit.filter(|_| !usage.is_watched) {
            usage.is_watched = true;
            tokio::spawn(retire_when_idle(
                Arc::downgrade(pool),
                self.usage.clone(),
                limit,
                self.module.clone(),
            ));
        }
        InUse(self)
    }
}

impl Drop for InUse<'_> {
    fn drop(&mut self) {
        let mut usage = self.0.usage.lock();
        usage.calls_under_way -= 1;
        usage.last_ended = Instant::now();
    }
}

async fn retire_when_idle(
    pool: Weak<Mutex<Pool>>,
    usage: Arc<parking_lot::Mutex<Usage>>,
    limit: Duration,
    module: Option<PathBuf>,
) {
    let mut wait = limit;
    loop {
        tokio::time::sleep(wait).await;
        if let Some(module) = module.clone()
            && tokio::task::spawn_blocking(move || may_work_between_events(&module))
                .await
                .unwrap_or(true)
        {
            usage.lock().is_watched = false;
            return;
        }
        let Some(pool) = pool.upgrade() else { return };
        let mut pool = pool.lock().await;
        let mut usage = usage.lock();
        wait = if usage.calls_under_way > 0 {
            limit
        } else {
            limit.saturating_sub(usage.last_ended.elapsed())
        };
        if wait.is_zero() {
            usage.is_watched = false;
            pool.retire_all();
            return;
        }
    }
}

fn may_work_between_events(module: &Path) -> bool {
    let code = inspect(module, None).code();
    SIGNS_OF_OWN_WORK.iter().any(|sign| code.contains(sign))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_timer_in_an_imported_file_keeps_the_worker() {
        let folder = tempfile::tempdir().unwrap();
        let (handler, helper) = (
            folder.path().join("handler.js"),
            folder.path().join("poll.js"),
        );
        std::fs::write(
            &handler,
            "import { poll } from './poll.js'; export default poll;",
        )
        .unwrap();
        std::fs::write(&helper, "export function poll() {}").unwrap();
        assert!(!may_work_between_events(&handler));
        std::fs::write(
            &helper,
            "export function poll() { setInterval(() => {}, 60_000); }",
        )
        .unwrap();
        assert!(may_work_between_events(&handler));
    }
}
