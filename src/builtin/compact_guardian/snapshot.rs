//! What is kept of one conversation.

use std::path::PathBuf;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::rule::Rule;
use super::rulebook::Rulebook;
use super::steps::{History, Step};
use super::task::Task;
use crate::event::Event;
use crate::files::stored::Stored;

/// A compaction that has not ended after this long has failed.
const LONGEST_COMPACTION: TimeDelta = TimeDelta::minutes(15);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub session_key: String,
    pub session_id: Option<String>,
    /// Another id under which the key's latest prompt came, so that a reset went unreported.
    pub replaced_by: Option<String>,
    pub saved_at: DateTime<Utc>,
    #[serde(flatten)]
    pub book: Rulebook,
    pub task: Task,
    /// Whether the model has yet to be given the task.
    pub task_due: bool,
    pub phase: Phase,
    /// The workspace that an event named. Later events may not name it.
    pub workspace: Option<PathBuf>,
    /// How far the stored transcript has been read.
    pub bookmark: Option<String>,
    /// Names the latest review by the host's model.
    pub review_id: Option<String>,
    /// Why that review has changed nothing.
    pub review_problem: Option<String>,
    #[serde(default)]
    pub writes_chinese: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    #[default]
    Uncompacted,
    Compacting,
    Compacted(DateTime<Utc>),
    /// Its rules came through a reset, and the new conversation has had no prompt.
    CarriedOver,
}

impl Stored for Snapshot {
    const VERSION: u32 = 2;
}

impl Snapshot {
    pub fn new(session_key: &str) -> Self {
        Self {
            session_key: session_key.into(),
            ..Self::default()
        }
    }

    /// A session key outlives its conversations, and a reset can go unreported; the id then tells.
    pub fn belongs_to(&self, id: Option<&str>) -> bool {
        self.session_id
            .as_deref()
            .zip(id)
            .is_none_or(|(ours, theirs)| ours == theirs)
    }

    pub fn is_replaced_by(&self, id: Option<&str>) -> bool {
        self.replaced_by.is_some() && self.replaced_by.as_deref() == id
    }

    /// Like `belongs_to`, but a compaction may move its conversation to a new id, and either of its
    /// events may be missing. A reset may name the old id or the new one.
    pub fn continues_in(&self, event: &Event, id: Option<&str>) -> bool {
        let is_compacting =
            self.phase == Phase::Compacting && Utc::now() - self.saved_at < LONGEST_COMPACTION;
        let may_move = event.is("session:compact:after")
            || event.ends_conversation()
            || (is_compacting && !event.is("session:compact:before"));
        self.belongs_to(id) || (may_move && !self.is_replaced_by(id))
    }

    /// Adds the rules of a stretch of the conversation, and gives back all the owner's lines in it.
    pub fn take_in_rules(&mut self, history: &mut History) -> Vec<Rule> {
        let mut heard = Vec::new();
        for step in &mut history.steps {
            if let Step::Said(speech) = step
                && speech.is_owners
            {
                heard.extend(
                    self.book
                        .hear(std::mem::take(&mut speech.lines), speech.from.as_deref()),
                );
            }
        }
        self.book.forget_surplus();
        self.writes_chinese = history.is_chinese.unwrap_or(self.writes_chinese);
        heard
    }

    /// What the next conversation starts with: the rules, and nothing of the task.
    pub fn carry_over(&mut self) {
        let mut book = std::mem::take(&mut self.book);
        book.remarks.clear();
        *self = Self {
            book,
            phase: Phase::CarriedOver,
            writes_chinese: self.writes_chinese,
            ..Self::new(&self.session_key)
        };
    }

    /// Whether there is no reason to keep it.
    pub fn is_blank(&self) -> bool {
        let has_begun = matches!(self.phase, Phase::Compacting | Phase::Compacted(_))
            || self.task != Task::default();
        !has_begun && self.book.is_blank()
    }
}
