//! Picks the code that serves each kind of handler.

use std::path::Path;
use std::sync::Arc;

use super::claude::{self, ClaudeHooks};
use super::command::{self, CommandHook};
use super::consent::Consent;
use super::kind::Handler;
use super::node::{self, ScriptHook};
use crate::base::diagnostic::Diagnostic;
use crate::model::config::{Places, Settings};
use crate::model::hook::DynHook;
use crate::model::manifest::Manifest;

/// With a `consent`, the hook runs only the code that the operator enabled, on the events that it had then.
pub fn hook(
    mut manifest: Manifest,
    handler: &Handler,
    dir: Option<&Path>,
    consent: Option<Consent>,
    settings: &mut Settings,
) -> Arc<dyn DynHook> {
    if let Some(consent) = &consent {
        consent.restore(&mut manifest);
    }
    let dir = dir.unwrap_or(settings.config().places().config_dir());
    match handler {
        Handler::Node(module) => Arc::new(ScriptHook::new(manifest, module, consent, settings)),
        Handler::Command(line) => Arc::new(CommandHook::new(
            manifest,
            line.clone(),
            dir,
            consent,
            settings,
        )),
        Handler::Claude(file) => Arc::new(ClaudeHooks::new(manifest, file, dir, consent, settings)),
    }
}

/// The operator's consent to the code of the hook in this folder.
pub fn consent(
    places: &Places,
    manifest: &Manifest,
    dir: &Path,
    handler: &Handler,
) -> Option<Consent> {
    let read_code = if handler.module().is_some() {
        node::read_code
    } else {
        command::read_code
    };
    Some(Consent::new(
        places,
        manifest,
        dir,
        handler.file()?,
        read_code,
    ))
}

/// Why a command cannot start. [`node::inspect`] does the same for a module.
pub fn problems(handler: &Handler, dir: Option<&Path>) -> Vec<Diagnostic> {
    match (handler, dir) {
        (Handler::Command(line), _) => Vec::from_iter(line.problem()),
        (Handler::Claude(file), Some(dir)) => claude::missing_programs(file, dir),
        _ => Vec::new(),
    }
}
