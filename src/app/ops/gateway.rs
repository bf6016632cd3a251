//! Serves the plugin in an OpenClaw gateway.

use crate::base::diagnostic::Result;
use crate::hosts::openclaw;
pub use crate::hosts::openclaw::attach::presence::Presence;
use crate::hosts::openclaw::attach::{self, presence};
use crate::model::config::Places;
use crate::runtime::Listeners;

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
    crate::runtime::serve::run(openclaw::gateway_builder(places))
}

/// Which events the plugin must send.
pub fn listeners(places: &Places) -> Result<Listeners> {
    attach::save_listeners(places)
}

/// Makes the gateway register the plugin anew.
pub fn reload_plugin(places: &Places) -> Result<()> {
    attach::reload(places)
}
