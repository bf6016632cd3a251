//! Brings a snapshot up to date with the transcript, at a compaction or a reset.

use std::path::PathBuf;

use chrono::TimeDelta;

use super::plans;
use super::review::Review;
use super::snapshot::{Phase, Snapshot};
use super::steps::History;
use super::store::Store;
use crate::diagnostic::Result;
use crate::event::Event;
use crate::hook::Context;
use crate::notes;
use crate::text::counted;

/// A second `compact:after` this soon, with nothing new to tell, reports the same compaction.
const REPEAT_WINDOW: TimeDelta = TimeDelta::minutes(1);

/// The snapshot so far, if it is of the event's conversation and can be read.
fn known(event: &mut Event, id: Option<&str>, store: &Store) -> Option<Snapshot> {
    match store.load(&event.session_key) {
        Ok(known) => known.filter(|known| known.continues_in(event, id)),
        Err(problem) => {
            event.warn(format!(
                "starting again from the transcript and the pins: {}",
                problem.message
            ));
            None
        }
    }
}

/// Both compaction events do all of this, because either of them may be missing. It gives the review
/// to put to the host's model, once for each compaction.
pub fn at_compaction(
    event: &mut Event,
    cx: &Context,
    store: &Store,
    wants_review: bool,
) -> Result<Option<Review>> {
    let id = cx.session(event).id;
    let is_before = event.is("session:compact:before");
    let known = known(event, id.as_deref(), store).unwrap_or_default();
    let follows_before = known.phase == Phase::Compacting;

    let mut histories = Vec::new();
    if !is_before && !follows_before && event.context.contains("conversation") {
        // The event shows only what survived. The host's store, if there is one, has the rest.
        let mut stored = event.clone();
        stored.context.remove("conversation");
        histories.push(History::read(&mut stored, cx, known.bookmark.as_deref()));
    }
    histories.push(History::read(event, cx, known.bookmark.as_deref()));
    let workspace = event
        .context
        .str("workspaceDir")
        .map(PathBuf::from)
        .or(known.workspace);
    let plans = plans::read(
        &workspace
            .clone()
            .unwrap_or_else(|| cx.config().workspace_of(event)),
        event,
    );

    store.update(&event.session_key.clone(), |snapshot| {
        if !snapshot.continues_in(event, id.as_deref()) {
            *snapshot = Snapshot::new(&event.session_key);
        }
        let is_repeat = match snapshot.phase {
            Phase::Compacted(at) => !is_before && (event.timestamp - at).abs() < REPEAT_WINDOW,
            _ => false,
        };
        if !snapshot.task_due && !is_repeat {
            snapshot.book.remarks.clear();
        }
        let task_before = snapshot.task.clone();
        let mut heard = Vec::new();
        for mut history in histories {
            heard.extend(snapshot.take_in_rules(&mut history));
            snapshot.bookmark = history.bookmark.take().or(snapshot.bookmark.take());
            snapshot.task.take_in(history);
        }
        snapshot.task.plans = plans;
        snapshot.workspace = workspace;
        snapshot.session_id = id.or(snapshot.session_id.take());
        snapshot.replaced_by = None;
        let is_news = !is_repeat || snapshot.task != task_before;
        snapshot.task_due |= is_news;
        snapshot.phase = if is_before {
            Phase::Compacting
        } else {
            Phase::Compacted(event.timestamp)
        };
        event.note(format!(
            "keeping {}",
            counted(snapshot.book.rules.len(), "rule")
        ));

        let is_reviewed =
            follows_before && snapshot.review_id.is_some() && snapshot.task == task_before;
        if !wants_review || !is_news || is_reviewed || (follows_before && !is_before) {
            return Ok(None);
        }
        let review = Review::of(&snapshot.book, heard);
        snapshot.review_id = review.as_ref().map(Review::id);
        snapshot.review_problem = review
            .as_ref()
            .map(|_| "it had not answered in time".into());
        Ok(review)
    })
}

/// `/reset` clears everything. `/new` keeps what is for good, and an automatic reset all the rules.
pub fn at_reset(event: &mut Event, cx: &Context, store: &Store) -> Result<()> {
    let places = cx.config().places();
    // What was kept out of the notes must not reach the disk through the next conversation.
    if event.is("command:reset") || notes::is_kept_out(places, &event.session_key) {
        store.remove(&event.session_key)?;
        return Store::new(places).remove(&event.session_key).map(drop);
    }
    let kept = with_latest_rules(event, cx, store, |snapshot, event| {
        if event.is("command:new") {
            snapshot.book.keep_those_for_good();
        }
        snapshot.carry_over();
        snapshot.book.rules.len()
    })?;
    event.note(format!("keeping {}", counted(kept, "rule")));
    store.remove_damaged(&event.session_key)
}

/// Takes in the rules said since the last compaction, and then makes a change of the caller's.
pub fn with_latest_rules<T>(
    event: &mut Event,
    cx: &Context,
    store: &Store,
    change: impl FnOnce(&mut Snapshot, &Event) -> T,
) -> Result<T> {
    let id = cx.session(event).id;
    let bookmark = known(event, id.as_deref(), store).and_then(|known| known.bookmark);
    let mut history = History::read(event, cx, bookmark.as_deref());
    store.update(&event.session_key, |snapshot| {
        if !snapshot.continues_in(event, id.as_deref()) {
            *snapshot = Snapshot::new(&event.session_key);
        }
        snapshot.take_in_rules(&mut history);
        Ok(change(snapshot, event))
    })
}
