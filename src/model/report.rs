//! What came of an event.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::model::event::{Injection, OwnersChoices};

/// The answer to one event. Its JSON form is what `serve` and `emit --json` print.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Report {
    /// What the host should do.
    pub outcome: Outcome,
    /// The reason, reply or question that goes with the outcome.
    pub text: Option<String>,
    /// With a question about a tool call: text for the model, which does not see the dialog.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<String>,
    /// With such a question: what else the person can do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub choices: Option<OwnersChoices>,
    #[serde(skip)]
    pub(crate) only_prints: bool,
    /// Text for the person.
    pub messages: Vec<String>,
    /// Text for the model, on `before_prompt_build`, and on an `after_tool_call` that says `takesInjections`.
    pub inject: Vec<Injection>,
    /// The context fields that hooks changed. A removed one is `null`.
    pub context: Map<String, Value>,
    /// Each hook that was called, in order.
    pub hooks: Vec<HookRun>,
    /// The hook that chose the outcome.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decided_by: Option<String>,
    /// Problems of the runtime itself, such as a config edit that could not be loaded.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// What the host should do with the message, tool call or error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    /// Go on, with any changed context.
    #[default]
    Continue,
    /// Stop it. On `before_agent_finalize`, that is the turn's end: the agent goes on with the text.
    Block,
    /// Send the report's text in place of the model's answer.
    Reply,
    /// Ask the person first.
    Confirm,
    /// Run the failed turn again.
    Retry,
}

/// One call of one hook.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HookRun {
    /// The hook's name.
    pub name: String,
    /// How the call ended.
    pub status: Status,
    /// How long it took.
    pub duration_ms: f64,
    /// Why, where the status is not `ok`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What the hook says it did.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Problems that the hook got past.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// How a hook's call ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It did its work.
    #[default]
    Ok,
    /// It had nothing to do, or is paused.
    Skipped,
    /// It gave an error or crashed.
    Failed,
    /// It passed its deadline.
    Timeout,
}

impl Status {
    /// Whether the hook failed or timed out.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::Timeout)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
