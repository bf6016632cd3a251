//! `clawhooks guardian`

use std::process::ExitCode;

use clap::{Args, Subcommand};
use serde_json::json;

use super::global::{Global, ProjectOption};
use super::output;
use crate::app::ops::guardian::{self, KeptSession};
use crate::base::diagnostic::Result;
use crate::base::text::{counted, one_line};
use crate::model::config::Zone;

#[derive(Args)]
pub struct Options {
    /// The session's key [default: agent:AGENT:main; for `show`, every session]
    #[arg(long, global = true, value_name = "KEY")]
    session: Option<String>,
    #[command(flatten)]
    project: ProjectOption,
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
        /// Keep it in every conversation of this agent with its owner, until it is unpinned
        #[arg(long)]
        always: bool,
    },
    /// Take a rule out, whether it was found, pinned, or pinned with --always
    Unpin {
        /// The rule's number in `show`, or a part of its text
        rule: String,
    },
    /// Delete all that is kept of a conversation
    Clear,
}

pub fn run(global: &Global, options: &Options) -> Result<ExitCode> {
    let (installation, agent) = options.project.resolve(global)?;
    let session = options
        .session
        .clone()
        .unwrap_or_else(|| guardian::main_session(&installation));
    let mut notes = Vec::new();
    let (field, value, message) = match &options.action {
        None | Some(Action::Show) => {
            let kept = guardian::show(&installation, agent.as_deref(), options.session.as_deref())?;
            return Ok(show(
                global,
                &kept,
                &installation.config.time_zone().unwrap_or_default(),
            ));
        }
        Some(Action::Pin { rule, always }) => {
            // A project has no main session, so a pin there is for all of them.
            let for_project = installation.project.is_some()
                || installation
                    .config
                    .project_ids()
                    .contains(&installation.agent_id);
            let always = *always || (for_project && options.session.is_none());
            let pinned = guardian::pin(&installation, &session, rule, always)?;
            let scope = match (always, for_project) {
                (true, true) => "every session in this project",
                (true, false) => "every conversation of this agent with its owner",
                _ => &session,
            };
            notes = pinned.notes;
            (
                "pinned",
                json!(pinned.text),
                format!("Pinned \"{}\" for {scope}.", pinned.text),
            )
        }
        Some(Action::Unpin { rule }) => {
            let text = guardian::unpin(&installation, &session, rule)?;
            (
                "unpinned",
                json!(text),
                format!("Took out \"{text}\" for {session}."),
            )
        }
        Some(Action::Clear) => {
            let existed = guardian::clear(&installation, &session)?;
            let done = if existed {
                "Cleared what was kept"
            } else {
                "Nothing was kept"
            };
            ("cleared", json!(existed), format!("{done} for {session}."))
        }
    };
    if global.json {
        output::json(&json!({"sessionKey": session, field: value, "notes": notes}));
    } else {
        output::say(one_line(&message));
        for note in notes {
            output::say(note);
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn show(global: &Global, kept: &guardian::Kept, zone: &Zone) -> ExitCode {
    if global.json {
        output::json(kept);
    } else if kept.sessions.is_empty() && kept.problems.is_empty() {
        output::say(
            "Nothing is kept. No rule has been said or pinned, and no conversation has been compacted.",
        );
    } else {
        for session in &kept.sessions {
            print(session, kept.sessions.len() == 1, zone);
        }
        for problem in &kept.problems {
            output::error(problem);
        }
    }
    if kept.problems.is_empty() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}

fn print(session: &KeptSession, is_only: bool, zone: &Zone) {
    let saved = session
        .saved_at
        .map(|time| zone.local(time).format(", saved %F %R %:z").to_string());
    let rules = counted(session.rules.len(), "rule");
    output::say(format!(
        "{}: {rules}{}",
        one_line(&session.session_key),
        saved.unwrap_or_default()
    ));

    // The agent's rules are listed once, with its main session.
    for rule in session
        .rules
        .iter()
        .filter(|rule| !rule.always || is_only || session.session_key.ends_with(":main"))
    {
        let from = rule
            .from
            .as_ref()
            .map_or_else(String::new, |name| format!("{name}: "));
        let standing = if rule.pinned { "pinned" } else { "" };
        let enforced = rule
            .enforced
            .as_ref()
            .map_or(String::new(), |what| format!(" [enforced: {what}]"));
        let cut = if rule.included {
            ""
        } else {
            " [cut for space]"
        };

        output::say(one_line(&format!(
            "{:3} {standing:>6}  {from}{}  ({}){enforced}{cut}",
            rule.number, rule.text, rule.why
        )));
    }
    if let Some(problem) = &session.review_problem {
        output::say(one_line(&format!(
            "  The model picked no rules at the last compaction: {problem}."
        )));
    }
    if let Some(task) = &session.restore.task {
        let when = if session.task_due {
            "goes into the next prompt"
        } else {
            "has been given to the model"
        };
        output::say(format!("\nThe task state {when}:\n{task}\n"));
    }
}
