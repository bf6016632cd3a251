//! Gives back the workers of a hook that has not been called for a long time.

use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::Instant;

use super::pool::Pool;
use crate::config::Settings;

const DEFAULT_LIMIT: Duration = Duration::from_secs(30 * 60);

pub struct Idle {
    /// `None` keeps the workers for good.
    limit: Option<Duration>,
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
    pub fn new(settings: &mut Settings) -> Self {
        let limit = settings.get("idleMs", "a number of milliseconds").map_or(DEFAULT_LIMIT, Duration::from_millis);
        let usage = Usage { calls_under_way: 0, last_ended: Instant::now(), is_watched: false };
        Self { limit: Some(limit).filter(|limit| !limit.is_zero()), usage: Arc::new(usage.into()) }
    }

    pub fn begin_use(&self, pool: &Arc<Mutex<Pool>>) -> InUse<'_> {
        let mut usage = self.usage.lock();
        usage.calls_under_way += 1;
        if let Some(limit) = self.limit.filter(|_| !usage.is_watched) {
            usage.is_watched = true;
            tokio::spawn(retire_when_idle(Arc::downgrade(pool), self.usage.clone(), limit));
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

async fn retire_when_idle(pool: Weak<Mutex<Pool>>, usage: Arc<parking_lot::Mutex<Usage>>, limit: Duration) {
    let mut wait = limit;
    loop {
        tokio::time::sleep(wait).await;
        let Some(pool) = pool.upgrade() else { return };
        let mut pool = pool.lock().await;
        let mut usage = usage.lock();
        wait = if usage.calls_under_way > 0 { limit } else { limit.saturating_sub(usage.last_ended.elapsed()) };
        if wait.is_zero() {
            usage.is_watched = false;
            pool.retire_all();
            return;
        }
    }
}
