//! One loading of the config and the hooks. An event runs wholly in the generation that it met.

use std::sync::Arc;

use serde_json::Value;

use crate::base::diagnostic::Diagnostic;
use crate::base::files::Stamp;
use crate::model::event::{Event, Stage};
use crate::model::hook::{Context, DynHook, Observation};
use crate::model::store::Store;
use crate::runtime::dispatch::Slot;
use crate::scripts::discover::Found;

pub struct Generation {
    pub slots: Vec<Slot>,
    pub cx: Context,
    pub max_retries: usize,
    pub is_dry_run: bool,
    pub hears_errors: bool,
    /// The stage that shows the start of a turn, for counting its retries.
    pub turn_start: Stage,
    /// The indexes of the slots that observe.
    pub observers: Vec<usize>,
    pub scripts: Vec<RunningScript>,
    pub problems: Vec<Diagnostic>,
}

/// A script hook and what it was made from. While that is unchanged, it keeps its worker.
pub struct RunningScript {
    pub found: Found,
    pub entry: Value,
    pub hook: Arc<dyn DynHook>,
    /// For a workspace hook, the file in which the operator consented to its code.
    pub consent: Option<Stamp>,
}

impl RunningScript {
    /// The agent can edit a workspace hook, so it stays as it was until the operator enables it again.
    pub fn is_pinned(&self) -> bool {
        self.consent.as_ref().is_some_and(Stamp::is_current)
    }
}

impl Generation {
    /// Does the runtime's own file work off the request thread. A failure is a warning on the event.
    pub async fn blocking_or_warn<T: Send + 'static>(
        &self,
        event: &mut Event,
        work: impl FnOnce(&mut Event) -> crate::base::diagnostic::Result<T> + Send + 'static,
    ) -> Option<T> {
        let result = self.cx.blocking(event, move |event, _| work(event)).await;
        result.inspect_err(|problem| event.warn(problem)).ok()
    }

    pub fn hears(&self, stage: Stage) -> bool {
        self.slots
            .iter()
            .any(|slot| slot.manifest().stages().any(|own| own == stage))
    }

    /// Where the runtime keeps its own state of the event's session. A dry run keeps none.
    pub fn store(&self, event: &Event) -> Store {
        if self.is_dry_run {
            Store::new(self.cx.config().places()).incognito()
        } else {
            self.cx.store(event)
        }
    }

    /// Tells the observers, and gives the problems of those that failed.
    pub async fn observe(&self, seen: Observation<'_>) -> Vec<String> {
        let mut problems = Vec::new();
        for slot in self.observers.iter().map(|index| &self.slots[*index]) {
            if let Err(failure) = slot.observe(seen, &self.cx).await {
                problems.push(format!("{}: {}", slot.name(), failure.reason));
            }
        }
        problems
    }

    /// Logs, and gives, the problems that are new since `previous`.
    pub fn log_problems(&self, previous: Option<&Self>) -> Vec<String> {
        let mut fresh = Vec::new();
        for problem in &self.problems {
            if previous.is_none_or(|previous| !previous.problems.contains(problem)) {
                tracing::warn!("{problem}");
                fresh.push(problem.to_string());
            }
        }
        fresh
    }
}
