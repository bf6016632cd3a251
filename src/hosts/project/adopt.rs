//! Moves one project's state into another. Each step can be done again, and the old folder goes last, so a kill loses nothing.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files::{self, file_name};
use crate::base::platform;
use crate::builtin::memory::notes::{self, Progress};
use crate::builtin::rules;
use crate::builtin::undo::{Copies, Limits};
use crate::model::config::Config;
use crate::model::store::{Forgotten, Store};

/// The former one leaves a link, so that its name still works.
pub fn adopt(config: &Config, former: &str, agent: &str) -> Result<()> {
    move_state(config, former, agent)?;
    let link = config.places().projects().join(former);
    if link.is_symlink() {
        return Ok(());
    }
    Ok(platform::link(Path::new(agent), &link)?)
}

pub fn move_state(config: &Config, from: &str, to: &str) -> Result<()> {
    let store = Store::new(config.places());
    let workspace = |id: &str| config.places().projects().join(id);
    files::create_dir(&workspace(to))?;
    let _no_saves = files::lock_dir(&store.folder::<Progress>())?;
    rules::merge_agents(&store, from, to)?;
    copies(config).hand_over(from, to, None)?;
    Forgotten::inherit(&store, from, to)?;
    let held = |id| notes::held_dir(config, id);
    for (old, new) in [(held(from), held(to)), (workspace(from), workspace(to))] {
        if old.is_dir() && !old.is_symlink() {
            move_files(&old, &new, &store)?;
        }
    }
    Ok(())
}

pub fn copies(config: &Config) -> Copies {
    Copies::new(config.places(), Limits::default())
}

/// Moves every file to the same place under `to`, replacing none, and removes `from`.
fn move_files(from: &Path, to: &Path, store: &Store) -> Result<()> {
    let (mut moves, mut folders, mut taken) = (Vec::new(), Vec::new(), HashSet::new());
    for entry in WalkDir::new(from).contents_first(true).sort_by_file_name() {
        let entry = entry.map_err(Diagnostic::new)?;
        if entry.file_type().is_dir() {
            folders.push(entry.into_path());
            continue;
        }
        let mut target = to.join(entry.path().strip_prefix(from).unwrap_or(entry.path()));
        while target.symlink_metadata().is_ok() || !taken.insert(target.clone()) {
            target = numbered(&target);
        }
        moves.push((entry.into_path(), Some(target)));
    }
    Progress::follow(store, &moves)?;
    for (old, new) in moves
        .iter()
        .filter_map(|(old, new)| Some((old, new.as_ref()?)))
    {
        files::create_dir(new.parent().unwrap_or(to))?;
        fs_err::rename(old, new)?;
    }
    Ok(folders.iter().try_for_each(fs_err::remove_dir)?)
}

fn numbered(path: &Path) -> PathBuf {
    let name = file_name(path);
    path.with_file_name(match name.rsplit_once('.') {
        Some((stem, extension)) => format!("{stem}-2.{extension}"),
        None => format!("{name}-2"),
    })
}
