//! Lists, searches, releases and forgets session-memory's notes.

use super::journal;
use crate::builtin::session_memory;
pub use crate::builtin::session_memory::{Forgetting, HOST_KEEPS};
use crate::config::Config;
use crate::diagnostic::Result;
use crate::files::{file_name, stored};
use crate::notes::Removal;
pub use crate::notes::{NoteFile as Note, NoteRemoval, find, list, read, release, search};

/// Forgets the note with this name, or else every message with all of these words.
/// A `dry_run` only tells what would go.
pub fn forget(config: &Config, notes: &[Note], target: &str, dry_run: bool) -> Result<Forgetting> {
    let done = session_memory::forget(config, Removal::plan(notes, target)?, None, dry_run)?;
    if done.removed {
        for note in &done.notes {
            journal::add(
                config,
                "note_forgotten",
                Some(("note", stored::digest(file_name(&note.path)))),
            )?;
        }
    }
    Ok(done)
}
