//! `clawhooks memory`

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Subcommand;
use regex::RegexBuilder;
use serde::Serialize;
use serde_json::json;

use super::{Global, output};
use crate::builtin::session_memory::notes;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{self, file_name};
use crate::text;

const MAX_NOTE_BYTES: u64 = 256 << 20;
const SHOWN_LINES: usize = 3;
const SHOWN_CHARS: usize = 160;

#[derive(Subcommand)]
pub enum Request {
    /// List the notes, newest first
    List {
        /// At most this many
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// Print one note
    Show {
        /// Its name, or a part that fits only one [default: the newest]
        name: Option<String>,
    },
    /// Find the notes that contain all of these words, in any letter case
    Search {
        #[arg(required = true)]
        words: Vec<String>,
        /// At most this many notes
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
}

#[derive(Serialize)]
struct Note {
    name: String,
    agent: String,
    path: PathBuf,
    /// It was kept out of the agent's workspace.
    held: bool,
    bytes: u64,
    #[serde(skip)]
    written: Option<std::time::SystemTime>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    matches: Vec<String>,
}

pub fn run(global: &Global, request: Option<&Request>) -> Result<ExitCode> {
    let mut notes = all_notes(global)?;
    match request.unwrap_or(&Request::List { limit: None }) {
        Request::Show { name } => return show(global, &notes, name.as_deref()),
        Request::List { limit } => notes.truncate(limit.unwrap_or(usize::MAX)),
        Request::Search { words, limit } => notes = search(notes, words, limit.unwrap_or(usize::MAX))?,
    }
    let place = |note: &Note| if note.held { "held outside the workspace" } else { "workspace" };
    if global.json {
        output::json(&notes);
    } else if notes.is_empty() {
        output::say("No notes found.");
    } else if matches!(request, Some(Request::Search { .. })) {
        let entry = |note: &Note| {
            format!("{} ({}, {})\n  {}", text::one_line(&note.name), note.agent, place(note), note.matches.join("\n  "))
        };
        output::say(notes.iter().map(entry).collect::<Vec<_>>().join("\n"));
    } else {
        let row = |note: &Note| vec![note.name.clone(), note.agent.clone(), note.bytes.to_string(), place(note).into()];
        output::table(&["Note", "Agent", "Bytes", "Place"], notes.iter().map(row));
    }
    Ok(ExitCode::SUCCESS)
}

/// Every agent's notes, or those of `--agent`, newest first.
fn all_notes(global: &Global) -> Result<Vec<Note>> {
    let config = global.config()?;
    let mut agents = config.agent_ids();
    // An event may name an agent that the config does not.
    agents.extend(files::list_dir(&notes::held_dir(&config, ""))?.iter().map(|dir| file_name(dir).to_owned()));
    if global.agent.is_some() {
        agents = vec![global.agent_id(&config)?];
    }
    let (mut notes, mut seen) = (Vec::new(), std::collections::HashSet::new());
    for agent in agents {
        for (dir, held) in
            [(notes::workspace_dir(&config.workspace(&agent)), false), (notes::held_dir(&config, &agent), true)]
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

fn read(note: &Note) -> Result<String> {
    Ok(files::read_text(&note.path, MAX_NOTE_BYTES)?.unwrap_or_default())
}

fn show(global: &Global, notes: &[Note], name: Option<&str>) -> Result<ExitCode> {
    let wanted = name.unwrap_or_default().to_lowercase();
    let is_exact = |note: &&Note| {
        [&wanted, &format!("{wanted}.md")].contains(&&note.name.to_lowercase())
            || name.is_some_and(|path| note.path.as_os_str() == path)
    };
    let mut fitting: Vec<_> = notes.iter().filter(is_exact).collect();
    if fitting.is_empty() {
        fitting = notes.iter().filter(|note| note.name.to_lowercase().contains(&wanted)).collect();
    }
    let note = match fitting[..] {
        [] => return Err(Diagnostic::new("no such note").fix("`clawhooks memory list` shows the notes")),
        [note, ..] if fitting.len() == 1 || name.is_none() => note,
        _ => {
            let paths: Vec<_> = fitting.iter().take(5).map(|note| note.path.to_string_lossy()).collect();
            return Err(Diagnostic::new(format!("{} notes fit", fitting.len()))
                .fix(format!("name one, such as {}", paths.join(" or "))));
        }
    };
    let content = read(note)?;
    if global.json {
        output::json(
            &json!({"name": note.name, "agent": note.agent, "path": note.path, "held": note.held, "content": content}),
        );
    } else {
        output::say(content.replace("\r\n", "\n").trim_end());
    }
    Ok(ExitCode::SUCCESS)
}

fn search(notes: Vec<Note>, words: &[String], limit: usize) -> Result<Vec<Note>> {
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
