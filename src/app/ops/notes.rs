//! Lists, searches, releases and forgets session-memory's notes.

use super::journal;
use crate::base::diagnostic::Result;
use crate::base::files::file_name;
use crate::base::language::{Language, Text};
use crate::base::text;
use crate::builtin::memory::forgetting;
pub use crate::builtin::memory::forgetting::Forgetting;
pub use crate::builtin::memory::notes::{NoteFile, NoteRemoval, find, list, read, release, search};
use crate::builtin::memory::notes::{Removal, folders};
use crate::hosts::known;
use crate::model::config::Config;
use crate::model::store::Store;

/// Forgets the note with this name, or else every message with all of these words, for one agent or for all.
/// A `dry_run` only tells what would go.
pub fn forget(
    config: &Config,
    agent: Option<&str>,
    target: &str,
    dry_run: bool,
) -> Result<Forgetting> {
    let removal = Removal::plan(&folders(config, agent)?, target)?;
    let done = forgetting::forget(
        &Store::new(config.places()),
        config,
        agent,
        removal,
        dry_run,
    )?;
    for note in done.notes.iter().filter(|_| done.removed) {
        journal::add(
            config,
            "note_forgotten",
            Some(("note", text::digest(file_name(&note.path)))),
        )?;
    }
    Ok(done)
}

/// Names the copies that forgetting cannot reach, one line for each.
pub fn out_of_reach(config: &Config, agent: Option<&str>) -> String {
    let hosts = known::hosts_of(config, agent)
        .into_iter()
        .map(|host| host.transcripts_notice(Language::En));
    hosts
        .chain([Language::En.say(Text::LogKeeps)])
        .collect::<Vec<_>>()
        .join("\n")
}
