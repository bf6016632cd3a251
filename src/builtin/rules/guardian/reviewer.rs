//! Has the host's model pick the rules: in a call of our own, or as part of the host's summary.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use chrono::{DateTime, Utc};
use parking_lot::Mutex;
use tokio::task::JoinHandle;

use super::delivery::Heard;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::language::Text;
use crate::base::redact::excerpt;
use crate::builtin::rules::check::Check;
use crate::builtin::rules::place::{notice, rule_store_of};
use crate::builtin::rules::task::TaskSnapshot;
use crate::builtin::rules::{Review, Rule, Rulebook, TaskLimits, is_enforcing, learn};
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::Scope;

const CALL_TIMEOUT: Duration = Duration::from_secs(120);
const MAX_REMEMBERED: usize = 10_000;

/// Makes the model calls. No reply waits for one.
#[derive(Default)]
pub struct Reviewer {
    /// By session key.
    running: Mutex<HashMap<String, Vec<JoinHandle<()>>>>,
    /// The lines that have had a call of their own, by id and by when their rule was said, since one that has ended may
    /// be said again. If the call failed, the next compaction asks again.
    asked: Mutex<HashSet<(String, Option<DateTime<Utc>>)>>,
}

impl Reviewer {
    pub fn after_message(&self, heard: Heard, event: &Event, cx: &Context) {
        let Some(lines) = heard.lines else {
            return self.give_up(&event.session_key);
        };
        if !learn::may_call_model(event, cx) || !cx.session(event).speaker.leads() {
            return;
        }
        let mut asked = self.asked.lock();
        let key = |line: &Rule| {
            let rule = heard.book.rules.iter().find(|rule| rule.id == line.id);
            (line.id.clone(), rule.and_then(|rule| rule.said_at))
        };
        if let Some(review) =
            Review::for_message(&heard.book, lines, |line| !asked.contains(&key(line)))
        {
            if asked.len() > MAX_REMEMBERED {
                asked.clear();
            }
            asked.extend(review.candidates.iter().map(key));
            self.start(review, event, cx);
        }
    }

    pub fn start(&self, review: Review, event: &Event, cx: &Context) {
        let task = cx.spawn_awaited(call(review, event.clone(), cx.clone()));
        let mut running = self.running.lock();
        running
            .values_mut()
            .for_each(|tasks| tasks.retain(|task| !task.is_finished()));
        running.retain(|_, tasks| !tasks.is_empty());
        running
            .entry(event.session_key.clone())
            .or_default()
            .push(task);
    }

    /// After a reset, or words that were taken back, an answer would bring back what is gone.
    pub fn give_up(&self, session_key: &str) {
        self.running
            .lock()
            .remove(session_key)
            .into_iter()
            .flatten()
            .for_each(|task| task.abort());
    }
}

async fn call(review: Review, mut event: Event, cx: Context) {
    let prompt = learn::about_lines(review.candidates.iter().map(|line| line.text.as_str()));
    let answer = cx.complete(cx.request(&event, prompt, CALL_TIMEOUT)).await;
    let answer = answer.map_err(|error| Diagnostic::new(excerpt(&error.to_string(), 200)));
    let take_in = move |event: &mut Event, cx: &Context| {
        let items = answer
            .and_then(|answer| learn::items_in(&answer))
            .map_err(|problem| problem.message);
        let checks = items.map(|items| review.read_checks(&items));
        let mut kept = Vec::new();
        let (review, new) = (&review, &mut kept);
        record(
            checks
                .map(|checks| move |book: &mut Rulebook| *new = review.apply_checks(&checks, book)),
            event,
            cx,
        )?;
        let store = cx.store(event);
        if store.notes_off(event.chat_key()).is_off() {
            TaskLimits::keep_without_words(&store, event.chat_key(), &kept, cx.language(event))?;
        }
        Ok::<_, Diagnostic>(kept)
    };
    match cx.blocking(&mut event, take_in).await {
        Ok(kept) if is_enforcing(cx.config()) => {
            cx.tell_now(&event, Check::kept_notices(&kept, cx.language(&event)))
                .await
        }
        Ok(_) => {}
        Err(problem) => {
            tracing::warn!("compact-guardian: the model's checks were not saved: {problem}")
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
    let picked = picked.ok_or("the summary did not end in a list of numbers".into());
    record(
        picked.map(|picked| move |book: &mut Rulebook| review.apply(&picked, book)),
        event,
        cx,
    )
}

/// Applies the model's answer, or notes why there is none.
fn record(
    answer: Result<impl FnOnce(&mut Rulebook), String>,
    event: &Event,
    cx: &Context,
) -> Result<()> {
    let rule_store = rule_store_of(event, cx);
    let (store, scope) = (&rule_store.store, Scope::Session(&rule_store.session_key));
    let is_at_prompt = event.stage().is_some();
    if !is_at_prompt
        && store
            .load::<TaskSnapshot>(scope)?
            .is_some_and(|snapshot| snapshot.review_id.is_some())
    {
        store.update(scope, |snapshot: &mut TaskSnapshot| {
            snapshot.review_problem = answer.as_ref().err().cloned()
        })?;
    }
    let apply = match answer {
        Ok(apply) => apply,
        Err(problem) => {
            tracing::warn!(
                "compact-guardian: the model picked no rules, so the local result stands: {problem}"
            );
            return Ok(());
        }
    };
    let mut lost = rule_store.update(|book| {
        let before = book.clone();
        apply(book);
        book.lost_since(&before)
    })?;
    // The owner was never told that the words just said were kept.
    lost.retain(|rule| rule.said_at != Some(event.timestamp));
    notice(Text::RulesEnded, &lost, event, cx).map_or(Ok(()), |text| cx.tell_later(event, text))
}
