//! What a hook reads on standard input.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::hook_event::HookEvent;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Input {
    pub hook_event_name: HookEvent,
    /// A subagent uses its parent's id.
    pub session_id: String,
    pub transcript_path: Option<String>,
    /// It moves with the agent's `cd`, so it does not name the project.
    pub cwd: String,
    /// The fields that depend on the event.
    #[serde(flatten)]
    pub fields: Map<String, Value>,
}

impl Input {
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.fields.insert(field.into(), value.into());
        self
    }

    /// A field, or `null`.
    pub fn get(&self, field: &str) -> &Value {
        self.fields.get(field).unwrap_or(&Value::Null)
    }

    pub fn text(&self, field: &str) -> Option<&str> {
        self.get(field).as_str()
    }

    /// What a matcher is tested against. Without one, the event ignores matchers.
    pub fn subject(&self) -> Option<&str> {
        self.text(match self.hook_event_name {
            HookEvent::SessionStart => "source",
            HookEvent::SessionEnd => "reason",
            HookEvent::Notification => "notification_type",
            HookEvent::PreCompact | HookEvent::PostCompact => "trigger",
            HookEvent::UserPromptSubmit
            | HookEvent::Stop
            | HookEvent::SubagentStart
            | HookEvent::PreSkillShellCommand => return None,
            HookEvent::PreToolUse | HookEvent::PostToolUse | HookEvent::PostToolUseFailure => {
                "tool_name"
            }
        })
    }
}
