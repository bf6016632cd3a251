//! `clawhooks guardian`

use std::process::ExitCode;

use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::global::Global;
use super::output;
use crate::builtin::compact_guardian::snapshot::{Snapshot, Store};
use crate::builtin::compact_guardian::{BUILTIN, CompactGuardianSettings as Limits, restore};
use crate::config::Settings;
use crate::diagnostic::Result;
use crate::text::{counted, one_line};

#[derive(Args)]
pub struct Options {
    /// The session's key [default: agent:AGENT:main; for `show`, every session]
    #[arg(long, global = true, value_name = "KEY")]
    session: Option<String>,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Show the rules and the task state that are kept
    Show,
    /// Add a rule, or make sure that a kept one is the last to be cut
    Pin {
        /// The rule's text, or its number in `show`
        rule: String,
    },
    /// Take a rule out, whether it was pinned or found
    Unpin {
        /// The rule's number in `show`, or a part of its text
        rule: String,
    },
    /// Delete all that is kept of a conversation
    Clear,
}

pub fn run(global: &Global, options: &Options) -> Result<ExitCode> {
    let name = BUILTIN.name;
    let installation = global.installation()?;
    let config = installation.config.clone();
    let cx = crate::hook::Context::new(config.clone()).with_adapter(crate::hosts::openclaw::OpenClaw::default());
    let store = Store::new(config.places());
    let main_session = format!("agent:{}:main", installation.agent_id);
    let session = options.session.as_ref().unwrap_or(&main_session);
    store.remove_if_ended(session, chrono::Utc::now(), &cx)?;
    let mut notes = Vec::new();
    let (field, value, message) = match &options.action {
        None | Some(Action::Show) => {
            let snapshots = match &options.session {
                Some(session) => store.load(session).transpose().into_iter().collect(),
                None => store.all()?,
            };
            let limits = Limits::read(&mut Settings::of_entry(&config, name));
            return Ok(show(global, snapshots, limits));
        }
        Some(Action::Pin { rule }) => {
            if !installation.inventory().running().any(|found| found.name() == name) {
                notes.push(format!("It has no effect until you run `clawhooks enable {name}`."));
            }
            match store.load(session) {
                Ok(None) if !session.starts_with("agent:") => {
                    notes.push(format!("Check that key: OpenClaw's look like {main_session}."));
                }
                Ok(Some(known)) if known.replaced_by.is_some() => {
                    notes.push("The rules of its earlier conversation, which has ended, were dropped.".into());
                }
                _ => {}
            }
            let rule = store.update(session, |snapshot| snapshot.pin(rule.trim()))?;
            ("pinned", json!(rule.text), format!("Pinned \"{}\"", rule.text))
        }
        Some(Action::Unpin { rule }) => {
            let rule = store.update(session, |snapshot| snapshot.unpin(rule.trim()))?;
            ("unpinned", json!(rule.text), format!("Took out \"{}\"", rule.text))
        }
        Some(Action::Clear) => {
            let existed = store.remove(session)?;
            ("cleared", json!(existed), (if existed { "Cleared what was kept" } else { "Nothing was kept" }).into())
        }
    };
    if global.json {
        output::json(&json!({"sessionKey": session, field: value, "notes": notes}));
    } else {
        output::say(one_line(&format!("{message} for {session}.")));
        notes.iter().for_each(output::say);
    }
    Ok(ExitCode::SUCCESS)
}

fn show(global: &Global, snapshots: Vec<Result<Snapshot>>, limits: Limits) -> ExitCode {
    let problems: Vec<_> = snapshots.iter().filter_map(|snapshot| snapshot.as_ref().err()).collect();
    let mut readable: Vec<_> = snapshots.iter().flatten().collect();
    readable.sort_by_key(|snapshot| &snapshot.session_key);
    if global.json {
        let sessions: Vec<_> = readable.iter().map(|snapshot| as_json(snapshot, limits)).collect();
        output::json(&json!({"sessions": sessions, "problems": problems}));
    } else if snapshots.is_empty() {
        output::say("Nothing is kept. A conversation gets a snapshot at its first compaction or pin.");
    } else {
        readable.iter().for_each(|snapshot| print(snapshot, limits));
        problems.iter().for_each(|problem| output::error(problem));
    }
    if problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn as_json(snapshot: &Snapshot, limits: Limits) -> Value {
    let restore = restore::compose(snapshot, limits.max_chars);
    let rules = snapshot.rules.iter().zip(&restore.rules_included).zip(1..).map(|((rule, included), number)| {
        json!({"number": number, "text": rule.text, "score": rule.score, "from": rule.from, "pinned": rule.pinned, "included": included})
    });
    json!({
        "sessionKey": snapshot.session_key,
        "savedAt": snapshot.saved_at,
        "rules": rules.collect::<Vec<_>>(),
        "task": snapshot.task,
        "ended": snapshot.replaced_by.is_some(),
        "taskDue": snapshot.task_due,
        "restore": {"rules": restore.rules, "task": restore.task},
    })
}

fn print(snapshot: &Snapshot, limits: Limits) {
    let restore = restore::compose(snapshot, limits.max_chars);
    let (session, saved) = (one_line(&snapshot.session_key), snapshot.saved_at.format("%F %R UTC"));
    output::say(format!("{session}: {}, saved {saved}", counted(snapshot.rules.len(), "rule")));
    if snapshot.replaced_by.is_some() {
        return output::say("  That conversation has ended, so the model is given none of this.");
    }
    for ((rule, included), number) in snapshot.rules.iter().zip(restore.rules_included).zip(1..) {
        let standing = if rule.pinned { "pinned".into() } else { format!("{:.1}", rule.score) };
        let from = rule.from.as_ref().map_or_else(String::new, |name| format!("{name}: "));
        let cut = if included { "" } else { " [cut for space]" };
        output::say(one_line(&format!("{number:3} {standing:>6}  {from}{}{cut}", rule.text)));
    }
    if let Some(task) = restore.task {
        let when = if snapshot.task_due { "goes into the next prompt" } else { "has been given to the model" };
        output::say(format!("\nThe task state {when}:\n{task}\n"));
    }
}
