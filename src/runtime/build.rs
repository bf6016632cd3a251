//! Makes a runnable hook of an installed one and its settings.

use std::sync::Arc;

use crate::base::diagnostic::Diagnostic;
use crate::model::config::{Config, Settings};
use crate::model::event::Stage;
use crate::model::hook::{DynHook, hook_fn};
use crate::model::manifest::DEFAULT_TIMEOUT;
use crate::model::manifest::Manifest;
use crate::runtime::dispatch::Policy;
use crate::scripts::discover::{Found, Source};
use crate::scripts::handler::{self, Consent};

/// Reads the settings that every hook takes.
pub fn policy(manifest: &Manifest, settings: &mut Settings) -> Policy {
    // Discovery acts on these three; reading them here checks their values.
    settings.flag("enabled");
    settings.flag("isolate");
    settings.get::<String>("from", r#""workspace""#);
    Policy {
        timeout: settings
            .duration("timeoutMs")
            .or(manifest.timeout)
            .unwrap_or(DEFAULT_TIMEOUT),
        priority: settings
            .get("priority", "a whole number")
            .unwrap_or(manifest.priority),
        fail_open: settings
            .flag("failOpen")
            .or(manifest.fail_open.then_some(true)),
        may_pause: true,
        stages_only: false,
    }
}

pub fn max_retries(manifest: &Manifest, settings: &mut Settings) -> Option<usize> {
    if manifest.stages().any(|stage| stage == Stage::OnError) {
        settings.get("maxRetries", "a whole number")
    } else {
        None
    }
}

/// The operator's consent to the hook's code, if the agent can edit that code.
pub fn consent(found: &Found, config: &Config) -> Option<Consent> {
    let dir = found
        .dir
        .as_deref()
        .filter(|_| found.source == Source::Workspace)?;
    handler::consent(
        config.places(),
        &found.manifest,
        dir,
        found.handler.as_ref()?,
    )
}

/// With a `consent`, the hook runs only the code that it covers.
pub fn hook(found: &Found, consent: Option<Consent>, settings: &mut Settings) -> Arc<dyn DynHook> {
    let manifest = found.manifest.clone();
    match (&found.problem, &found.handler, found.builtin()) {
        (None, Some(handler), _) => {
            handler::hook(manifest, handler, found.dir.as_deref(), consent, settings)
        }
        (_, _, Some(builtin)) => (builtin.build)(settings),
        (problem, ..) => broken(manifest, problem.clone().unwrap_or_default()),
    }
}

/// A hook that cannot load is still a hook. It fails each time, so a broken guard blocks.
pub fn broken(manifest: Manifest, problem: Diagnostic) -> Arc<dyn DynHook> {
    Arc::new(hook_fn(manifest, move |_, _| Err(problem.clone().into())))
}

/// Each of a hook's settings that is wrong or does nothing. No code of the hook runs.
pub fn settings_problems(found: &Found, config: &Config) -> Vec<Diagnostic> {
    let mut settings = found.settings(config);
    policy(&found.manifest, &mut settings);
    max_retries(&found.manifest, &mut settings);
    hook(found, None, &mut settings);
    // A script may read any setting of its own from `context.cfg`.
    settings.problems(found.builtin().is_some())
}
