//! Counts and last errors for `clawhooks status`, in `<state>/clawhooks/health.json`.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::config::Places;
use crate::diagnostic::Result;
use crate::dispatch::{HookRun, Report, Status};
use crate::event::Event;
use crate::files::{self, stored::Stored};
use crate::redact;

/// Runs are written in batches, so that an event never waits for the file.
const FLUSH_AFTER: Duration = Duration::from_millis(500);

#[derive(Default, Serialize, Deserialize)]
pub struct Health {
    pub hooks: BTreeMap<String, Tally>,
}

impl Stored for Health {
    const VERSION: u32 = 1;
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Tally {
    pub runs: u64,
    pub skipped: u64,
    pub failures: u64,
    pub timeouts: u64,
    pub total_ms: f64,
    pub max_ms: f64,
    pub last_run: Option<DateTime<Utc>>,
    pub last_status: Option<Status>,
    pub last_error: Option<Incident>,
    /// Cleared when the hook next handles the same kind of event without one.
    pub last_warning: Option<Incident>,
    /// The kinds of event handled without a warning since the last flush.
    #[serde(skip)]
    clean: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Incident {
    pub at: DateTime<Utc>,
    pub event: String,
    pub message: String,
}

impl Health {
    pub fn read(places: &Places) -> Result<Self> {
        Ok(Self::load(&places.own("health.json"))?.unwrap_or_default())
    }
}

impl Tally {
    fn count(&mut self, event: &Event, run: &HookRun) {
        let now = Utc::now();
        let incident = |message: &str| {
            let message = redact::mask(message).into_owned();
            tracing::warn!("{} on {}: {message}", run.name, event.key());
            Some(Incident { at: now, event: event.key(), message })
        };
        self.runs += 1;
        self.skipped += u64::from(run.status == Status::Skipped);
        self.failures += u64::from(run.status == Status::Failed);
        self.timeouts += u64::from(run.status == Status::Timeout);
        (self.total_ms, self.max_ms) = (self.total_ms + run.duration_ms, self.max_ms.max(run.duration_ms));
        (self.last_run, self.last_status) = (Some(now), Some(run.status));
        if run.status.is_failure() {
            self.last_error = incident(run.reason.as_deref().unwrap_or_default());
        }
        if !run.warnings.is_empty() {
            self.last_warning = incident(&run.warnings.join("\n"));
        } else if run.status == Status::Ok {
            self.last_warning.take_if(|warning| event.is(&warning.event));
            self.clean.extend((!self.clean.iter().any(|key| event.is(key))).then(|| event.key()));
        }
    }

    fn add(&mut self, later: Self) {
        self.runs += later.runs;
        self.skipped += later.skipped;
        self.failures += later.failures;
        self.timeouts += later.timeouts;
        (self.total_ms, self.max_ms) = (self.total_ms + later.total_ms, self.max_ms.max(later.max_ms));
        (self.last_run, self.last_status) = (later.last_run, later.last_status);
        self.last_error = later.last_error.or(self.last_error.take());
        self.last_warning =
            later.last_warning.or(self.last_warning.take().filter(|warning| !later.clean.contains(&warning.event)));
    }
}

/// Holds the runs that are not in the file yet.
#[derive(Clone)]
pub(super) struct Recorder(Arc<Unwritten>);

struct Unwritten {
    places: Places,
    tallies: Mutex<BTreeMap<String, Tally>>,
    /// Held while writing, so that the last flush waits for one that is under way.
    writing: Mutex<()>,
}

impl Recorder {
    pub fn new(places: &Places) -> Self {
        Self(Arc::new(Unwritten { places: places.clone(), tallies: Mutex::default(), writing: Mutex::default() }))
    }

    pub fn record(&self, event: &Event, report: &Report) {
        let mut tallies = self.0.tallies.lock().expect("not poisoned");
        if tallies.is_empty() && !report.hooks.is_empty() {
            let recorder = self.clone();
            tokio::spawn(async move {
                tokio::time::sleep(FLUSH_AFTER).await;
                tokio::task::spawn_blocking(move || recorder.flush());
            });
        }
        for run in &report.hooks {
            tallies.entry(run.name.clone()).or_default().count(event, run);
        }
    }

    pub fn flush(&self) {
        let _writing = self.0.writing.lock().expect("not poisoned");
        let tallies = std::mem::take(&mut *self.0.tallies.lock().expect("not poisoned"));
        if tallies.is_empty() {
            return;
        }
        let path = self.0.places.own("health.json");
        let written = files::lock_dir(&self.0.places.own("")).and_then(|_lock| {
            let mut health = Health::load_or_set_aside(&path).unwrap_or_default();
            tallies.into_iter().for_each(|(name, tally)| health.hooks.entry(name).or_default().add(tally));
            health.save(&path)
        });
        written.unwrap_or_else(|problem| tracing::warn!("cannot record hook runs: {problem}"));
    }
}
