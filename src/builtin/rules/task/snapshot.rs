//! What is kept of a conversation's task from one compaction to the next.

use std::path::PathBuf;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::state::Task;
use crate::model::store::Stored;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct TaskSnapshot {
    pub session_id: Option<String>,
    pub saved_at: DateTime<Utc>,
    pub task: Task,
    /// Whether the model has yet to be given the task.
    pub task_due: bool,
    pub phase: Phase,
    /// The workspace that an event named. Later events may not name it.
    pub workspace: Option<PathBuf>,
    /// Names the newest turn that has been read.
    pub bookmark: Option<String>,
    /// Names the latest review by the host's model.
    pub review_id: Option<String>,
    /// Why that review has changed nothing.
    pub review_problem: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    #[default]
    #[serde(alias = "carriedOver")]
    Uncompacted,
    Compacting,
    Compacted(DateTime<Utc>),
}

impl Stored for TaskSnapshot {
    const NAME: &str = "guardian";
    const VERSION: u32 = 3;
    const QUOTES_CONVERSATION: bool = true;

    fn forget(&mut self, is_forgotten: &dyn Fn(&str) -> bool) -> usize {
        let mut count = 0;
        self.task.retain(|text| {
            let goes = is_forgotten(text);
            count += usize::from(goes);
            !goes
        });
        count
    }
}

impl TaskSnapshot {
    /// Whether it is of the conversation with this id. A session key outlives its conversations, but a
    /// compaction may also move one to a new id, and `is_after_compaction` says that this may be such a move.
    pub fn is_of(&self, id: Option<&str>, is_after_compaction: bool) -> bool {
        is_after_compaction
            || self
                .session_id
                .as_deref()
                .zip(id)
                .is_none_or(|(ours, theirs)| ours == theirs)
    }
}
