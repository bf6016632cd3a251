//! Joins the config, the installed hooks and the dispatcher, and keeps what lasts between events.

mod generation;
pub(crate) mod health;
mod holds;
mod listeners;
mod load;
mod pending;
mod records;
mod retries;

use std::sync::{Arc, Mutex};

use generation::{Generation, Recipe};
pub(crate) use generation::{Trial, approval_file, settings_problems};
pub(crate) use listeners::Listeners;
pub(crate) use load::inventory;

use crate::config::Places;
use crate::diagnostic::Result;
use crate::dispatch::{self, Outcome, Report, SessionQueue};
use crate::event::{Event, Stage};
use crate::hook::{Hook, Host};

/// Runs the enabled hooks. It needs a Tokio runtime with time and I/O enabled.
pub struct Runtime {
    recipe: Recipe,
    current: Mutex<Current>,
    queue: SessionQueue,
    holds: holds::Holds,
    retries: retries::Retries,
    health: health::Recorder,
}

struct Current {
    generation: Arc<Generation>,
    watch: generation::Watch,
    /// What went wrong in the last load, until a report has carried it.
    unreported: Vec<String>,
}

/// Sets up a [`Runtime`].
pub struct Builder(Recipe);

impl Builder {
    /// Adds a hook of the host's own. It runs without being enabled in the config.
    pub fn hook(mut self, hook: impl Hook) -> Self {
        self.0.own_hooks.push(Arc::new(hook));
        self
    }

    /// Lets hooks run the agent and call the model.
    pub fn host(mut self, host: impl Host) -> Self {
        self.0.host = Some(Arc::new(host));
        self
    }

    /// Leaves to OpenClaw's gateway the script hooks that it runs itself.
    pub(crate) fn inside_gateway(mut self, inside: bool) -> Self {
        self.0.inside_gateway = inside;
        self
    }

    pub(crate) fn trial(mut self, trial: Option<Trial>) -> Self {
        self.0.trial = trial;
        self
    }

    /// Reads the config and finds the hooks. It fails if the config cannot be read.
    pub fn build(self) -> Result<Runtime> {
        let mut watch = generation::Watch::default();
        let generation = Arc::new(Generation::load(&self.0, None, &mut watch)?);
        let unreported = generation.log_problems(None);
        Ok(Runtime {
            health: health::Recorder::new(&self.0.places),
            recipe: self.0,
            current: Mutex::new(Current { generation, watch, unreported }),
            queue: SessionQueue::default(),
            holds: holds::Holds::default(),
            retries: retries::Retries::default(),
        })
    }
}

impl Runtime {
    /// Starts to set up a runtime on this state folder and config.
    pub fn builder(places: Places) -> Builder {
        Builder(Recipe::new(places))
    }

    /// Runs the hooks that listen to the event, and answers once their work is written.
    ///
    /// Events of one session run in the order in which their futures are first polled. Other
    /// sessions do not wait for them.
    pub async fn dispatch(&self, mut event: Event) -> Report {
        let (generation, mut warnings) = {
            let mut current = self.current.lock().expect("not poisoned");
            (current.generation.clone(), std::mem::take(&mut current.unreported))
        };
        let _turn = self.queue.wait(&event.session_key).await;
        let (cx, received) = (&generation.cx, event.context.clone());

        warnings.extend(self.holds.settle(&mut event, cx).err().map(|problem| problem.to_string()));
        let asked = event.clone();
        let mut report = self.run_hooks(&generation, &mut event).await;
        if report.outcome == Outcome::Confirm && event.stage() == Some(Stage::PreProcess) {
            self.holds.hold(asked, cx);
        }
        self.tell_error_hooks(&generation, &event, &mut report).await;
        if self.recipe.trial.is_none() {
            warnings.extend(pending::exchange(&mut event, &generation).await.err().map(|problem| problem.to_string()));
            warnings.append(&mut event.warnings);
        }

        report.context = event.context.changes_since(&received);
        // That is for hooks to read; the host has no use for it.
        report.context.shift_remove("confirmed");
        report.messages.splice(0..0, event.messages);
        report.inject = event.injections;
        report.warnings.append(&mut warnings);
        report
    }

    async fn run_hooks(&self, generation: &Generation, event: &mut Event) -> Report {
        let mut report = match generation.hears(Stage::OnError) {
            true => self.retries.around(event, generation).await,
            false => dispatch::run(&generation.slots, event, &generation.cx).await,
        };
        report.warnings.extend(records::write(event, &report, &generation.cx).err().map(|problem| problem.to_string()));
        if self.recipe.trial.is_none() {
            self.health.record(event, &report);
        }
        report
    }

    /// Hosts report a model's errors. Those of tools and hooks are seen here.
    async fn tell_error_hooks(&self, generation: &Generation, event: &Event, report: &mut Report) {
        if !generation.hears(Stage::OnError) || event.stage() == Some(Stage::OnError) {
            return;
        }
        let guard_failed =
            report.outcome == Outcome::Block && report.hooks.last().is_some_and(|run| run.status.is_failure());
        for mut error in retries::errors_in(event, report) {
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
        let mut current = self.current.lock().expect("not poisoned");
        if current.watch.is_current() {
            return;
        }
        let mut watch = generation::Watch::default();
        match Generation::load(&self.recipe, Some(&current.generation), &mut watch) {
            Ok(generation) => {
                let problems = generation.log_problems(Some(&current.generation));
                current.unreported.extend(problems);
                current.generation = Arc::new(generation);
            }
            Err(problem) => {
                let warning = format!("the last good config stays in use: {problem}");
                tracing::warn!("{warning}");
                current.unreported.push(warning);
                watch.keep(&current.watch);
            }
        }
        current.watch = watch;
    }

    /// Waits for background work, such as a `BOOT.md` run, and writes out what is still in memory.
    pub async fn shutdown(self) {
        self.finish().await;
    }

    pub(crate) async fn finish(&self) {
        self.recipe.tasks.finish().await;
        futures_util::future::join_all(self.generation().slots.iter().map(|slot| slot.hook.dyn_shutdown())).await;
        self.holds.cancel_all(&self.generation().cx);
        self.health.flush();
    }

    /// Which events a host needs to send.
    pub(crate) fn listeners(&self) -> Listeners {
        Listeners::of(&self.generation())
    }

    /// Logs how the person answered a question about a tool call, which the host asked for us.
    pub(crate) fn record_approval(&self, event: &Event) -> Result<()> {
        records::write_approval(event, &self.generation().cx)
    }

    fn generation(&self) -> Arc<Generation> {
        self.current.lock().expect("not poisoned").generation.clone()
    }
}
