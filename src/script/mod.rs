//! Runs people's JavaScript and TypeScript hooks in Node workers.

use std::path::Path;

use crate::config::Settings;
use crate::diagnostic::Diagnostic;
use crate::event::Event;
use crate::hook::{Context, Flow, Hook, HookError};
use crate::manifest::Manifest;

/// A hook whose handler is a script.
pub struct ScriptHook {
    manifest: Manifest,
}

impl ScriptHook {
    /// Starts no process: the first event does. A `pinned` hook keeps running the code that is on
    /// disk now, whatever is edited later; any other follows its edits.
    pub fn new(manifest: Manifest, _handler: &Path, _pinned: bool, _settings: &mut Settings) -> Self {
        Self { manifest }
    }
}

impl Hook for ScriptHook {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(&self, _: &mut Event, _: &Context) -> Result<Flow, HookError> {
        Err(Diagnostic::new("script hooks cannot run yet").into())
    }
}
