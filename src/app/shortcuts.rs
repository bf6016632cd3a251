//! The one method of a core type that names a host. It is here so that no layer below depends on that host.

use crate::hosts::openclaw;
use crate::model::config::Places;
use crate::runtime::{Builder, Runtime};

impl Runtime {
    /// Starts to set up a runtime on the `openclaw.json` in these places, with OpenClaw's formats.
    pub fn builder(places: Places) -> Builder {
        openclaw::runtime_builder(places)
    }
}
