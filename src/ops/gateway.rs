//! Attaches to an OpenClaw gateway, and serves its plugin.

use super::installation::Installation;
use super::journal;
use crate::config::Places;
use crate::diagnostic::Result;
use crate::discover::Source;
pub use crate::hosts::openclaw::attach::presence::Presence;
use crate::hosts::openclaw::attach::{self, Plan, presence};
use crate::hosts::openclaw::config::Editor;
use crate::runtime::{Listeners, Runtime};

/// What attaching would do.
#[derive(Debug)]
#[non_exhaustive]
pub struct AttachPlan {
    /// One line for each change. With none, everything is in place already.
    pub changes: Vec<String>,
    /// What the operator should know besides.
    pub notes: Vec<String>,
}

/// What detaching did, or would do.
#[derive(Debug)]
#[non_exhaustive]
pub struct Detached {
    /// One line for each change.
    pub changes: Vec<String>,
    /// The filters and guards that no longer run.
    pub stopped: Vec<String>,
}

/// Works out what [`attach`] would do. It writes nothing and holds no lock.
pub fn plan_attach(places: &Places) -> Result<AttachPlan> {
    let Plan { changes, notes, .. } = Plan::new(Editor::preview(places)?)?;
    Ok(AttachPlan { changes, notes })
}

/// Installs the plugin and the shims, and switches the plugin on.
pub fn attach(places: &Places) -> Result<()> {
    Plan::new(Editor::open(places)?)?.apply()?;
    journal::add(
        Editor::preview(places)?.config(),
        "attach",
        Some(("host", "openclaw".into())),
    )
}

/// Undoes [`attach`].
pub fn detach(places: &Places, dry_run: bool) -> Result<Detached> {
    let editor = if dry_run {
        Editor::preview(places)?
    } else {
        Editor::open(places)?
    };
    let mut stopped = Vec::new();
    for found in Installation::new(editor.config().clone(), None)?
        .inventory()
        .running()
    {
        let is_guard = found.manifest.stages().any(|stage| stage.can_block());
        if is_guard || (found.source != Source::Bundled && found.manifest.stages().next().is_some())
        {
            stopped.push(found.name().into());
        }
    }
    let config = editor.config().clone();
    let changes = attach::detach(editor, dry_run)?;
    if !dry_run && !changes.is_empty() {
        journal::add(&config, "detach", Some(("host", "openclaw".into())))?;
    }
    Ok(Detached { changes, stopped })
}

/// Runs `serve` for the plugin of this build, until the gateway closes the pipe.
pub fn serve(places: Places, plugin_build: &str) -> Result<()> {
    // Hooks matter more than `status` does, so they run even if this fails.
    let _presence = presence::announce(&places, plugin_build)
        .inspect_err(|problem| tracing::warn!("{problem}"));
    if plugin_build != attach::build()
        && let Err(problem) = attach::follow_upgrade(&places)
    {
        tracing::warn!("the plugin was not brought up to date: {problem}");
    }
    crate::serve::run(Runtime::gateway_builder(places))
}

/// Which events the plugin must send.
pub fn listeners(places: &Places) -> Result<Listeners> {
    attach::save_listeners(places)
}

/// Makes the gateway register the plugin anew.
pub fn reload_plugin(places: &Places) -> Result<()> {
    attach::reload(places)
}
