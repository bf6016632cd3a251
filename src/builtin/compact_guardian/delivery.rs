//! Gives each prompt its restore.

use chrono::{DateTime, TimeDelta, Utc};

use super::rule::Rule;
use super::snapshot::{Phase, Snapshot};
use super::store::Store;
use super::{capture, restore};
use crate::conversation::{Session, Speaker};
use crate::diagnostic::Result;
use crate::event::Event;
use crate::hook::Context;

/// A snapshot that is in use is saved again this often, so that the clean-up spares it.
const SAVE_INTERVAL: TimeDelta = TimeDelta::hours(12);

/// Every turn passes here, so all that most do is a few small reads, with no lock or thread.
pub async fn before_prompt(
    event: &mut Event,
    cx: &Context,
    max_chars: usize,
    on_since: DateTime<Utc>,
) {
    let store = Store::of(event, cx);
    let session = cx.session(event);
    let agent_pins = agent_pins(event, cx, &session, &store);
    let id = session.id.as_deref();
    let snapshot = match store.load(&event.session_key) {
        Ok(None) => None,
        Ok(Some(snapshot)) if snapshot.is_replaced_by(id) => None,
        // A heartbeat or cron job may run under an id of its own, which says nothing about the conversation.
        Ok(Some(snapshot)) if !is_persons_turn(event) && !snapshot.belongs_to(id) => None,
        Ok(Some(snapshot)) if !needs_writing(&snapshot, event, id, on_since) => Some(snapshot),
        _ => {
            let recorded = cx.blocking(event, move |event, cx| {
                store.remove_if_ended(&event.session_key, on_since, cx)?;
                record_prompt(event, cx, &store)
            });
            recorded.await.unwrap_or_else(|problem| {
                event.warn(problem);
                None
            })
        }
    };
    if snapshot.is_none() && agent_pins.is_empty() {
        return;
    }
    let snapshot = snapshot.unwrap_or_default();
    let restore = restore::compose(&snapshot, &agent_pins, max_chars);
    if let Some(rules) = restore.rules {
        event.inject_lasting(rules);
    }
    if let Some(task) = restore
        .task
        .filter(|_| snapshot.task_due && !event.is_upkeep())
    {
        event.inject(task);
    }
}

/// They hold when the owner speaks, and when the host runs a job in the owner's place.
fn agent_pins(event: &mut Event, cx: &Context, session: &Session, store: &Store) -> Vec<Rule> {
    let is_owners_job = session.speaker == Speaker::Host
        && session.has_owner
        && !session.in_group
        && !session.in_subagent;
    if session.speaker != Speaker::Owner && !is_owners_job {
        return Vec::new();
    }
    store
        .agent_pins(&cx.config().agent_of(event))
        .unwrap_or_else(|problem| {
            event.warn(problem);
            Vec::new()
        })
}

fn is_persons_turn(event: &Event) -> bool {
    matches!(event.context.str("trigger"), None | Some("user"))
}

fn needs_writing(
    snapshot: &Snapshot,
    event: &Event,
    id: Option<&str>,
    on_since: DateTime<Utc>,
) -> bool {
    let learns_id = snapshot.session_id.is_none() && id.is_some() && is_persons_turn(event);
    (snapshot.task_due && !event.is_upkeep())
        || snapshot.saved_at < on_since.max(Utc::now() - SAVE_INTERVAL)
        || !snapshot.belongs_to(id)
        || snapshot.replaced_by.is_some()
        || learns_id
}

/// Notes that the restore goes in, and gives the snapshot for it. An unreadable one is first made anew.
fn record_prompt(event: &mut Event, cx: &Context, store: &Store) -> Result<Option<Snapshot>> {
    if store.load(&event.session_key).is_err() {
        capture::at_compaction(event, cx, store, false)?;
    }
    let Some(snapshot) = store.load(&event.session_key)? else {
        return Ok(None);
    };
    let id = cx.session(event).id;
    let continues = snapshot.continues_in(event, id.as_deref());
    let recorded = store.update(&event.session_key, |snapshot| {
        if !continues {
            snapshot.replaced_by = id;
            return Ok(());
        }
        snapshot.replaced_by = None;
        if is_persons_turn(event) && id.is_some() {
            snapshot.session_id = id;
        }
        if !event.is_upkeep() {
            snapshot.task_due = false;
            // With a prompt, a compaction or a reset is over.
            if matches!(snapshot.phase, Phase::Compacting | Phase::CarriedOver) {
                snapshot.phase = Phase::Uncompacted;
            }
        }
        Ok(())
    });
    // A full disk must not cost the model its rules.
    if let Err(problem) = recorded {
        event.warn(format!("the task state will be given again: {problem}"));
    }
    Ok(continues.then_some(snapshot))
}
