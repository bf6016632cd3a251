//! Removes messages from a note of our own, when their speaker takes them back.

use std::path::{Path, PathBuf};

use super::folder::{index_file, remove_index, write_new};
use super::message::Message;
use super::note::Note;
use super::parse::leading_day;
use super::subject::name_from_messages;
use crate::base::diagnostic::Result;
use crate::base::files;
use crate::model::config::Places;

/// Gives the note's path afterwards. It is named anew, since its name may have come from those messages.
pub fn take_back(places: &Places, path: &Path, messages: &[&Message]) -> Result<PathBuf> {
    let Some(mut note) = Note::read(path)? else {
        return Ok(path.into());
    };
    let count = note.messages.len();
    // A short reply such as "ok" may also stand in a turn that stays.
    let goes = |saved: &Message| {
        messages
            .iter()
            .any(|message| message.text == saved.text && message.role == saved.role)
    };
    let mut is_in_turn = false;
    note.messages.retain(|saved| {
        if saved.is_from_person() {
            is_in_turn = goes(saved);
        }
        !(is_in_turn && goes(saved))
    });
    if note.messages.len() == count {
        return Ok(path.into());
    }
    note.summary = None;
    let dir = path.parent().unwrap_or(path);
    let day = leading_day(files::file_name(path)).unwrap_or_default();
    let name = name_from_messages(&note.messages).unwrap_or_else(|| "note".into());
    let renamed = write_new(dir, &format!("{day}-{name}"), note.render().as_bytes())?;
    files::remove(path)?;
    remove_index(&index_file(places, dir))?;
    Ok(renamed)
}
