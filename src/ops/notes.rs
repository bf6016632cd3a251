//! Lists, finds and searches session-memory's notes.

use std::path::PathBuf;

use regex::RegexBuilder;
use serde::Serialize;

use crate::builtin::session_memory::notes;
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, file_name};
use crate::text;

const MAX_NOTE_BYTES: u64 = 256 << 20;
const SHOWN_LINES: usize = 3;
const SHOWN_CHARS: usize = 160;

/// A note.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Note {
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
    written: Option<std::time::SystemTime>,
    /// After a search, the lines that match.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub matches: Vec<String>,
}

/// Every agent's notes, or those of one, newest first.
pub fn list(config: &Config, agent_id: Option<&str>) -> Result<Vec<Note>> {
    let mut agents = config.agent_ids();
    // An event may name an agent that the config does not.
    agents.extend(files::list_dir(&notes::held_dir(config, ""))?.iter().map(|dir| file_name(dir).to_owned()));
    if let Some(id) = agent_id {
        agents = vec![id.into()];
    }
    let (mut notes, mut seen) = (Vec::new(), std::collections::HashSet::new());
    for agent in agents {
        for (dir, held) in
            [(notes::workspace_dir(&config.workspace(&agent)), false), (notes::held_dir(config, &agent), true)]
        {
            let paths = if seen.insert(files::real_path(&dir)) { files::list_dir(&dir)? } else { Vec::new() };
            notes.extend(paths.into_iter().filter_map(|path| {
                let metadata = path
                    .metadata()
                    .ok()
                    .filter(|m| m.is_file() && path.extension().is_some_and(|e| e.eq_ignore_ascii_case("md")))?;
                let (name, written) = (path.file_name()?.to_str()?.into(), metadata.modified().ok());
                Some(Note {
                    name,
                    agent: agent.clone(),
                    held,
                    bytes: metadata.len(),
                    written,
                    path,
                    matches: Vec::new(),
                })
            }));
        }
    }
    // The date in the name outlasts a copy, which the file's time does not.
    let day = |note: &Note| chrono::NaiveDate::parse_and_remainder(&note.name, "%F").ok().map(|(day, _)| day);
    notes.sort_by_cached_key(|note| std::cmp::Reverse((day(note), note.written)));
    Ok(notes)
}

/// A note's text.
pub fn read(note: &Note) -> Result<String> {
    Ok(files::read_text(&note.path, MAX_NOTE_BYTES)?.unwrap_or_default())
}

/// The note with this name or part of a name, or without one the newest.
pub fn find<'a>(notes: &'a [Note], name: Option<&str>) -> Result<&'a Note> {
    let wanted = name.unwrap_or_default().to_lowercase();
    let is_exact = |note: &&Note| {
        [&wanted, &format!("{wanted}.md")].contains(&&note.name.to_lowercase())
            || name.is_some_and(|path| note.path.as_os_str() == path)
    };
    let mut fitting: Vec<_> = notes.iter().filter(is_exact).collect();
    if fitting.is_empty() {
        fitting = notes.iter().filter(|note| note.name.to_lowercase().contains(&wanted)).collect();
    }
    match fitting[..] {
        [] => Err(Diagnostic::new("no such note").fix("`clawhooks memory list` shows the notes")),
        [note, ..] if fitting.len() == 1 || name.is_none() => Ok(note),
        _ => {
            let paths: Vec<_> = fitting.iter().take(5).map(|note| note.path.to_string_lossy()).collect();
            Err(Diagnostic::new(format!("{} notes fit", fitting.len()))
                .fix(format!("name one, such as {}", paths.join(" or "))))
        }
    }
}

/// The notes that contain all of these words, in any letter case.
pub fn search(notes: Vec<Note>, words: &[String], limit: usize) -> Result<Vec<Note>> {
    let finder = |word: &str| {
        // A note keeps each message as a JSON string, so a quote or backslash is stored escaped.
        let stored = text::quoted(word);
        let either = format!("{}|{}", regex::escape(word), regex::escape(&stored[1..stored.len() - 1]));
        RegexBuilder::new(&either).case_insensitive(true).build().map_err(Diagnostic::new)
    };
    let finders = words.iter().flat_map(|words| words.split_whitespace()).map(finder).collect::<Result<Vec<_>>>()?;
    let matching = |note: Note| {
        let content = read(&note).inspect_err(|problem| tracing::warn!("{problem}")).ok()?;
        if !finders.iter().all(|finder| finder.is_match(&content) || finder.is_match(&note.name)) {
            return None;
        }
        let around = |line: &str| {
            let start = line.floor_char_boundary(
                finders.iter().find_map(|finder| finder.find(line))?.start().saturating_sub(SHOWN_CHARS / 2),
            );
            Some(format!("{}{}", if start > 0 { "…" } else { "" }, text::clip(&line[start..], SHOWN_CHARS)))
        };
        Some(Note { matches: content.lines().filter_map(around).take(SHOWN_LINES).collect(), ..note })
    };
    Ok(notes.into_iter().filter_map(matching).take(limit).collect())
}
