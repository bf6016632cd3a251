//! The event keys that hosts emit.

use crate::base::diagnostic::Diagnostic;

/// Subscribes to every event that is not a stage.
pub const EVERY_EVENT: &str = "*";

/// Each family subscribes to all its events.
pub const FAMILIES: [&str; 5] = ["command", "session", "agent", "gateway", "message"];

/// The events that are not stages.
pub const EVENTS: [&str; 15] = [
    "command:new",
    "command:reset",
    "command:stop",
    "session:compact:before",
    "session:compact:after",
    "session:auto-reset",
    "session:patch",
    "agent:bootstrap",
    "gateway:startup",
    "gateway:shutdown",
    "gateway:pre-restart",
    "message:received",
    "message:transcribed",
    "message:preprocessed",
    "message:sent",
];

/// The audit log's own events. No host's hook loader knows them.
const AUDIT_EVENTS: [&str; 4] = [
    "audit:finding",
    "audit:scan",
    "audit:daily",
    "audit:model_failure",
];

/// Claude Code wants the person's attention. The `content` says why, and `notificationType` is its kind.
pub const NOTIFICATION: &str = "host:notification";

/// A coding host has started a session, which is a good moment for work that another one left undone.
pub const CATCH_UP: &str = "clawhooks:catch-up";
/// A coding host has written the summary of a compaction, which is the `content`.
pub const SUMMARY_WRITTEN: &str = "clawhooks:summary";
/// Only the bundled hooks that name these hear them.
pub const INTERNAL_EVENTS: [&str; 2] = [CATCH_UP, SUMMARY_WRITTEN];

/// Whether only clawhooks delivers this event: a stage, or one of the audit log's.
pub fn is_our_own(key: &str) -> bool {
    Stage::from_key(key).is_some()
        || key.starts_with("audit:")
        || key == NOTIFICATION
        || INTERNAL_EVENTS.contains(&key)
}

/// A point in a turn at which hooks may change what happens next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// `pre-process`: rewrite, block, reply or ask to confirm, before the model sees a message.
    PreProcess,
    /// `before_agent_reply`: reply in place of the model.
    BeforeAgentReply,
    /// `before_prompt_build`: inject text for the model.
    BeforePromptBuild,
    /// `before_tool_call`: block or ask to confirm.
    BeforeToolCall,
    /// `after_tool_call`: observe, and inject text that the model gets with the result.
    AfterToolCall,
    /// `before_agent_finalize`: block, to send the agent back to work with the reason.
    BeforeAgentFinalize,
    /// `post-process`: rewrite or block a reply.
    PostProcess,
    /// `on-error`: reply or retry.
    OnError,
}

impl Stage {
    /// Every stage, in the order of a turn.
    pub const ALL: [Self; 8] = [
        Self::PreProcess,
        Self::BeforeAgentReply,
        Self::BeforePromptBuild,
        Self::BeforeToolCall,
        Self::AfterToolCall,
        Self::BeforeAgentFinalize,
        Self::PostProcess,
        Self::OnError,
    ];

    /// The stage's event key.
    pub fn key(self) -> &'static str {
        match self {
            Self::PreProcess => "pre-process",
            Self::BeforeAgentReply => "before_agent_reply",
            Self::BeforePromptBuild => "before_prompt_build",
            Self::BeforeToolCall => "before_tool_call",
            Self::AfterToolCall => "after_tool_call",
            Self::BeforeAgentFinalize => "before_agent_finalize",
            Self::PostProcess => "post-process",
            Self::OnError => "on-error",
        }
    }

    /// The stage with this key.
    pub fn from_key(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|stage| stage.key() == key)
    }

    /// Whether a hook can stop what passes here.
    pub fn can_block(self) -> bool {
        self.is_guard() || self == Self::PostProcess
    }

    /// Whether a hook's failure here blocks, given its `failOpen` setting.
    pub(crate) fn blocks_on_failure(self, fail_open: Option<bool>) -> bool {
        fail_open.map_or(self.is_guard(), |open| !open && self.can_block())
    }

    /// Whether a hook that fails here blocks, unless its settings say otherwise.
    pub fn is_guard(self) -> bool {
        matches!(self, Self::PreProcess | Self::BeforeToolCall)
    }
}

fn known() -> impl Iterator<Item = &'static str> {
    EVENTS
        .into_iter()
        .chain(FAMILIES)
        .chain(AUDIT_EVENTS)
        .chain([NOTIFICATION])
        .chain(Stage::ALL.map(Stage::key))
}

/// Whether a hook that subscribes to `key` can ever fire without a custom emitter.
pub fn is_known(key: &str) -> bool {
    key == EVERY_EVENT || known().any(|known| known == key)
}

/// The problem with a key that is not [known](is_known).
pub fn unknown(key: &str) -> Diagnostic {
    let every = || format!("the events are {}", known().collect::<Vec<_>>().join(", "));
    let fix = suggest(key).map_or_else(every, crate::base::text::did_you_mean);
    Diagnostic::new(format!(
        "unknown event `{}`: no host emits it",
        crate::base::text::clip(key, 100)
    ))
    .fix(fix)
}

/// The real key that the author of an unknown one most likely meant.
pub fn suggest(key: &str) -> Option<&'static str> {
    // Invented names are seldom near in spelling, but their words show the intent.
    const BY_WORDS: [(&[&str], &str); 24] = [
        (&["compact", "after"], "session:compact:after"),
        (&["compact", "post"], "session:compact:after"),
        (&["compacted"], "session:compact:after"),
        (&["compact"], "session:compact:before"),
        (&["tool", "after"], "after_tool_call"),
        (&["tool", "post"], "after_tool_call"),
        (&["tool", "result"], "after_tool_call"),
        (&["tool"], "before_tool_call"),
        (&["session", "start"], "agent:bootstrap"),
        (&["agent", "start"], "agent:bootstrap"),
        (&["session", "end"], "command:new"),
        (&["before", "reset"], "command:reset"),
        (&["gateway", "stop"], "gateway:shutdown"),
        (&["error"], "on-error"),
        (&["finali"], "before_agent_finalize"),
        (&["notif"], NOTIFICATION),
        (&["prompt"], "before_prompt_build"),
        (&["sending"], "post-process"),
        (&["pre", "send"], "post-process"),
        (&["before", "send"], "post-process"),
        (&["response"], "message:sent"),
        (&["agent", "end"], "message:sent"),
        (&["inbound"], "message:received"),
        (&["outbound"], "message:sent"),
    ];
    let key = key.to_lowercase();
    let family = FAMILIES
        .into_iter()
        .find(|family| key.strip_suffix(":*") == Some(family));
    let typo = || crate::base::text::near_miss(&key, known());
    let intent = || {
        BY_WORDS
            .iter()
            .find(|(words, _)| words.iter().all(|word| key.contains(word)))
            .map(|row| row.1)
    };
    if key.len() > 100 {
        return None;
    }
    family
        .or_else(typo)
        .or_else(intent)
        .or_else(|| crate::base::text::closest(&key, known()))
}

#[cfg(test)]
mod tests {
    #[test]
    fn misspelt_and_invented_keys_get_the_real_one() {
        for (wrong, right) in [
            ("command:nwe", "command:new"),
            ("session:compact:befor", "session:compact:before"),
            ("command:compact", "session:compact:before"),
            ("after_compaction", "session:compact:after"),
            ("message_received", "message:received"),
            ("response:pre-send", "post-process"),
            ("tool.pre", "before_tool_call"),
            ("command:*", "command"),
        ] {
            assert_eq!(super::suggest(wrong), Some(right), "{wrong}");
        }
    }
}
