//! Keeps the reading of an event's tool call, for every copy of that event.

use std::sync::Arc;

use parking_lot::Mutex;

use super::fields::Fields;
use crate::model::effects::Call;

/// A hook that changes one of these has made it another call.
const DECIDING_FIELDS: [&str; 8] = [
    "toolName",
    "params",
    "toolKind",
    "cwd",
    "sessionCwd",
    "project",
    "workspaceDir",
    "isRemote",
];

#[derive(Clone, Debug, Default)]
pub struct CallCache(Arc<Mutex<Option<Cached>>>);

#[derive(Debug)]
struct Cached {
    stage: String,
    context: Fields,
    call: Arc<Call>,
}

impl CallCache {
    pub fn get_or_read(
        &self,
        stage: &str,
        context: &Fields,
        read: impl FnOnce() -> Option<Call>,
    ) -> Option<Arc<Call>> {
        let is_current = |cached: &&Cached| {
            cached.stage == stage
                && DECIDING_FIELDS
                    .iter()
                    .all(|name| cached.context.agrees_on(name, context))
        };
        if let Some(cached) = self.0.lock().as_ref().filter(is_current) {
            return Some(cached.call.clone());
        }
        let call = Arc::new(read()?);
        *self.0.lock() = Some(Cached {
            stage: stage.into(),
            context: context.clone(),
            call: call.clone(),
        });
        Some(call)
    }
}
