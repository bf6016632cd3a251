//! Tells a person's turn from those that the host and other agents send in the user's role.

use crate::model::conversation::Speaker;

/// OpenClaw's chat commands, and ours. Any other text that starts with a slash, such as a path, is speech.
const COMMANDS: &str = "acp activation agents allowlist approve bash btw clear commands compact config context \
    dashboard debug diagnostics dreaming elev elevated exec export export-session export-trajectory fast focus goal \
    help id kill learn login loop mcp model models name new openclaw pair plugin plugins queue reason reasoning reset \
    restart send session side skill start status steer stop subagents t tasks tell think thinking tools trace \
    trajectory tts unfocus update usage v verbose voice whoami audit notes rules";

/// How the turns begin that the host sends in the user's role.
const HOST_PROMPTS: [&str; 18] = [
    "[OpenClaw heartbeat poll]",
    "[OpenClaw exec completion]",
    "[OpenClaw cron wake]",
    "[OpenClaw session event]",
    "Read HEARTBEAT.md if it exists",
    "Follow the heartbeat monitor scratch",
    "Run the following periodic tasks (only those due",
    "A new session was started via /new or /reset",
    "You are running a boot check",
    "Pre-compaction memory flush",
    "[cron:",
    "The conversation history before this point was compacted",
    "[System Message]",
    "A background task completed. ",
    "An async command you ran earlier",
    "An async command the user already approved",
    "An async command completion event",
    "An async command did not run.",
];

const AGENT_PROMPTS: [&str; 4] = [
    "[Inter-session message]",
    "[Subagent Context]",
    "[Subagent Task]",
    "[Internal task completion event]",
];

/// What a turn in the user's role really is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Speech,
    Command,
    /// A heartbeat, wake-up or other prompt from the host.
    Host,
    Agent,
}

impl Origin {
    /// Judges by how the words begin.
    pub fn of_text(text: &str) -> Self {
        let command = text
            .strip_prefix('/')
            .and_then(|rest| rest.split([' ', '\n', '@', ':']).next());
        if command.is_some_and(|name| {
            COMMANDS
                .split(' ')
                .any(|known| known.eq_ignore_ascii_case(name))
        }) {
            Self::Command
        } else if HOST_PROMPTS.iter().any(|start| text.starts_with(start)) {
            Self::Host
        } else if AGENT_PROMPTS.iter().any(|start| text.starts_with(start)) {
            Self::Agent
        } else {
            Self::Speech
        }
    }

    /// What the `kind` of OpenClaw's `provenance` says, if it settles the matter.
    pub fn from_provenance(kind: Option<&str>) -> Option<Self> {
        match kind? {
            "inter_session" => Some(Self::Agent),
            "internal_system" => Some(Self::Host),
            _ => None,
        }
    }

    /// The speaker, if no person is.
    pub fn automatic_speaker(self) -> Option<Speaker> {
        match self {
            Self::Host => Some(Speaker::Host),
            Self::Agent => Some(Speaker::Agent),
            Self::Speech | Self::Command => None,
        }
    }
}
