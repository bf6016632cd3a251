//! Counts and last errors for `clawhooks status`, in `<state>/clawhooks/health.json`.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use chrono::{DateTime, Days, NaiveDate, Utc};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::base::diagnostic::Result;
use crate::base::redact;
use crate::model::config::Places;
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::report::{HookRun, Report, Status};
use crate::model::store::{Scope, Store, Stored};

/// Runs are written in batches, so that an event never waits for the file.
const FLUSH_AFTER: Duration = Duration::from_millis(500);

#[derive(Default, Serialize, Deserialize)]
pub struct Health {
    pub hooks: BTreeMap<String, RunCounts>,
    /// About how many tokens the model was given on each of the last days.
    #[serde(default)]
    tokens: BTreeMap<NaiveDate, u64>,
}

impl Stored for Health {
    const NAME: &str = "health";
    const IS_DISPOSABLE: bool = true;
    const VERSION: u32 = 1;
}

/// How one hook's runs have gone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct RunCounts {
    /// All its runs.
    pub runs: u64,
    /// Those in which it had nothing to do.
    pub skipped: u64,
    /// Those in which it failed.
    pub failures: u64,
    /// Those in which it passed its deadline.
    pub timeouts: u64,
    /// Their time together.
    pub total_ms: f64,
    /// The longest one's time.
    pub max_ms: f64,
    /// When it last ran.
    pub last_run: Option<DateTime<Utc>>,
    /// How that ended.
    pub last_status: Option<Status>,
    /// Its last failure.
    pub last_error: Option<Incident>,
    /// Cleared when the hook next handles the same kind of event without one.
    pub last_warning: Option<Incident>,
    /// The kinds of event handled without a warning since the last flush.
    #[serde(skip)]
    clean: Vec<String>,
}

/// A failure or a warning of a hook.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Incident {
    /// When it was.
    pub at: DateTime<Utc>,
    /// The event's key.
    pub event: String,
    /// What went wrong, with secrets masked.
    pub message: String,
}

impl Health {
    pub fn read(places: &Places) -> Result<Self> {
        Store::new(places).get(Scope::Installation)
    }

    pub fn tokens_in_last_week(&self) -> u64 {
        self.tokens
            .range(first_day_of_week()..)
            .map(|(_, tokens)| tokens)
            .sum()
    }
}

fn first_day_of_week() -> NaiveDate {
    Utc::now().date_naive() - Days::new(6)
}

impl RunCounts {
    fn count(&mut self, event: &Event, run: &HookRun, cx: &Context) {
        let now = Utc::now();
        let incident = |message: &str| {
            let message = if cx.session(event).incognito {
                "(in an incognito session)".into()
            } else {
                redact::mask(message).into_owned()
            };
            tracing::warn!("{} on {}: {message}", run.name, event.key());
            Some(Incident {
                at: now,
                event: event.key(),
                message,
            })
        };
        self.runs += 1;
        self.skipped += u64::from(run.status == Status::Skipped);
        self.failures += u64::from(run.status == Status::Failed);
        self.timeouts += u64::from(run.status == Status::Timeout);
        self.total_ms += run.duration_ms;
        self.max_ms = self.max_ms.max(run.duration_ms);
        self.last_run = Some(now);
        self.last_status = Some(run.status);
        if run.status.is_failure() {
            self.last_error = incident(run.reason.as_deref().unwrap_or_default());
        }
        if !run.warnings.is_empty() {
            self.last_warning = incident(&run.warnings.join("\n"));
        } else if run.status == Status::Ok {
            self.last_warning
                .take_if(|warning| event.is(&warning.event));
            if !self.clean.iter().any(|key| event.is(key)) {
                self.clean.push(event.key());
            }
        }
    }

    fn add(&mut self, later: Self) {
        self.runs += later.runs;
        self.skipped += later.skipped;
        self.failures += later.failures;
        self.timeouts += later.timeouts;
        self.total_ms += later.total_ms;
        self.max_ms = self.max_ms.max(later.max_ms);
        self.last_run = later.last_run;
        self.last_status = later.last_status;
        self.last_error = later.last_error.or(self.last_error.take());
        self.last_warning = later.last_warning.or(self
            .last_warning
            .take()
            .filter(|warning| !later.clean.contains(&warning.event)));
    }
}

/// Holds the runs that are not in the file yet.
#[derive(Clone)]
pub(super) struct Recorder(Arc<Unwritten>);

struct Unwritten {
    places: Places,
    counts: Mutex<BTreeMap<String, RunCounts>>,
    tokens: AtomicU64,
    /// Held while writing, so that the last flush waits for one that is under way.
    writing: Mutex<()>,
}

impl Recorder {
    pub fn new(places: &Places) -> Self {
        Self(Arc::new(Unwritten {
            places: places.clone(),
            counts: Mutex::default(),
            tokens: AtomicU64::default(),
            writing: Mutex::default(),
        }))
    }

    pub fn record(&self, event: &Event, report: &Report, cx: &Context) {
        let mut counts = self.0.counts.lock();
        if counts.is_empty() && !report.hooks.is_empty() {
            let recorder = self.clone();
            tokio::spawn(async move {
                tokio::time::sleep(FLUSH_AFTER).await;
                tokio::task::spawn_blocking(move || recorder.flush());
            });
        }
        for run in &report.hooks {
            counts
                .entry(run.name.clone())
                .or_default()
                .count(event, run, cx);
        }
    }

    /// Counts a token for four bytes of ASCII, and for each other character.
    pub fn count_given(&self, text: &str) {
        let quarters: u64 = text.chars().map(|c| if c.is_ascii() { 1 } else { 4 }).sum();
        self.0.tokens.fetch_add(quarters.div_ceil(4), Relaxed);
    }

    pub fn flush(&self) {
        let _writing = self.0.writing.lock();
        let counts = std::mem::take(&mut *self.0.counts.lock());
        if counts.is_empty() {
            return;
        }
        if let Err(problem) = self.add_to_file(counts) {
            tracing::warn!("cannot record hook runs: {problem}");
        }
    }

    fn add_to_file(&self, counts: BTreeMap<String, RunCounts>) -> Result<()> {
        Store::new(&self.0.places).update(Scope::Installation, |health: &mut Health| {
            if let tokens @ 1.. = self.0.tokens.swap(0, Relaxed) {
                health.tokens.retain(|day, _| *day >= first_day_of_week());
                *health.tokens.entry(Utc::now().date_naive()).or_default() += tokens;
            }
            for (name, later) in counts {
                health.hooks.entry(name).or_default().add(later);
            }
        })
    }
}
