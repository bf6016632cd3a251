//! `clawhooks undo`

use std::process::ExitCode;

use serde_json::{Value, json};

use super::global::{Global, ProjectOption};
use super::{ask, output};
use crate::app::ops::undo;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::language::{Language, Text};
use crate::builtin::undo::LostWork;
use crate::builtin::undo::hook::chat;

#[derive(clap::Args)]
pub struct Options {
    /// The call whose losses to put back: its id, or `last` [default: list the calls]
    id: Option<String>,
    /// Do it without asking
    #[arg(long, short)]
    yes: bool,
    /// Delete every copy, of all projects
    #[arg(long, conflicts_with = "id")]
    clear: bool,
    /// List at most this many calls
    #[arg(long, value_name = "N", default_value_t = 30)]
    limit: usize,
    #[command(flatten)]
    project: ProjectOption,
}

pub fn run(global: &Global, options: &Options) -> Result<ExitCode> {
    let (installation, agent) = options.project.resolve(global)?;
    let (config, copies) = (&installation.config, undo::copies(&installation.config));
    let is_agreed = |question| -> Result<bool> {
        let is_agreed = options.yes || (ask::is_possible(global) && ask::confirm(question)?);
        if !is_agreed {
            global.tell("Nothing was changed. To do it, run this again with --yes.");
        }
        Ok(is_agreed)
    };
    if options.clear {
        if is_agreed("Delete every copy for good?")? {
            copies.clear()?;
            global.tell("Deleted every copy.");
        }
        return Ok(ExitCode::SUCCESS);
    }
    let mut losses = copies.list(agent.as_deref(), |problem| {
        output::aside(format!("warning: {problem}"))
    });
    let Some(id) = &options.id else {
        losses.truncate(options.limit);
        let zone = config.time_zone().unwrap_or_default();
        if global.json {
            output::json(&losses.iter().map(as_json).collect::<Value>());
        } else if losses.is_empty() {
            output::say(Language::En.say(Text::UndoNothing));
        } else {
            output::table(
                &["Id", "Time", "Call", "Lost"],
                losses
                    .iter()
                    .map(|loss| chat::cells(loss, &zone, Language::En)),
            );
        }
        return Ok(ExitCode::SUCCESS);
    };
    let loss = LostWork::find(losses, id).ok_or_else(|| {
        Diagnostic::new(format!("no copy is called `{id}`"))
            .fix("`clawhooks undo --all` lists them")
    })?;
    global.tell(chat::preview(&loss, Language::En));
    let restored = is_agreed("Put this back? What it replaces is kept first.")?
        .then(|| undo::restore(config, &loss))
        .transpose()?;
    if global.json {
        output::json(&json!({"call": as_json(&loss), "restored": restored}));
    }
    restored
        .iter()
        .for_each(|restored| global.tell(chat::outcome(restored, Language::En)));
    Ok(
        if restored.is_some_and(|restored| !restored.failures.is_empty()) {
            ExitCode::FAILURE
        } else {
            ExitCode::SUCCESS
        },
    )
}

fn as_json(loss: &LostWork) -> Value {
    let paths: Vec<_> = loss
        .entries
        .iter()
        .map(|entry| entry.path().to_string_lossy())
        .collect();
    json!({
        "id": loss.id,
        "time": loss.time,
        "agent": loss.agent,
        "call": loss.call,
        "paths": paths,
        "commits": loss.commits,
        "notKept": loss.first_gap(),
    })
}
