//! Forgets everywhere: in notes and their indexes, handoffs, waiting text and the guardian's snapshots.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use super::state::{PROMPTS_DIR, Progress, Prompts};
use crate::builtin::compact_guardian;
use crate::config::Config;
use crate::diagnostic::Result;
use crate::files;
use crate::files::stored::{Stored, session_file};
use crate::notes::{NoteRemoval, Removal};

/// What forgetting cannot reach.
pub const HOST_KEEPS: &str = "OpenClaw still holds the conversation in its own transcript, and the model \
    sees it there until /new. OpenClaw's memory index may hold it until `openclaw memory index --force`, and the agent may have \
    copied it into MEMORY.md. Backups and the chat app keep their copies.";

/// What forgetting removes, or would remove.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Forgetting {
    /// What each note loses.
    pub notes: Vec<NoteRemoval>,
    /// How many texts that wait for the model go, such as handoffs.
    pub handoffs: usize,
    /// How many items go from compact-guardian's snapshots.
    pub snapshot_items: usize,
    /// Whether it has been done.
    pub removed: bool,
}

/// With `whole_session`, all that the guardian has of that session goes too.
pub fn forget(
    config: &Config,
    mut removal: Removal,
    whole_session: Option<&str>,
    dry_run: bool,
) -> Result<Forgetting> {
    let places = config.places();
    let progress_dir = Progress::files(places).dir().to_owned();
    let _no_saves = if dry_run {
        None
    } else {
        Some(files::lock_dir(&progress_dir)?)
    };
    if !dry_run {
        removal.apply(places)?;
        follow_renames(&progress_dir, &removal)?;
    }
    let is_forgotten =
        |session: &str, text: &str| whole_session == Some(session) || removal.covers(text);
    let snapshot_items = compact_guardian::forget(config, &is_forgotten, dry_run)?;

    let mut handoffs = Vec::new();
    edit_each(
        &places.own(PROMPTS_DIR),
        dry_run,
        |_, prompts: &mut Prompts| {
            let is_affected = |path: &Path| removal.notes.iter().any(|note| note.path == path);
            let gone = prompts
                .handoff
                .take_if(|handoff| is_affected(&handoff.note) || removal.covers(&handoff.text));
            let Some(handoff) = gone else { return false };
            handoffs.push(handoff.text);
            true
        },
    )?;
    let pending_dir = places.own("pending");
    let session_pending = whole_session.map(|session| session_file(&pending_dir, session));
    let mut others = 0;
    edit_each(&pending_dir, dry_run, |path, Pending { texts }| {
        let before = texts.len();
        texts.retain(|waiting| {
            let text = waiting["text"].as_str().unwrap_or_default();
            if handoffs.iter().any(|handoff| handoff == text) {
                return false;
            }
            let goes = removal.covers(text) || session_pending.as_deref() == Some(path);
            others += usize::from(goes);
            !goes
        });
        texts.len() < before
    })?;
    Ok(Forgetting {
        notes: removal.notes,
        handoffs: handoffs.len() + others,
        snapshot_items,
        removed: !dry_run,
    })
}

/// The runtime's file of texts that wait for a session's next prompt.
#[derive(Serialize, serde::Deserialize)]
struct Pending {
    texts: Vec<Value>,
}

impl Stored for Pending {
    const VERSION: u32 = 1;
}

/// Saves each file in a folder that `edit` says it has changed. One that is damaged cannot be searched, so it goes.
fn edit_each<T: Stored>(
    dir: &Path,
    dry_run: bool,
    mut edit: impl FnMut(&Path, &mut T) -> bool,
) -> Result<()> {
    let _lock = if dry_run || !dir.exists() {
        None
    } else {
        Some(files::lock_dir(dir)?)
    };
    for path in files::list_dir(dir)? {
        let state = if dry_run {
            T::load(&path).ok().flatten()
        } else {
            T::load_or_set_aside(&path)?
        };
        if let Some(mut state) = state
            && edit(&path, &mut state)
            && !dry_run
        {
            state.save(&path)?;
        }
        if !dry_run {
            files::remove(&path.with_extension("unreadable"))?;
        }
    }
    Ok(())
}

/// A conversation that goes on must find its note, and a name that is gone must not stay behind.
fn follow_renames(progress_dir: &Path, removal: &Removal) -> Result<()> {
    for file in files::list_dir(progress_dir)? {
        let Ok(Some(mut progress)) = Progress::load(&file) else {
            continue;
        };
        let mut has_changed = false;
        let mut follow = |path: &mut Option<PathBuf>| {
            let mut moved = removal
                .notes
                .iter()
                .filter(|note| note.whole || note.renamed_to.is_some());
            if let Some(note) = moved.find(|note| Some(&note.path) == path.as_ref()) {
                path.clone_from(&note.renamed_to);
                has_changed = true;
            }
        };
        follow(&mut progress.note);
        follow(&mut progress.held);
        if let Some(last) = &mut progress.last_save {
            follow(&mut last.file);
        }
        if has_changed {
            progress.save(&file)?;
        }
    }
    Ok(())
}
