//! Has the host's model pick the rules: in a call of our own, or as part of the host's summary.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::task::JoinHandle;

use crate::base::diagnostic::Result;
use crate::base::language::Text;
use crate::base::redact::excerpt;
use crate::builtin::rules::Review;
use crate::builtin::rules::place::{notice, rule_store_of};
use crate::builtin::rules::task::TaskSnapshot;
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::Scope;

const CALL_TIMEOUT: Duration = Duration::from_secs(60);
/// The first prompt after a compaction waits this long for an answer that is still out.
const PROMPT_WAIT: Duration = Duration::from_secs(2);

/// The reviews under way, by session key.
#[derive(Default)]
pub struct Reviewer(Mutex<HashMap<String, JoinHandle<()>>>);

impl Reviewer {
    pub fn start(&self, review: Review, event: &Event, cx: &Context) {
        let request = cx.request(event, review.prompt(), CALL_TIMEOUT);
        let mut job = event.clone();
        let own_cx = cx.clone();
        let task = cx.spawn_awaited(async move {
            let answer = own_cx
                .complete(request)
                .await
                .map_err(|error| excerpt(&error.to_string(), 200));
            let picked = answer.and_then(|answer| {
                review
                    .read_answer(&answer)
                    .ok_or("its answer was not a list of numbers".into())
            });
            if let Err(problem) = own_cx
                .blocking(&mut job, move |job, cx| record(&review, picked, job, cx))
                .await
            {
                tracing::warn!("compact-guardian: the model's pick was not saved: {problem}");
            }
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

/// Has the review ride along in the host's own summary prompt, which costs no call.
pub fn ask_in_summary(review: Review, event: &mut Event, cx: &Context) -> Result<()> {
    event
        .context
        .set("summaryInstructions", review.summary_instructions());
    cx.store(event)
        .save(Scope::Session(&event.session_key), review)
}

/// Reads the pick from the summary in the event's `content`.
pub fn read_summary(event: &Event, cx: &Context) -> Result<()> {
    let Some(review) = cx
        .store(event)
        .take::<Review>(Scope::Session(&event.session_key))?
    else {
        return Ok(());
    };
    let picked = review.read_summary(event.content().unwrap_or_default());
    record(
        &review,
        picked.ok_or("the summary did not end in a list of numbers".into()),
        event,
        cx,
    )
}

fn record(
    review: &Review,
    picked: Result<BTreeSet<usize>, String>,
    event: &Event,
    cx: &Context,
) -> Result<()> {
    let rule_store = rule_store_of(event, cx);
    let snapshot = rule_store
        .store
        .load::<TaskSnapshot>(Scope::Session(&rule_store.session_key))?;
    // After a reset, the answer is about a conversation that is gone.
    if snapshot.is_none_or(|snapshot| snapshot.review_id.is_none()) {
        return Ok(());
    }
    rule_store.store.update(
        Scope::Session(&rule_store.session_key),
        |snapshot: &mut TaskSnapshot| snapshot.review_problem = picked.clone().err(),
    )?;
    let picked = match picked {
        Ok(picked) => picked,
        Err(problem) => {
            tracing::warn!(
                "compact-guardian: the model picked no rules, so the local result stands: {problem}"
            );
            return Ok(());
        }
    };
    let lost = rule_store.update(|book| {
        let before = book.clone();
        review.apply(&picked, book);
        book.lost_since(&before)
    })?;
    notice(Text::RulesEnded, &lost, event, cx).map_or(Ok(()), |text| cx.tell_later(event, text))
}
