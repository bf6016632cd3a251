//! Where notes are kept: listing, finding, adding and moving them.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs::{File, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::Serialize;
use walkdir::WalkDir;

use super::note::MAX_READ_BYTES;
use super::parse::{TITLE, leading_day};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files::{self, file_name};
use crate::base::{platform, text};
use crate::model::config::{Config, Places};

/// The header line of a note that is kept out of the workspace.
pub const HELD_FIELD: (&str, &str) = ("Trust", "holds text that is not the owner's");

/// A note on disk.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NoteFile {
    /// Its file's name.
    pub name: String,
    /// The agent whose it is.
    pub agent: String,
    /// Its file.
    pub path: PathBuf,
    /// It was kept out of the agent's workspace.
    pub held: bool,
    /// Its size.
    pub bytes: u64,
    #[serde(skip)]
    written: Option<SystemTime>,
    /// After a search, the passages that match, the best first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub matches: Vec<String>,
}

/// The folder that the agent reads as its own memory.
pub fn workspace_dir(workspace: &Path) -> PathBuf {
    workspace.join("memory")
}

/// The folder for an agent's notes that must not, or could not, go into its workspace.
pub fn held_dir(config: &Config, agent_id: &str) -> PathBuf {
    config.places().own("memory").join(agent_id)
}

/// The index of the notes in a folder. Its format's version is in its name, so that releases do not share one.
pub fn index_file(places: &Places, dir: &Path) -> PathBuf {
    let dir = files::real_path(dir);
    index_dir(places).join(format!(
        "{}.v1.sqlite",
        text::digest(dir.as_os_str().as_encoded_bytes())
    ))
}

pub fn index_dir(places: &Places) -> PathBuf {
    places.own("notes").join("index")
}

pub fn remove_index(file: &Path) -> Result<()> {
    files::remove(&file.with_extension("sqlite-journal"))?;
    files::remove(file)
}

pub fn is_note(path: &Path, metadata: &Metadata) -> bool {
    let is_markdown = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("md"));
    metadata.is_file() && is_markdown && !file_name(path).is_empty()
}

/// Every agent's folders of notes, or those of one.
pub fn folders(config: &Config, agent_id: Option<&str>) -> Result<Vec<NotesFolder>> {
    let mut agents = [config.agent_ids(), config.project_ids()].concat();
    // An event may name an agent that the config does not.
    agents.extend(
        files::list_dir(&held_dir(config, ""))?
            .iter()
            .map(|dir| file_name(dir).to_owned()),
    );
    if let Some(id) = agent_id {
        agents = vec![id.into()];
    }
    let mut seen = HashSet::new();
    let all = agents
        .iter()
        .flat_map(|agent| NotesFolder::both(config, agent, &config.workspace(agent)));
    Ok(all
        .filter(|folder| seen.insert(files::real_path(&folder.dir)))
        .collect())
}

/// Every agent's notes, or those of one, newest first.
pub fn list(config: &Config, agent_id: Option<&str>) -> Result<Vec<NoteFile>> {
    let mut notes = Vec::new();
    for folder in folders(config, agent_id)? {
        notes.append(&mut folder.notes(1)?);
    }
    // The date in the name outlasts a copy, which the file's time does not.
    notes.sort_by_cached_key(|note| Reverse((leading_day(&note.name), note.written)));
    Ok(notes)
}

/// A folder with an agent's notes.
pub struct NotesFolder {
    pub dir: PathBuf,
    pub agent: String,
    pub held: bool,
}

impl NotesFolder {
    /// The agent's two folders, given its workspace.
    pub fn both(config: &Config, agent: &str, workspace: &Path) -> [Self; 2] {
        [
            (workspace_dir(workspace), false),
            (held_dir(config, agent), true),
        ]
        .map(|(dir, held)| Self {
            dir,
            agent: agent.into(),
            held,
        })
    }

    /// Its notes, down to this depth. At 1 that is without subfolders.
    pub fn notes(&self, depth: usize) -> Result<Vec<NoteFile>> {
        let mut notes = Vec::new();
        for entry in WalkDir::new(&self.dir)
            .min_depth(1)
            .max_depth(depth)
            .follow_links(true)
            .sort_by_file_name()
        {
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) if error.io_error().is_none_or(files::is_absent) => continue,
                Err(error) => return Err(Diagnostic::new(error)),
            };
            if let Some(metadata) = entry
                .path()
                .metadata()
                .ok()
                .filter(|metadata| is_note(entry.path(), metadata))
            {
                notes.push(NoteFile {
                    name: file_name(entry.path()).into(),
                    agent: self.agent.clone(),
                    path: entry.into_path(),
                    held: self.held,
                    bytes: metadata.len(),
                    written: metadata.modified().ok(),
                    matches: Vec::new(),
                });
            }
        }
        Ok(notes)
    }
}

/// A note's text.
pub fn read(note: &NoteFile) -> Result<String> {
    Ok(files::read_text(&note.path, MAX_READ_BYTES)?.unwrap_or_default())
}

impl NoteFile {
    /// Whether this is its name, with or without `.md`, or its path.
    pub fn is_named(&self, name: &str) -> bool {
        let own = self.name.to_lowercase();
        let wanted = name.to_lowercase();
        own == wanted || own.strip_suffix(".md") == Some(&wanted) || self.path.as_os_str() == name
    }
}

/// The note with this name or part of a name, or without one the newest.
pub fn find<'a>(notes: &'a [NoteFile], name: Option<&str>) -> Result<&'a NoteFile> {
    let wanted = name.unwrap_or_default();
    let mut fitting: Vec<_> = notes.iter().filter(|note| note.is_named(wanted)).collect();
    if fitting.is_empty() {
        fitting = notes
            .iter()
            .filter(|note| note.name.to_lowercase().contains(&wanted.to_lowercase()))
            .collect();
    }
    match fitting[..] {
        [] => Err(Diagnostic::new("no such note").fix("`clawhooks memory list` shows the notes")),
        [note] => Ok(note),
        // A held note may be a mere part of the conversation before it.
        [newest, ..] if name.is_none() => {
            Ok(fitting.iter().find(|note| !note.held).unwrap_or(&newest))
        }
        _ => {
            let paths: Vec<_> = fitting
                .iter()
                .take(5)
                .map(|note| note.path.to_string_lossy())
                .collect();
            let problem = Diagnostic::new(format!("{} notes fit", fitting.len()));
            Err(problem.fix(format!("name one, such as {}", paths.join(" or "))))
        }
    }
}

/// Moves a held note into its agent's workspace, and gives its new path.
pub fn release(config: &Config, note: &NoteFile) -> Result<PathBuf> {
    if !note.held {
        return Err(Diagnostic::new("this note is not held")
            .in_file(&note.path)
            .fix("`clawhooks memory list` shows which are"));
    }
    let (field, value) = HELD_FIELD;
    let text = read(note)?.replacen(
        &format!("- **{field}**: {value}"),
        &format!("- **{field}**: released by the operator"),
        1,
    );
    let stem = note.path.file_stem().unwrap_or_default().to_string_lossy();
    let path = write_new(
        &workspace_dir(&config.workspace(&note.agent)),
        &stem,
        text.as_bytes(),
    )?;
    files::remove(&note.path)?;
    remove_index(&index_file(config.places(), &held_dir(config, &note.agent)))?;
    Ok(path)
}

/// Writes a note under a name that no other has.
pub fn write_new(dir: &Path, stem: &str, content: &[u8]) -> Result<PathBuf> {
    let (path, _lock) = free_path(dir, stem)?;
    files::write_private(&path, content).map(|()| path)
}

/// A name that no note has, and the lock that keeps it so.
pub fn free_path(dir: &Path, stem: &str) -> Result<(PathBuf, File)> {
    let lock = files::lock_dir(dir)?;
    if files::is_sweep_due(dir) {
        remove_leftovers(dir, Duration::from_secs(30))?;
    }
    let path = |number: u64| {
        dir.join(if number == 1 {
            format!("{stem}.md")
        } else {
            format!("{stem}-{number}.md")
        })
    };
    let is_taken = |number| path(number).symlink_metadata().is_ok();
    // Doubling and then halving finds a free number in few looks, however many notes share the name.
    let mut taken = 0;
    let mut free = 1;
    while is_taken(free) {
        taken = free;
        free *= 2;
    }
    while free - taken > 1 {
        let middle = taken.midpoint(free);
        if is_taken(middle) {
            taken = middle
        } else {
            free = middle
        }
    }
    Ok((path(free), lock))
}

/// Deletes the hidden copies of notes that killed writes have left. A younger one may still be being written.
pub fn remove_leftovers(dir: &Path, older_than: Duration) -> Result<()> {
    regex!(TEMPORARY = r"^\..*\.md\.[[:alnum:]]{6}$");
    let has_our_text = |path: &Path| {
        files::read_text(path, MAX_READ_BYTES)
            .is_ok_and(|text| text.is_some_and(|text| text.starts_with(TITLE)))
    };
    for path in files::list_dir(dir)?
        .iter()
        .filter(|path| file_name(path).starts_with('.'))
    {
        let is_ours = file_name(path).starts_with(".clawhooks-tmp-")
            || (TEMPORARY.is_match(file_name(path)) && has_our_text(path));
        if is_ours && platform::age(path).unwrap_or_default() >= older_than {
            files::remove(path)?;
        }
    }
    Ok(())
}
