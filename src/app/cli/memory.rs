//! `clawhooks memory`

use std::process::ExitCode;

use clap::Subcommand;
use serde_json::json;

use super::global::{Global, ProjectOption};
use super::{ask, import, output};
use crate::app::ops::notes::{self, Forgetting, NoteFile};
use crate::base::diagnostic::Result;
use crate::base::text::{self, counted};
use crate::model::config::Config;

const SHOWN_MESSAGES: usize = 10;
const SHOWN_CHARS: usize = 120;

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
        /// Its name, or a part that fits only one [default: the newest that is not held]
        name: Option<String>,
    },
    /// Find notes by words or by a question, the best first
    Search {
        #[arg(required = true)]
        words: Vec<String>,
        /// At most this many notes
        #[arg(long, value_name = "N")]
        limit: Option<usize>,
    },
    /// Remove a note, or every message with these words, from notes, index, handoffs and snapshots
    Forget {
        /// A note's name, or words
        #[arg(required = true, value_name = "NOTE_OR_WORDS")]
        target: Vec<String>,
        /// Remove it without asking
        #[arg(long, short)]
        yes: bool,
    },
    /// Make notes from the transcripts that Claude Code, Codex and OpenClaw already hold
    Import {
        /// Import without asking
        #[arg(long, short)]
        yes: bool,
    },
    /// Move a held note into the workspace, where the agent takes it for the owner's own
    Release {
        /// Its name, or a part that fits only one held note
        name: String,
    },
}

pub fn run(
    global: &Global,
    project: &ProjectOption,
    request: Option<&Request>,
) -> Result<ExitCode> {
    if let Some(Request::Import { yes }) = request {
        return import::run(global, *yes);
    }
    let (installation, agent) = project.resolve(global)?;
    let agent_id = agent.as_deref();
    let mut notes = notes::list(&installation.config, agent_id)?;
    match request.unwrap_or(&Request::List { limit: None }) {
        Request::Show { name } => return show(global, notes::find(&notes, name.as_deref())?),
        Request::List { limit } => notes.truncate(limit.unwrap_or(usize::MAX)),
        Request::Search { words, limit } => {
            notes = notes::search(
                &installation.config,
                &notes,
                &words.join(" "),
                limit.unwrap_or(usize::MAX),
            )?;
        }
        Request::Forget { target, yes } => {
            return forget(
                global,
                &installation.config,
                agent_id,
                &target.join(" "),
                *yes,
            );
        }
        Request::Import { .. } => {}
        Request::Release { name } => return release(global, &installation.config, notes, name),
    }
    let place = |note: &NoteFile| {
        if note.held {
            "held outside the workspace"
        } else {
            "workspace"
        }
    };
    if global.json {
        output::json(&notes);
    } else if notes.is_empty() {
        output::say("No notes found.");
    } else if matches!(request, Some(Request::Search { .. })) {
        let entry = |note: &NoteFile| {
            format!(
                "{} ({}, {})\n  {}",
                text::one_line(&note.name),
                note.agent,
                place(note),
                note.matches.join("\n  ")
            )
        };
        output::say(notes.iter().map(entry).collect::<Vec<_>>().join("\n"));
    } else {
        let row = |note: &NoteFile| {
            vec![
                note.name.clone(),
                note.agent.clone(),
                note.bytes.to_string(),
                place(note).into(),
            ]
        };
        output::table(&["Note", "Agent", "Bytes", "Place"], notes.iter().map(row));
    }
    Ok(ExitCode::SUCCESS)
}

fn show(global: &Global, note: &NoteFile) -> Result<ExitCode> {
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

fn release(
    global: &Global,
    config: &Config,
    mut notes: Vec<NoteFile>,
    name: &str,
) -> Result<ExitCode> {
    if notes
        .iter()
        .any(|note| note.held && (note.name.contains(name) || note.is_named(name)))
    {
        notes.retain(|note| note.held);
    }
    let path = notes::release(config, notes::find(&notes, Some(name))?)?;
    if global.json {
        output::json(&json!({"path": path}));
    } else {
        output::say(format!(
            "Moved it to {}. The agent can read and recall it now.",
            path.display()
        ));
    }
    Ok(ExitCode::SUCCESS)
}

fn forget(
    global: &Global,
    config: &Config,
    agent: Option<&str>,
    target: &str,
    yes: bool,
) -> Result<ExitCode> {
    if global.json {
        let mut report = json!(notes::forget(config, agent, target, !yes)?);
        report["hostKeeps"] = notes::out_of_reach(config, agent).into();
        output::json(&report);
        return Ok(ExitCode::SUCCESS);
    }
    output::say(describe(&notes::forget(config, agent, target, true)?));
    let is_confirmed = yes || (ask::is_possible(global) && ask::confirm("Forget this for good?")?);
    if !is_confirmed {
        output::say("Nothing was removed. To remove it, run this again with --yes.");
        return Ok(ExitCode::SUCCESS);
    }
    let result = if notes::forget(config, agent, target, false)?.is_empty() {
        "Nothing that is stored has these words. No later save will have them."
    } else {
        "Forgotten. No later save brings it back."
    };
    output::say(format!("{result}\n{}", notes::out_of_reach(config, agent)));
    Ok(ExitCode::SUCCESS)
}

fn describe(plan: &Forgetting) -> String {
    let mut lines = Vec::new();
    for note in &plan.notes {
        let what = if note.whole {
            "the whole note".into()
        } else {
            counted(note.messages.len(), "message")
        };
        lines.push(format!(
            "{}: {what}",
            text::one_line(&note.path.to_string_lossy())
        ));
        for message in note.messages.iter().take(SHOWN_MESSAGES) {
            lines.push(format!(
                "  {}",
                text::one_line(&text::clip(message, SHOWN_CHARS))
            ));
        }
        if note.messages.len() > SHOWN_MESSAGES {
            lines.push(format!(
                "  and {} more",
                note.messages.len() - SHOWN_MESSAGES
            ));
        }
    }
    if plan.notes.is_empty() {
        lines.push(
            "No note has these words. A conversation that is not saved yet may have them.".into(),
        );
    }
    lines.push(format!(
        "Also {} and {}.",
        counted(plan.handoffs, "handoff"),
        counted(plan.snapshot_items, "rule or task item")
    ));
    lines.join("\n")
}
