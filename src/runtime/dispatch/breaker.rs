//! Pauses a hook that keeps failing, so that it does not cost its deadline on every event.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

const FAILURES: u32 = 5;
const PAUSE: Duration = Duration::from_secs(30);

#[derive(Default)]
pub struct Breaker(Mutex<Option<Streak>>);

struct Streak {
    failures: u32,
    last: Instant,
}

impl Breaker {
    /// Why the hook should not run now, if it should not.
    pub fn pause(&self) -> Option<String> {
        let streak = self.0.lock();
        let Streak { failures, last } = streak
            .as_ref()
            .filter(|streak| streak.failures >= FAILURES)?;
        let left = PAUSE.checked_sub(last.elapsed())?;
        Some(format!(
            "the breaker is open after {failures} failures in a row; next try in {} s",
            left.as_secs() + 1
        ))
    }

    /// Calls that were under way together fail together when a worker dies, so they count once.
    pub fn record(&self, succeeded: bool, started: Instant) {
        let mut streak = self.0.lock();
        let failures = streak.as_ref().map_or(1, |streak| {
            streak
                .failures
                .saturating_add((started >= streak.last).into())
        });
        *streak = (!succeeded).then(|| Streak {
            failures,
            last: Instant::now(),
        });
    }
}
