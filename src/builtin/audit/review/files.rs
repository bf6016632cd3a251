//! The files that tool calls wrote or deleted.

use serde::Serialize;

use super::entry::Entry;
use crate::model::event::iso_time;

/// One change to one file.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FileChange {
    /// When the call ended.
    pub timestamp: String,
    /// The same, in local time.
    #[serde(skip)]
    pub local_time: String,
    /// The call's record.
    pub seq: Option<u64>,
    /// `written`, `deleted` or `moved`.
    pub change: &'static str,
    /// As the agent wrote it.
    pub path: String,
    /// Whose request led to it.
    pub sender_id: String,
    /// The same, with the channel.
    #[serde(skip)]
    pub who: String,
    /// The call's session.
    pub session_key: String,
    /// The call's tool.
    pub tool: String,
    /// The call's outcome. A shell command that failed may not have got this far.
    pub outcome: String,
}

impl FileChange {
    /// The changes in one record.
    pub fn all_in(entry: &Entry) -> Vec<Self> {
        let effects = entry.effects();
        let mut changes = Vec::new();
        for (change, paths) in [
            ("written", effects.wrote),
            ("deleted", effects.deleted),
            ("moved", effects.moved),
        ] {
            for path in paths {
                changes.push(Self {
                    timestamp: iso_time(&entry.time),
                    local_time: entry.local_time(),
                    seq: entry.seq.text().parse().ok(),
                    change,
                    path,
                    sender_id: entry.sender_id.text().into(),
                    who: entry.who(),
                    session_key: entry.session_key.text().into(),
                    tool: entry.tool.text().into(),
                    outcome: entry.outcome.text().into(),
                });
            }
        }
        changes
    }
}
