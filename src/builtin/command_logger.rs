//! command-logger: writes commands to the audit log.

use crate::audit::Record;
use crate::config::Settings;
use crate::hook::{Flow, Hook, hook_fn};
use crate::manifest::Manifest;

pub fn new(manifest: Manifest, _: &mut Settings) -> impl Hook + use<> {
    hook_fn(manifest, |event, cx| {
        cx.audit(|| Record::of(event, &event.action))?;
        Ok(Flow::Continue)
    })
}
