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

/// Goes with a question about a tool call, and says what the person can do besides yes and no.
#[derive(Clone, Debug, Default, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OwnersChoices {
    /// A line that the person is shown, and the model is not.
    pub hint: Option<String>,
    /// Whether "always" is an answer. The hook learns of it as an observer, by [`AllowedAlways`].
    pub offers_always: bool,
}

/// Goes with a confirmed call that observers are told of: the person has answered "always".
#[derive(Clone, Copy, Debug)]
pub struct AllowedAlways;

/// Goes with a refusal or a question about a tool call: the rules that it meets.
#[derive(Clone, Debug, Default)]
pub struct StoppedBy {
    /// The guard's rules by name, and those of files with their place and words.
    pub names: Vec<String>,
    /// The words of those that were said in a chat.
    pub said_rules: Vec<String>,
    /// The agent is to go on in another way, and nobody is asked.
    pub is_redirect: bool,
}

/// We have rewritten the call ourselves, to one that only prints. The host need ask nobody about it.
pub struct OnlyPrints;

impl Attachments {
    pub fn add<T: Any + Send + Sync>(&mut self, value: T) {
        self.0.push(Arc::new(value));
    }

    pub fn last<T: Any>(&self) -> Option<&T> {
        self.0.iter().rev().find_map(|value| value.downcast_ref())
    }
}
