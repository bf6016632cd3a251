//! Shares the scoring of turns with a second thread, while the first reads on in the transcript.

use std::sync::mpsc::TrySendError::{Disconnected, Full};
use std::sync::mpsc::sync_channel;

use super::speech::{Heard, Speech};

/// Turns go to the second thread in batches of this size, since waking it costs more than scoring one.
const BATCH_BYTES: usize = 16 << 10;

/// Runs `read`, and scores each numbered turn that it hands in. They come back in no order.
pub fn alongside<T>(read: impl FnOnce(&mut dyn FnMut(usize, Heard)) -> T) -> (T, Vec<(usize, Speech)>) {
    let understand = |(number, heard): (usize, Heard)| (number, heard.understand());
    let (helper, batches) = sync_channel::<Vec<_>>(2);
    std::thread::scope(|scope| {
        let helped = scope.spawn(move || batches.iter().flatten().map(understand).collect::<Vec<_>>());
        let (mut scored, mut batch, mut batch_bytes) = (Vec::new(), Vec::new(), 0);
        let result = read(&mut |number, heard| {
            batch_bytes += heard.words.len();
            batch.push((number, heard));
            if batch_bytes < BATCH_BYTES {
                return;
            }
            batch_bytes = 0;
            // The helper takes as many as it can keep up with.
            if let Err(Full(batch) | Disconnected(batch)) = helper.try_send(std::mem::take(&mut batch)) {
                scored.extend(batch.into_iter().map(understand));
            }
        });
        drop(helper);
        scored.extend(batch.into_iter().map(understand));
        scored.extend(helped.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        (result, scored)
    })
}
