//! `clawhooks memory`

use std::process::ExitCode;

use clap::Subcommand;
use serde_json::json;

use super::global::Global;
use super::output;
use crate::diagnostic::Result;
use crate::ops::notes::{self, Note};
use crate::text;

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

pub fn run(global: &Global, request: Option<&Request>) -> Result<ExitCode> {
    let installation = global.installation()?;
    let agent_id = global.agent.is_some().then_some(installation.agent_id.as_str());
    let mut notes = notes::list(&installation.config, agent_id)?;
    match request.unwrap_or(&Request::List { limit: None }) {
        Request::Show { name } => return show(global, notes::find(&notes, name.as_deref())?),
        Request::List { limit } => notes.truncate(limit.unwrap_or(usize::MAX)),
        Request::Search { words, limit } => notes = notes::search(notes, words, limit.unwrap_or(usize::MAX))?,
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

fn show(global: &Global, note: &Note) -> Result<ExitCode> {
    let content = notes::read(note)?;
    if global.json {
        output::json(
            &json!({"name": note.name, "agent": note.agent, "path": note.path, "held": note.held, "content": content}),
        );
    } else {
        output::say(content.replace("\r\n", "\n").trim_end());
    }
    Ok(ExitCode::SUCCESS)
}
