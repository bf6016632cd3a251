//! Runs the model's review beside the host's own summary.

use std::collections::HashMap;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::task::JoinHandle;

use super::excerpt::excerpt;
use super::review::Review;
use super::store::Store;
use crate::event::Event;
use crate::hook::Context;

const CALL_TIMEOUT: Duration = Duration::from_secs(60);
/// The first prompt after a compaction waits this long for an answer that is still out.
const PROMPT_WAIT: Duration = Duration::from_secs(2);

/// The reviews under way, by session key.
#[derive(Default)]
pub struct Reviewer(Mutex<HashMap<String, JoinHandle<()>>>);

impl Reviewer {
    pub fn start(&self, review: Review, event: &Event, cx: &Context) {
        let request = cx.request(event, review.prompt(), CALL_TIMEOUT);
        let store = Store::of(event, cx);
        let mut job = Event::new("session", &event.session_key);
        let own_cx = cx.clone();
        let task = cx.spawn_awaited(async move {
            let answer = own_cx
                .complete(request)
                .await
                .map_err(|error| excerpt(&error.to_string(), 200));
            own_cx
                .blocking(&mut job, move |job, _| {
                    record(&review, answer, &job.session_key, &store)
                })
                .await;
        });
        let mut running = self.0.lock();
        running.retain(|_, task| !task.is_finished());
        if let Some(older) = running.insert(event.session_key.clone(), task) {
            older.abort();
        }
    }

    /// Waits a moment for the session's review, and then gives it up, so that later prompts stay the same.
    pub async fn finish(&self, session_key: &str) {
        let Some(mut task) = self.0.lock().remove(session_key) else {
            return;
        };
        if tokio::time::timeout(PROMPT_WAIT, &mut task).await.is_err() {
            task.abort();
            tracing::warn!(
                "compact-guardian: the model's pick came too late, so the local result stands"
            );
        }
    }
}

fn record(review: &Review, answer: Result<String, String>, session_key: &str, store: &Store) {
    let picked = answer.and_then(|answer| {
        review
            .read_answer(&answer)
            .ok_or("its answer was not a list of numbers".into())
    });
    if let Err(problem) = &picked {
        tracing::warn!(
            "compact-guardian: the model picked no rules, so the local result stands: {problem}"
        );
    }
    let saved = store.update(session_key, |snapshot| {
        // After a reset, the answer is about a conversation that is gone.
        if snapshot.review_id == Some(review.id()) {
            if let Ok(picked) = &picked {
                review.apply(picked, &mut snapshot.book);
            }
            snapshot.review_problem = picked.err();
        }
        Ok(())
    });
    if let Err(problem) = saved {
        tracing::warn!("compact-guardian: the model's pick was not saved: {problem}");
    }
}
