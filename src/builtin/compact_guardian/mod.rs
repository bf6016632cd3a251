//! compact-guardian: keeps the agent's rules and task through compaction.

use crate::config::Settings;
use crate::event::Event;
use crate::hook::{Context, Flow, Hook, HookError};
use crate::manifest::Manifest;

pub struct CompactGuardian {
    manifest: Manifest,
}

impl CompactGuardian {
    pub fn new(manifest: Manifest, _: &mut Settings) -> Self {
        Self { manifest }
    }
}

impl Hook for CompactGuardian {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(&self, _: &mut Event, _: &Context) -> Result<Flow, HookError> {
        Err("the guardian cannot run yet".into())
    }
}
