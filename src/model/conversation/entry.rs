//! What a host's reader yields: the steps of a conversation, one stored line at a time.

use std::ops::ControlFlow;

use chrono::{DateTime, Utc};

use super::tool_call::{ToolCall, ToolStatus};

/// One step of a conversation, with the host's wrappers taken off.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Entry {
    /// A turn in the user's role.
    Said {
        /// Whose turn it is.
        by: Speaker,
        /// What the host knows of the sender.
        sender: Sender,
        /// The speaker's own words, typed or spoken. Empty if they sent only media or a forward.
        words: String,
        /// What came with the turn but is someone else's: a forward, a quoted reply, a file.
        quoted: Option<String>,
    },
    /// A chat command, such as `/new`. It starts a turn, and is not speech.
    Commanded {
        /// Who gave it.
        by: Speaker,
    },
    /// What the agent told the person.
    Replied {
        /// The text that they were shown.
        text: String,
        /// The host marks it as shaped by outside text. What the turn's other entries show need not be marked.
        tainted: bool,
    },
    /// The host sent the person this text. It counts as a reply, unless it only repeats the reply before it.
    Delivered(String),
    /// Outside text reached the agent here, so the turn's later replies may repeat it.
    OutsideText,
    /// The agent called a tool. A call made through a wrapper stands here as itself.
    Called(ToolCall),
    /// A call's result says more than its output.
    Returned {
        /// The call's id.
        id: String,
        /// What it says.
        status: ToolStatus,
    },
    /// The host reported the end of a subagent, a background command or a request for approval.
    Ended {
        /// The id from [`ToolStatus::Running`] or [`ToolStatus::AwaitsApproval`], or its start.
        id: String,
    },
    /// The person went back this many turns, which therefore count as never said.
    Rewound(usize),
    /// The host replaced what came before with a summary.
    Compacted,
    /// The conversation began here. Nothing older follows it.
    Reset,
}

impl Entry {
    /// A plain turn from a sender of whom nothing more is known.
    pub fn said(by: Speaker, words: impl Into<String>) -> Self {
        Self::Said {
            by,
            sender: Sender::default(),
            words: words.into(),
            quoted: None,
        }
    }

    /// A reply that no outside text led to.
    pub fn replied(text: impl Into<String>) -> Self {
        Self::Replied {
            text: text.into(),
            tainted: false,
        }
    }
}

/// Who is behind a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Speaker {
    /// The person whose agent it is.
    Owner,
    /// One of several people, none of whom is the owner, in a direct session of their own. Their
    /// rules hold in that session, but their words stay out of what other sessions read.
    Peer,
    /// Anyone else.
    Guest,
    /// Another agent: a subagent's task, or its result.
    Agent,
    /// The host itself: a heartbeat, a scheduled job, a notice.
    Host,
}

impl Speaker {
    /// Whether it is a person.
    pub fn is_person(self) -> bool {
        matches!(self, Self::Owner | Self::Peer | Self::Guest)
    }

    /// Whether the session is theirs, so that their rules and approvals count in it.
    pub fn leads(self) -> bool {
        matches!(self, Self::Owner | Self::Peer)
    }
}

/// A sender, as the channel names them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sender {
    /// Their id on that channel.
    pub id: Option<String>,
    /// The channel.
    pub channel: Option<String>,
    /// Their display name, which they choose themselves.
    pub name: Option<String>,
}

impl Sender {
    /// Their name, else their id.
    pub fn label(&self) -> Option<&str> {
        self.name.as_deref().or(self.id.as_deref())
    }
}

/// Is shown each entry and its time, newest first, until it breaks.
pub type Visitor<'a> = &'a mut dyn FnMut(Entry, Option<DateTime<Utc>>) -> ControlFlow<()>;

/// What a finished read of a conversation has to say.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Reading {
    /// How many stored entries could not be read and were passed over.
    pub damaged: usize,
    /// The host distrusts the conversation for a reason that the entries do not show.
    pub distrusted: bool,
    /// A problem that the read got past.
    pub warning: Option<String>,
    /// When the conversation began, if a reset marks that and the read got there.
    pub reset_at: Option<DateTime<Utc>>,
}
