//! Marks how far a stored transcript has been read. It names entries, because a clock can go back.

use std::collections::VecDeque;

use chrono::{DateTime, Utc};

use crate::conversation::{Entry, ToolCall};
use crate::files::stored::digest;

/// So many entries in a row make a bookmark.
const ENTRIES: usize = 3;
const BYTES_OF_ENTRY: usize = 64;

/// Watches entries go by, newest first.
#[derive(Default)]
pub struct Bookmarks {
    window: VecDeque<(DateTime<Utc>, String)>,
    /// The bookmark for the newest entries.
    pub newest: Option<String>,
}

impl Bookmarks {
    /// Whether this entry and those just before it are the ones that `wanted` names.
    pub fn reaches(
        &mut self,
        entry: &Entry,
        time: Option<DateTime<Utc>>,
        wanted: Option<&str>,
    ) -> bool {
        let (Entry::Said { words: text, .. }
        | Entry::Replied { text, .. }
        | Entry::Called(ToolCall { id: text, .. })) = entry
        else {
            return false;
        };
        let Some(time) = time.filter(|_| wanted.is_some() || self.newest.is_none()) else {
            return false;
        };
        self.window.push_front((
            time,
            text[..text.floor_char_boundary(BYTES_OF_ENTRY)].into(),
        ));
        self.window.truncate(ENTRIES);
        // People repeat themselves, so words alone mark no place.
        if self.window.len() < ENTRIES || self.window.iter().all(|(other, _)| *other == time) {
            return false;
        }
        let bookmark = digest(serde_json::json!(self.window).to_string());
        let is_reached = wanted == Some(&bookmark);
        self.newest.get_or_insert(bookmark);
        is_reached
    }
}
