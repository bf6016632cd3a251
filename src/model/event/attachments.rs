//! Typed values that one hook leaves on an event, for later hooks and for the runtime.

use std::any::Any;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub struct Attachments(Vec<Arc<dyn Any + Send + Sync>>);

/// Goes with a question about a tool call. The model is given this text, since it does not see the dialog.
#[derive(Clone, Debug)]
pub struct Explanation(pub String);

/// Goes with a question about a tool call. A yes to a held message with this word answers it too.
#[derive(Clone, Debug)]
pub struct ConfirmedByKeyword(pub String);

impl Attachments {
    pub fn add<T: Any + Send + Sync>(&mut self, value: T) {
        self.0.push(Arc::new(value));
    }

    pub fn last<T: Any>(&self) -> Option<&T> {
        self.0.iter().rev().find_map(|value| value.downcast_ref())
    }
}
