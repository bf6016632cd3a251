//! Deletes the copies that the owner wants gone.

use std::path::Path;

use chrono::{DateTime, Utc};

use super::checkpoint::Latest;
use super::copies::Copies;
use super::entry::Entry;
use super::objects::PIECE_BYTES;
use super::open_call::OpenCall;
use super::record::LostWork;
use crate::base::diagnostic::Result;
use crate::base::files;

/// What must no longer be among the copies.
pub enum Unwanted<'a> {
    /// The files with these paths.
    Files(&'a dyn Fn(&Path) -> bool),
    /// An agent's commands, paths and files with a line that this accepts. Without an agent, everyone's.
    Words(Option<&'a str>, &'a dyn Fn(&str) -> bool),
    /// The commands of the turn with this id, and what it wrote after this time.
    Turn(&'a str, DateTime<Utc>),
}

impl Copies {
    /// Deletes what is unwanted, and the checkpoints, which are taken again when they are needed.
    pub(crate) fn forget(&self, unwanted: &Unwanted) -> Result<()> {
        if !self.objects.0.exists() {
            return Ok(());
        }
        let _lock = files::lock_dir(&self.root)?;
        self.store
            .files::<Latest>("")?
            .iter()
            .try_for_each(|file| files::remove(file))?;
        let goes = |work: &LostWork, entry: &Entry| self.is_unwanted(unwanted, work, entry);
        for (file, work) in self.records::<LostWork>() {
            if let Ok(mut work) = work
                && strip(&mut work, unwanted, &goes)
            {
                if work.is_empty() {
                    files::remove(&file)?
                } else {
                    self.save(&work)?
                }
            }
        }
        self.store
            .change_each(|open: &mut OpenCall| strip(&mut open.work, unwanted, &goes))?;
        let holders = self.holders(&goes);
        self.sweep(
            &holders
                .iter()
                .flat_map(|holder| &holder.objects)
                .map(String::as_str)
                .collect(),
        )
    }

    fn is_unwanted(&self, unwanted: &Unwanted, work: &LostWork, entry: &Entry) -> bool {
        match *unwanted {
            Unwanted::Files(goes) => goes(entry.path()),
            Unwanted::Turn(id, start) => {
                work.turn() == id && !entry.is_folder() && entry.before.changed_at() > start
            }
            Unwanted::Words(agent, goes) => {
                let has_words = |name: &String| {
                    let text = files::read_text(&self.objects.path(name), PIECE_BYTES);
                    text.is_ok_and(|text| {
                        text.is_some_and(|text| {
                            !text.contains('\0') && goes(&text) && text.lines().any(goes)
                        })
                    })
                };
                let name = entry
                    .path()
                    .strip_prefix(work.root().unwrap_or(Path::new("")))
                    .unwrap_or(entry.path());
                agent.is_none_or(|agent| work.agent == agent)
                    && (goes(&name.to_string_lossy()) || entry.objects().iter().any(has_words))
            }
        }
    }
}

/// Takes what is unwanted off a list, and says whether there was any.
fn strip(
    work: &mut LostWork,
    unwanted: &Unwanted,
    goes: &dyn Fn(&LostWork, &Entry) -> bool,
) -> bool {
    let mut entries = std::mem::take(&mut work.entries);
    let has_entry = entries.extract_if(.., |entry| goes(work, entry)).count() > 0;
    work.entries = entries;
    let has_words = match *unwanted {
        Unwanted::Files(_) => false,
        Unwanted::Words(agent, goes) => {
            agent.is_none_or(|agent| work.agent == agent) && goes(&work.call)
        }
        Unwanted::Turn(id, _) => work.turn() == id,
    };
    // The command may hold a file's words too.
    if has_entry || has_words {
        work.call.clear();
    }
    has_entry || has_words
}
