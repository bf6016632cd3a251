//! A whole turn, with its speaker, outside text and privacy settled.

use chrono::{DateTime, Utc};

use super::entry::{Sender, Speaker};
use super::tool_call::{Action, ToolStatus};

/// One message in the user's role, and all that the agent did about it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Turn {
    /// Whose turn it is. What stands before a conversation's first message counts as the owner's.
    pub by: Speaker,
    /// What the host knows of the sender.
    pub sender: Sender,
    /// When it began, if the host says.
    pub time: Option<DateTime<Utc>>,
    /// It began with a chat command, and so has no words.
    pub is_command: bool,
    /// The speaker's own words.
    pub words: String,
    /// What came with them but is someone else's: a forward, a paste, a file.
    pub outside: Option<String>,
    /// What the agent said, oldest first.
    pub replies: Vec<Reply>,
    /// The agent's tool calls, oldest first.
    pub calls: Vec<PastCall>,
    /// The agent's last step in it was a tool call, so its last reply was no last word.
    pub ends_in_call: bool,
    /// The ids of the subagents, commands and approvals that the host reported as over.
    pub ended: Vec<String>,
    /// Whether it may be saved.
    pub privacy: Privacy,
}

/// What the agent told the person.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reply {
    /// The text that they were shown.
    pub text: String,
    /// When, if the host says.
    pub time: Option<DateTime<Utc>>,
    /// It may repeat outside text: a fetched page, a forward, or a guest's or another agent's words.
    pub tainted: bool,
}

/// A tool call in a transcript. Its arguments are left out, since they may be a whole file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PastCall {
    /// What it does.
    pub actions: Vec<Action>,
    /// What its result says, if anything.
    pub status: Option<ToolStatus>,
}

/// Whether a turn may be saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Privacy {
    /// It may.
    Open,
    /// It was said after `/notes off`. A hook may use it in memory, and writes nothing of it.
    NotesOff,
    /// It is off the record, was undone by a rewind, or was forgotten. No hook uses it.
    Withheld,
}

impl Turn {
    pub(super) fn new(by: Speaker) -> Self {
        Self {
            by,
            sender: Sender::default(),
            time: None,
            is_command: false,
            words: String::new(),
            outside: None,
            replies: Vec::new(),
            calls: Vec::new(),
            ends_in_call: false,
            ended: Vec::new(),
            privacy: Privacy::Open,
        }
    }

    /// Whether a person said something in it.
    pub fn is_speech(&self) -> bool {
        self.by.is_person() && !self.words.is_empty()
    }

    /// A name by which to find it again. Only its time tells a turn from a repeat of it.
    pub(crate) fn bookmark(&self) -> Option<String> {
        Some(crate::base::text::digest(format!(
            "{} {}",
            self.time?, self.words
        )))
    }

    /// The files that its calls wrote or deleted, as the agent named them.
    pub fn changed_files(&self) -> impl Iterator<Item = &std::path::Path> {
        let done = self
            .calls
            .iter()
            .filter(|call| call.status != Some(ToolStatus::Failed));
        done.flat_map(|call| &call.actions)
            .filter_map(|action| match action {
                Action::Write(path) | Action::Delete(path) | Action::Move(_, path) => {
                    Some(path.as_path())
                }
                _ => None,
            })
    }
}
