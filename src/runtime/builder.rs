//! Sets up a runtime.

use std::sync::Arc;

use super::engine::Runtime;
use super::setup::{DryRun, Setup};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files::Stamp;
use crate::base::text;
use crate::model::config::Config;
use crate::model::event::{self, Stage};
use crate::model::hook::{Adapter, Hook, Host, PlainAdapter};
use crate::model::manifest::Manifest;

/// Sets up a [`Runtime`].
pub struct Builder(Setup);

impl Runtime {
    /// Starts to set up a runtime on a config that comes from no file, and events that need no translation.
    pub fn with_config(config: Config) -> Builder {
        Builder::new(move |_| Ok(config.clone()))
    }
}

impl Builder {
    pub(crate) fn new(
        load_config: impl Fn(&mut Vec<Stamp>) -> Result<Config> + Send + Sync + 'static,
    ) -> Self {
        Self(Setup {
            load_config: Box::new(load_config),
            adapter: Arc::new(PlainAdapter),
            host: None,
            own_hooks: Vec::new(),
            beside_host_hooks: false,
            dry_run: None,
        })
    }

    /// Adds a hook. It runs without being enabled in the config.
    pub fn hook(mut self, hook: impl Hook) -> Self {
        self.0.own_hooks.push(Arc::new(hook));
        self
    }

    /// Lets hooks run the agent and call the model.
    pub fn host(mut self, host: impl Host) -> Self {
        self.0.host = Some(Arc::new(host));
        self
    }

    /// Has the host's sessions, tool calls and transcripts read through this adapter.
    pub fn adapter(mut self, adapter: impl Adapter) -> Self {
        self.0.adapter = Arc::new(adapter);
        self
    }

    /// Leaves to the host the hook folders that it runs itself.
    pub(crate) fn beside_host_hooks(mut self) -> Self {
        self.0.beside_host_hooks = true;
        self
    }

    pub(crate) fn dry_run(mut self, dry_run: Option<DryRun>) -> Self {
        self.0.dry_run = dry_run;
        self
    }

    /// Reads the config and finds the hooks. It fails if the config cannot be read, or if an added hook
    /// listens to a misspelling of an event. An event of the host's own invention is fine.
    pub fn build(self) -> Result<Runtime> {
        for hook in &self.0.own_hooks {
            refuse_misspelt_events(hook.dyn_manifest())?;
        }
        Runtime::start(self.0)
    }
}

fn refuse_misspelt_events(manifest: &Manifest) -> Result<()> {
    for key in manifest.unknown_events() {
        if let Some(meant) = text::near_miss(
            key,
            event::EVENTS.into_iter().chain(Stage::ALL.map(Stage::key)),
        ) {
            let problem = Diagnostic::new(format!(
                "`{}` listens to the unknown event `{key}`",
                manifest.name
            ));
            return Err(problem.fix(text::did_you_mean(meant)));
        }
    }
    Ok(())
}
