//! Works through a list on a few threads.

use std::sync::mpsc;
use std::thread;

use parking_lot::Mutex;

/// Each may hold a whole conversation in memory.
const MAX_THREADS: usize = 4;

/// `take` gets each result on the caller's thread, as it comes.
pub fn each<T: Send, R: Send>(items: Vec<T>, work: impl Fn(T) -> R + Sync, take: impl FnMut(R)) {
    if items.len() < 2 {
        return items.into_iter().map(work).for_each(take);
    }
    let waiting = Mutex::new(items.into_iter());
    let next = || waiting.lock().next();
    let (sender, results) = mpsc::channel();
    thread::scope(|scope| {
        let threads = thread::available_parallelism()
            .map_or(1, usize::from)
            .min(MAX_THREADS);
        for sender in vec![sender; threads] {
            let (next, work) = (&next, &work);
            scope.spawn(move || {
                while let Some(item) = next() {
                    let _ = sender.send(work(item));
                }
            });
        }
        results.into_iter().for_each(take);
    });
}
