//! What a hook answers, through its exit code and its two streams.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::hook_event::HookEvent;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::{json, text};

/// Keys that change only what Claude Code's own screen shows.
const COSMETIC_KEYS: [&str; 3] = ["suppressOutput", "terminalSequence", "sessionTitle"];

/// An answer, whichever of the protocol's forms it came in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Output {
    /// An objection, with its reason.
    pub permission: Option<(Permission, String)>,
    /// Text for the model.
    pub context: Option<String>,
    /// Text for the person.
    pub message: Option<String>,
    /// New arguments for the tool.
    pub updated_input: Option<Map<String, Value>>,
    /// Those are our own and harmless, so the host's own checks may be skipped.
    pub is_allowed: bool,
    /// A new result of the tool.
    pub updated_result: Option<Value>,
    /// Keys that were given and that nothing acts on.
    pub ignored: Vec<String>,
}

/// There is no `allow`: from us it would skip the host's own checks, and to us it means no objection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Permission {
    Ask,
    Deny,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Wire {
    #[serde(rename = "continue", skip_serializing_if = "Option::is_none")]
    goes_on: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stop_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<WireDecision>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system_message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hook_specific_output: Option<Specific>,
    #[serde(flatten)]
    other: Map<String, Value>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Specific {
    hook_event_name: Option<HookEvent>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision: Option<WireDecision>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision_reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    updated_input: Option<Map<String, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    additional_context: Option<String>,
    #[serde(flatten)]
    other: Map<String, Value>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum WireDecision {
    Approve,
    Allow,
    Ask,
    Defer,
    Deny,
    Block,
}

impl WireDecision {
    fn permission(self) -> Option<Permission> {
        match self {
            Self::Approve | Self::Allow => None,
            Self::Ask => Some(Permission::Ask),
            Self::Defer | Self::Deny | Self::Block => Some(Permission::Deny),
        }
    }
}

impl Output {
    /// Adds a line for the person, unless it is there already.
    pub fn tell(&mut self, line: &str) {
        match &mut self.message {
            Some(message) if message.contains(line) => {}
            Some(message) => *message += &format!("\n{line}"),
            None => self.message = Some(line.into()),
        }
    }

    /// The answer as a host takes it, or nothing. It has no key that the event does not allow, and no
    /// objection without a reason: Codex would drop the whole answer, and go on.
    pub fn print(self, event: HookEvent, rewrite_needs_allow: bool) -> String {
        let mut wire = Wire {
            system_message: self.message.map(|text| text::printable(&text).into()),
            ..Wire::default()
        };
        let mut specific = Specific {
            hook_event_name: Some(event),
            ..Specific::default()
        };
        let (permission, reason) = self.permission.unzip();
        let reason = reason.map(|reason| {
            if reason.trim().is_empty() {
                "Stopped by a hook.".into()
            } else {
                reason
            }
        });
        match event {
            HookEvent::PreToolUse | HookEvent::PreSkillShellCommand => {
                specific.permission_decision = match permission {
                    Some(Permission::Deny) => Some(WireDecision::Deny),
                    Some(Permission::Ask) => Some(WireDecision::Ask),
                    None if self.updated_input.is_some()
                        && (rewrite_needs_allow || self.is_allowed) =>
                    {
                        Some(WireDecision::Allow)
                    }
                    None => None,
                };
                specific.permission_decision_reason = reason;
                specific.updated_input = self.updated_input;
                specific.additional_context = self.context;
            }
            HookEvent::PostToolUse if permission.is_some() => {
                wire.decision = Some(WireDecision::Block);
                wire.reason = reason;
                specific.additional_context = self.context;
            }
            HookEvent::UserPromptSubmit | HookEvent::Stop if permission.is_some() => {
                wire.decision = Some(WireDecision::Block);
                wire.reason = reason;
            }
            HookEvent::UserPromptSubmit
            | HookEvent::SessionStart
            | HookEvent::SubagentStart
            | HookEvent::PostToolUse
            | HookEvent::PostToolUseFailure => specific.additional_context = self.context,
            // Whatever is printed here joins the summary prompt, as plain text.
            HookEvent::PreCompact => return self.context.unwrap_or_default(),
            // Claude Code would show the model whatever is printed here.
            HookEvent::PostCompact | HookEvent::SessionEnd => {
                return String::new();
            }
            HookEvent::Stop | HookEvent::Notification => {}
        }
        specific.other.extend(
            self.updated_result
                .map(|result| ("updatedToolOutput".into(), result)),
        );
        if specific.permission_decision.is_some()
            || !specific.other.is_empty()
            || specific.updated_input.is_some()
            || specific.additional_context.is_some()
        {
            wire.hook_specific_output = Some(specific);
        }
        let json = serde_json::to_string(&wire).expect("all keys are strings");
        if json == "{}" {
            String::new()
        } else {
            json + "\n"
        }
    }

    /// Reads what a hook printed. `None` means that it is plain text, as anything but one JSON object is.
    pub fn parse(event: HookEvent, stdout: &str) -> Result<Option<Self>> {
        let Ok(object @ Value::Object(_)) = json::parse(stdout) else {
            return Ok(None);
        };
        let wire = Wire::deserialize(object)
            .map_err(|error| Diagnostic::new(format!("its answer is invalid: {error}")))?;
        if wire
            .hook_specific_output
            .as_ref()
            .is_some_and(|specific| specific.hook_event_name != Some(event))
        {
            let problem = Diagnostic::new("its `hookSpecificOutput` does not name this event");
            return Err(problem.fix(format!("set `hookEventName` in it to \"{}\"", event.name())));
        }
        let specific = wire.hook_specific_output.unwrap_or_default();
        let objections = [
            (
                specific
                    .permission_decision
                    .and_then(WireDecision::permission),
                specific.permission_decision_reason,
            ),
            (
                wire.decision.and_then(WireDecision::permission),
                wire.reason,
            ),
            (
                // On Stop it ends the turn, where an objection would make it go on.
                (wire.goes_on == Some(false) && event != HookEvent::Stop)
                    .then_some(Permission::Deny),
                wire.stop_reason,
            ),
        ];
        let objections = objections
            .into_iter()
            .filter_map(|(permission, why)| Some((permission?, why.unwrap_or_default())));
        let unknown = wire
            .other
            .into_iter()
            .chain(specific.other)
            .map(|(key, _)| key);
        Ok(Some(Self {
            permission: objections.min_by_key(|(permission, _)| *permission != Permission::Deny),
            context: specific.additional_context,
            message: wire.system_message,
            updated_input: specific.updated_input,
            is_allowed: false,
            updated_result: None,
            ignored: unknown
                .filter(|key| !COSMETIC_KEYS.contains(&key.as_str()))
                .collect(),
        }))
    }
}
