//! Stops work that has passed its deadline from writing.
//!
//! A thread cannot be killed. If it wrote late, it could undo what a later event did.

use std::cell::RefCell;
use std::io;
use std::sync::{Arc, Weak};

thread_local! {
    static AWAITED_BY: RefCell<Option<Weak<()>>> = const { RefCell::new(None) };
}

/// Held by whoever waits for the work. Dropping it ends the work's right to write.
#[derive(Default)]
pub struct Waiter(Arc<()>);

impl Waiter {
    /// Wraps work that another thread will run.
    pub fn watch<T, F: FnOnce() -> T>(&self, work: F) -> impl FnOnce() -> T + use<T, F> {
        let waiter = Arc::downgrade(&self.0);
        move || {
            AWAITED_BY.set(Some(waiter));
            let _forget = Forget;
            work()
        }
    }
}

/// Threads are used again, also after a panic.
struct Forget;

impl Drop for Forget {
    fn drop(&mut self) {
        AWAITED_BY.set(None);
    }
}

/// Fails if nobody waits for this thread's work any more.
pub fn check() -> io::Result<()> {
    if AWAITED_BY.with_borrow(|waiter| {
        waiter
            .as_ref()
            .is_some_and(|waiter| waiter.strong_count() == 0)
    }) {
        return Err(io::Error::other(
            "not written, because the hook's deadline has passed",
        ));
    }
    Ok(())
}
