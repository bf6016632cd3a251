//! The protocol's events that have a counterpart among ours.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum HookEvent {
    SessionStart,
    SessionEnd,
    UserPromptSubmit,
    PreToolUse,
    PostToolUse,
    PostToolUseFailure,
    PreCompact,
    PostCompact,
    Stop,
    Notification,
    /// These two only come to us from a host. People's own hooks cannot name them.
    SubagentStart,
    PreSkillShellCommand,
}

impl HookEvent {
    pub const ALL: [Self; 10] = [
        Self::SessionStart,
        Self::SessionEnd,
        Self::UserPromptSubmit,
        Self::PreToolUse,
        Self::PostToolUse,
        Self::PostToolUseFailure,
        Self::PreCompact,
        Self::PostCompact,
        Self::Stop,
        Self::Notification,
    ];

    pub fn name(self) -> String {
        format!("{self:?}")
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|event| event.name().eq_ignore_ascii_case(name))
    }

    pub fn is_about_tool(self) -> bool {
        matches!(
            self,
            Self::PreToolUse
                | Self::PostToolUse
                | Self::PostToolUseFailure
                | Self::PreSkillShellCommand
        )
    }

    /// Whether a hook's answer can stop what is about to happen.
    pub fn is_guard(self) -> bool {
        matches!(self, Self::UserPromptSubmit | Self::PreToolUse)
    }

    /// The events of ours that a hook on this one needs. Text for the model needs `before_prompt_build`.
    pub fn our_keys(self) -> &'static [&'static str] {
        match self {
            Self::SessionStart => &[
                "before_prompt_build",
                "command:new",
                "command:reset",
                "session:auto-reset",
                "session:compact:after",
            ],
            Self::SessionEnd => &[
                "command:new",
                "command:reset",
                "session:auto-reset",
                "gateway:shutdown",
            ],
            Self::UserPromptSubmit => &["pre-process", "before_prompt_build"],
            Self::PreToolUse => &["before_tool_call"],
            Self::PostToolUse | Self::PostToolUseFailure => {
                &["after_tool_call", "before_prompt_build"]
            }
            Self::PreCompact => &["session:compact:before"],
            Self::PostCompact => &["session:compact:after"],
            Self::Stop => &["before_agent_finalize"],
            Self::Notification => &["host:notification"],
            Self::SubagentStart | Self::PreSkillShellCommand => &[],
        }
    }
}
