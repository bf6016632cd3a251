//! The runtime: takes an event through holds, hooks, observers and the text that waits.

use std::sync::Arc;

use parking_lot::{Mutex, RwLock};

use super::generation::Generation;
use super::holds::Holds;
use super::listeners::Listeners;
use super::setup::Setup;
use super::watch::Watch;
use super::{bootstrap, errors, health, load, owner, retries, waiting_text};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::model::config::Config;
use crate::model::event::{Event, Explanation, OnlyPrints, Stage};
use crate::model::hook::{Decision, Observation};
use crate::model::report::{Outcome, Report};
use crate::runtime::dispatch::{self, QueueTicket, SessionQueue};

/// Runs the enabled hooks. It needs a Tokio runtime with time and I/O enabled.
pub struct Runtime {
    setup: Setup,
    generation: Mutex<Arc<Generation>>,
    /// Locked for writing while a new generation is loaded.
    watch: RwLock<Watch>,
    /// What went wrong in the last load, until a report has carried it.
    unreported: Mutex<Vec<String>>,
    queue: SessionQueue,
    holds: Holds,
    health: health::Recorder,
}

impl Runtime {
    pub(super) fn start(setup: Setup) -> Result<Self> {
        let mut watch = Watch::new();
        let generation = load::load(&setup, None, &mut watch)?;
        Ok(Self {
            setup,
            watch: RwLock::new(watch),
            unreported: Mutex::new(generation.log_problems(None)),
            queue: SessionQueue::default(),
            holds: Holds::default(),
            health: health::Recorder::new(generation.cx.config().places()),
            generation: Mutex::new(Arc::new(generation)),
        })
    }

    /// Runs the hooks that listen to the event, and answers once their work is written.
    ///
    /// Events of one session run in the order in which their futures are first polled. Other
    /// sessions do not wait for them.
    pub async fn dispatch(&self, event: Event) -> Report {
        self.dispatch_from(self.queue_up(&event), event).await
    }

    /// Takes the event's place in its session's line.
    pub(crate) fn queue_up(&self, event: &Event) -> QueueTicket {
        self.queue.join(&event.session_key)
    }

    pub(crate) async fn dispatch_from(&self, mut place: QueueTicket, mut event: Event) -> Report {
        let generation = self.generation();
        let mut warnings = std::mem::take(&mut *self.unreported.lock());
        place.wait().await;
        let received = event.context.clone();
        let is_message = matches!(
            event.stage(),
            Some(Stage::PreProcess | Stage::BeforeAgentReply)
        );
        if is_message && !generation.cx.session(&event).speaker.is_person() {
            return Report {
                warnings,
                ..Report::default()
            };
        }

        let reminder = self.holds.settle(&mut event, &generation).await;
        let mut asked = event.clone();
        let mut report = self.run_hooks(&generation, &mut event).await;
        if event.is("agent:bootstrap") {
            bootstrap::tidy(&mut event, &received, &generation.cx);
        }
        if report.outcome == Outcome::Confirm {
            if event.stage() == Some(Stage::BeforeToolCall) {
                asked.context = event.context.clone();
                report.explanation = event.attached::<Explanation>().map(|text| text.0.clone());
                report.choices = event.attached().cloned();
            }
            self.holds.ask(asked, &mut report, &generation).await;
        } else {
            event.messages.extend(reminder);
        }
        self.dispatch_raised(&generation, &mut event, &mut report)
            .await;
        self.tell_error_hooks(&generation, &event, &mut report)
            .await;
        if !generation.is_dry_run {
            let results = [
                waiting_text::exchange(&mut event, &generation).await,
                owner::follow(&mut event, &report, &generation).await,
            ];
            warnings.extend(
                results
                    .into_iter()
                    .filter_map(Result::err)
                    .map(|problem| problem.to_string()),
            );
        }

        report.only_prints = event.attached::<OnlyPrints>().is_some();
        report.context = event.context.changes_since(&received);
        report
            .messages
            .splice(0..0, std::mem::take(&mut event.messages));
        report.inject = std::mem::take(&mut event.injections);
        report.warnings.append(&mut warnings);
        report.warnings.append(&mut event.warnings);
        // A coding host leaves out what its model has already, and so counts for itself.
        if !report.inject.is_empty() && !generation.cx.session(&event).in_project {
            report
                .inject
                .iter()
                .for_each(|given| self.count_given(&given.text));
        }
        report
    }

    async fn run_hooks(&self, generation: &Generation, event: &mut Event) -> Report {
        let mut report = if generation.hears_errors {
            retries::dispatch(event, generation).await
        } else {
            dispatch::run(&generation.slots, event, &generation.cx).await
        };
        if report.outcome == Outcome::Confirm && event.stage() == Some(Stage::BeforeToolCall) {
            self.holds
                .pass_if_approved(event, &mut report, generation)
                .await;
        }
        if report.outcome == Outcome::Block && event.stage() == Some(Stage::BeforeAgentFinalize) {
            waiting_text::keep_if_not_sent_back(event, &mut report, &generation.cx);
        }
        let mut problems = generation
            .observe(Observation::Dispatched(event, &report))
            .await;
        report.warnings.append(&mut problems);
        if !generation.is_dry_run {
            self.health.record(event, &report, &generation.cx);
        }
        report
    }

    async fn dispatch_raised(
        &self,
        generation: &Generation,
        cause: &mut Event,
        report: &mut Report,
    ) {
        for mut event in std::mem::take(&mut cause.raised) {
            errors::carry_origin(cause, &mut event);
            let told = self.run_hooks(generation, &mut event).await;
            report.hooks.extend(told.hooks);
            report.warnings.extend(told.warnings);
            report
                .messages
                .extend(told.messages.into_iter().chain(event.messages));
        }
    }

    /// Hosts report a model's errors. Those of tools and hooks are seen here.
    async fn tell_error_hooks(&self, generation: &Generation, event: &Event, report: &mut Report) {
        if !generation.hears_errors || event.stage() == Some(Stage::OnError) {
            return;
        }
        let guard_failed = report.outcome == Outcome::Block
            && report
                .hooks
                .last()
                .is_some_and(|run| run.status.is_failure());
        for mut error in errors::raised_by(event, report, &generation.cx) {
            let told = self.run_hooks(generation, &mut error).await;
            match told.text {
                Some(fallback) if guard_failed => report.text = Some(fallback),
                fallback => report.messages.extend(fallback),
            }
            report.hooks.extend(told.hooks);
            report.warnings.extend(told.warnings);
        }
    }

    /// Takes up any change to the config or to a managed hook. Looking costs a few microseconds, so
    /// call it before each event. If a change cannot be loaded, the last good version goes on and
    /// the next report has a warning.
    pub fn reload_if_changed(&self) {
        if self.is_current() {
            return;
        }
        let mut watch = self.watch.write();
        if watch.is_current() {
            return;
        }
        let previous = self.generation();
        let mut new_watch = Watch::new();
        match load::load(&self.setup, Some(&previous), &mut new_watch) {
            Ok(generation) => {
                self.unreported
                    .lock()
                    .extend(generation.log_problems(Some(&previous)));
                *self.generation.lock() = Arc::new(generation);
            }
            Err(problem) => {
                let warning = format!("the last good config stays in use: {problem}");
                tracing::warn!("{warning}");
                self.unreported.lock().push(warning);
                new_watch.keep(&watch);
            }
        }
        *watch = new_watch;
    }

    /// Whether there is nothing to take up, and no reload is under way. It never waits.
    pub(crate) fn is_current(&self) -> bool {
        self.watch
            .try_read()
            .is_some_and(|watch| watch.is_current())
    }

    /// Notes a text that the model is given, for `status`.
    pub(crate) fn count_given(&self, text: &str) {
        self.health.count_given(text);
    }

    /// The config as it was last loaded.
    pub(crate) fn config(&self) -> Config {
        self.generation().cx.config().clone()
    }

    /// Whether a hook's failure at this stage would block.
    pub(crate) fn guards(&self, stage: Stage) -> bool {
        let event = Event::new(stage.key(), "");
        self.generation()
            .slots
            .iter()
            .any(|slot| slot.guards(&event))
    }

    /// Which events a host needs to send.
    pub fn listeners(&self) -> Listeners {
        Listeners::of(&self.generation())
    }

    /// Tells the observers, such as the audit log, how a person answered the question about this tool call.
    pub async fn record_approval(&self, call: &Event, decision: Decision) -> Result<()> {
        let problems = self
            .generation()
            .observe(Observation::Answered(call, decision))
            .await;
        if problems.is_empty() {
            Ok(())
        } else {
            Err(Diagnostic::new(problems.join("\n")))
        }
    }

    /// Waits for background work, such as a `BOOT.md` run, and writes out what is still in memory.
    pub async fn shutdown(self) {
        self.finish().await;
    }

    pub(crate) async fn finish(&self) {
        let generation = self.generation();
        let tasks = &generation.cx.0.tasks;
        tasks.close();
        tasks.wait().await;
        futures_util::future::join_all(
            generation.slots.iter().map(|slot| slot.hook.dyn_shutdown()),
        )
        .await;
        self.health.flush();
    }

    fn generation(&self) -> Arc<Generation> {
        self.generation.lock().clone()
    }
}
