//! compact-guardian: keeps the agent's rules and task through compaction.
//!
//! Around a compaction, `steps` reads the transcript and `snapshot` takes in what it shows.
//! Before each prompt, `restore` turns the snapshot into text for the model.

mod answers;
mod approvals;
mod identifiers;
mod plans;
pub mod restore;
mod rules;
pub mod snapshot;
mod speech;
mod steps;
mod task;

use std::sync::Arc;

use chrono::{DateTime, TimeDelta, Utc};

use snapshot::{Phase, Snapshot, Store};
use steps::History;

use super::declaration::Builtin;
use crate::config::Settings;
use crate::diagnostic::Result;
use crate::discover::Activation;
use crate::event::{Event, Stage};
use crate::hook::{Context, Flow, Hook, HookError};
use crate::manifest::Manifest;
use crate::text::counted;

pub static BUILTIN: Builtin = Builtin {
    activation: Activation::ByNameOnceAttached,
    needs_owner: true,
    ..Builtin::new("compact-guardian", include_str!("../../../bundled/compact-guardian/HOOK.md"), |settings| {
        Arc::new(CompactGuardian::new(CompactGuardianSettings::read(settings)))
    })
};

const DEFAULT_MAX_CHARS: usize = 4000;
/// Below this, our own framing would leave no room.
const LEAST_MAX_CHARS: usize = 1000;
const DEFAULT_KEEP_DAYS: usize = 30;
/// A second `compact:after` this soon, with nothing new to tell, reports the same compaction.
const REPEAT_WINDOW: TimeDelta = TimeDelta::minutes(1);

/// Keeps the agent's rules and task through compaction.
pub struct CompactGuardian {
    manifest: Manifest,
    limits: CompactGuardianSettings,
    /// A reset before this time may have gone unseen.
    on_since: DateTime<Utc>,
}

/// The settings of [`CompactGuardian`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CompactGuardianSettings {
    /// The most that one prompt is given.
    pub max_chars: usize,
    /// A snapshot that is unused for this long is deleted.
    pub keep_days: usize,
}

impl Default for CompactGuardianSettings {
    fn default() -> Self {
        Self { max_chars: DEFAULT_MAX_CHARS, keep_days: DEFAULT_KEEP_DAYS }
    }
}

impl CompactGuardianSettings {
    pub(crate) fn read(settings: &mut Settings) -> Self {
        let max_chars = settings.count("maxChars");
        if max_chars.is_some_and(|chars| chars < LEAST_MAX_CHARS) {
            settings.refuse("maxChars", &format!("at least {LEAST_MAX_CHARS}"));
        }
        Self {
            max_chars: max_chars.filter(|chars| *chars >= LEAST_MAX_CHARS).unwrap_or(DEFAULT_MAX_CHARS),
            keep_days: settings.count("keepDays").unwrap_or(DEFAULT_KEEP_DAYS),
        }
    }
}

impl CompactGuardian {
    /// The hook with these settings.
    pub fn new(settings: CompactGuardianSettings) -> Self {
        Self { manifest: BUILTIN.manifest(), limits: settings, on_since: Utc::now() }
    }
}

impl Hook for CompactGuardian {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(&self, event: &mut Event, cx: &Context) -> Result<Flow, HookError> {
        if event.session_key.is_empty() {
            return Ok(Flow::Skip("the event names no session".into()));
        }
        let (store, limits, on_since) = (Store::of(event, cx), self.limits, self.on_since);
        if event.stage() == Some(Stage::BeforePromptBuild) {
            let id = cx.session(event).id;
            let is_persons_turn = matches!(event.context.str("trigger"), None | Some("user"));
            // Every turn passes here, so all that most do is one small read, with no lock or thread.
            match store.load(&event.session_key) {
                Ok(None) => {}
                Ok(Some(snapshot)) if snapshot.is_replaced_by(id.as_deref()) => {}
                // A heartbeat or cron job may run under an id of its own, which says nothing about the conversation.
                Ok(Some(snapshot)) if !is_persons_turn && !snapshot.belongs_to(id.as_deref()) => {}
                Ok(Some(snapshot)) if !needs_writing(&snapshot, event, id.as_deref(), on_since) => {
                    inject(event, &snapshot, limits)
                }
                _ => {
                    cx.blocking(event, move |event, cx| {
                        store.remove_if_ended(&event.session_key, on_since, cx)?;
                        deliver(event, cx, &store, limits)
                    })
                    .await?
                }
            }
            return Ok(Flow::Continue);
        }
        cx.blocking(event, move |event, cx| {
            if let Err(problem) = store.remove_unused(limits.keep_days) {
                event.warn(problem);
            }
            if event.ends_conversation() {
                store.remove(&event.session_key)?;
            } else {
                store.remove_if_ended(&event.session_key, on_since, cx)?;
                let snapshot = take_snapshot(event, cx, &store)?;
                event.note(format!("keeping {}", counted(snapshot.rules.len(), "rule")));
            }
            Ok(Flow::Continue)
        })
        .await
    }
}

/// Both compaction events do all of this, because either of them may be missing.
fn take_snapshot(event: &mut Event, cx: &Context, store: &Store) -> Result<Snapshot> {
    let id = cx.session(event).id;
    let is_before = event.is("session:compact:before");
    let known = store.load(&event.session_key).unwrap_or_else(|problem| {
        event.warn(format!("starting again from the transcript: {}", problem.message));
        None
    });
    let known = known.filter(|known| known.continues_in(event, id.as_deref()));
    let follows_before = known.as_ref().is_some_and(|known| known.phase == Phase::Compacting);
    let read_until = known.as_ref().and_then(|known| known.read_until);

    let mut histories = Vec::new();
    if !is_before && !follows_before && event.context.contains("conversation") {
        // The event shows only what survived. The host's store, if there is one, has the rest.
        let mut stored = event.clone();
        stored.context.remove("conversation");
        histories.push(History::read(&mut stored, cx, read_until));
    }
    histories.push(History::read(event, cx, read_until));
    let workspace = event.context.str("workspaceDir").map(Into::into).or(known.and_then(|known| known.workspace));
    let plans = plans::read(&workspace.clone().unwrap_or_else(|| cx.config().workspace_of(event)), event);

    store.update(&event.session_key.clone(), |snapshot| {
        if !snapshot.continues_in(event, id.as_deref()) {
            *snapshot = Snapshot::new(&event.session_key);
        }
        let task_before = snapshot.task.clone();
        histories.into_iter().for_each(|history| snapshot.take_in(history));
        (snapshot.task.plans, snapshot.workspace) = (plans, workspace);
        snapshot.session_id = id.or(snapshot.session_id.take());
        snapshot.replaced_by = None;

        let is_repeat = matches!(snapshot.phase, Phase::Compacted(at) if event.timestamp - at < REPEAT_WINDOW);
        snapshot.task_due |= is_before || !is_repeat || snapshot.task != task_before;
        snapshot.phase = if is_before { Phase::Compacting } else { Phase::Compacted(event.timestamp) };
        Ok(snapshot.clone())
    })
}

/// A snapshot that is in use is saved again each day, so that the clean-up spares it.
fn needs_writing(snapshot: &Snapshot, event: &Event, id: Option<&str>, on_since: DateTime<Utc>) -> bool {
    (snapshot.task_due && !event.is_upkeep())
        || snapshot.saved_at < on_since.max(Utc::now() - TimeDelta::hours(12))
        || !snapshot.belongs_to(id)
        || snapshot.replaced_by.is_some()
}

/// Injects the restore and records that it went in. An unreadable snapshot is first made anew.
fn deliver(event: &mut Event, cx: &Context, store: &Store, limits: CompactGuardianSettings) -> Result<()> {
    let snapshot = match store.load(&event.session_key) {
        Ok(None) => return Ok(()),
        Ok(Some(snapshot)) => snapshot,
        Err(_) => take_snapshot(event, cx, store)?,
    };
    let id = cx.session(event).id;
    let continues = snapshot.continues_in(event, id.as_deref());
    if continues {
        inject(event, &snapshot, limits);
    }
    let recorded = store.update(&event.session_key, |snapshot| {
        if continues {
            snapshot.task_due &= event.is_upkeep();
            (snapshot.session_id, snapshot.replaced_by) = (id.or(snapshot.session_id.take()), None);
            // With a prompt, the compaction is over.
            if snapshot.phase == Phase::Compacting && !event.is_upkeep() {
                snapshot.phase = Phase::Uncompacted;
            }
        } else {
            snapshot.replaced_by = id;
        }
        Ok(())
    });
    // A full disk must not cost the model its rules.
    recorded.unwrap_or_else(|problem| event.warn(format!("the task state will be given again: {problem}")));
    Ok(())
}

fn inject(event: &mut Event, snapshot: &Snapshot, limits: CompactGuardianSettings) {
    let restore = restore::compose(snapshot, limits.max_chars);
    if let Some(rules) = restore.rules {
        event.inject_lasting(rules);
    }
    if let Some(task) = restore.task.filter(|_| snapshot.task_due && !event.is_upkeep()) {
        event.inject(task);
    }
}
