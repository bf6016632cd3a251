//! `clawhooks undo`

use std::process::ExitCode;

use serde_json::{Value, json};

use super::global::{Global, ProjectOption};
use super::{ask, output};
use crate::app::ops::undo;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::language::Language;
use crate::builtin::undo::{Choice, Entry, History, LostWork, view};
use crate::model::config::Config;

#[derive(clap::Args)]
pub struct Options {
    /// What to put back: `turn`, `last` for the last call, an id or a number from the list, or a file [default: list the turns]
    id: Option<String>,
    /// Put back only these files or folders
    paths: Vec<String>,
    /// Only show what it would change, line by line
    #[arg(long, requires = "id", conflicts_with = "yes")]
    diff: bool,
    /// Do it without asking
    #[arg(long, short)]
    yes: bool,
    /// List each call, and not each turn
    #[arg(long, conflicts_with = "id")]
    calls: bool,
    /// Delete every copy, of all projects
    #[arg(long, conflicts_with = "id")]
    clear: bool,
    /// List at most this many rows
    #[arg(long, value_name = "N", default_value_t = 30)]
    limit: usize,
    #[command(flatten)]
    project: ProjectOption,
}

pub fn run(global: &Global, options: &Options) -> Result<ExitCode> {
    let (installation, agent) = options.project.resolve(global)?;
    let (config, copies) = (&installation.config, undo::copies(&installation.config));
    if options.clear {
        if is_agreed("Delete every copy for good?", global, options)? {
            copies.clear()?;
            global.tell("Deleted every copy.");
        }
        return Ok(ExitCode::SUCCESS);
    }
    copies.tidy()?;
    let folder = std::env::current_dir()?;
    let root = undo::worktree(&installation, &folder);
    let warn = |problem| output::aside(format!("warning: {problem}"));
    let history = copies.history(agent.as_deref(), root.as_deref(), warn);
    let Some(id) = &options.id else {
        list(&history, config, global, options);
        let unwatched = copies.unwatched(agent.as_deref(), root.as_deref());
        view::notes(&history, &unwatched, Language::En)
            .iter()
            .for_each(|note| global.tell(note));
        return Ok(ExitCode::SUCCESS);
    };
    let choice = history.choose(id, &folder).ok_or_else(|| {
        Diagnostic::new(format!("`{id}` names nothing that can be put back here"))
            .fix("`clawhooks undo` lists what there is, and `--all` adds other projects")
    })?;
    let choice = choice.only(&options.paths, &folder);
    if !options.paths.is_empty() && choice.work.entries.is_empty() {
        let problem = Diagnostic::new(format!(
            "`{id}` did not change {}",
            options.paths.join(" or ")
        ));
        return Err(problem.fix("leave the path out to see what it did change, or give `turn` or an id before several files"));
    }
    restore(&choice, config, global, options)
}

fn is_agreed(question: &str, global: &Global, options: &Options) -> Result<bool> {
    let is_agreed = options.yes || (ask::is_possible(global) && ask::confirm(question)?);
    if !is_agreed {
        global.tell("Nothing was changed. To do it, run this again with --yes.");
    }
    Ok(is_agreed)
}

fn list(history: &History, config: &Config, global: &Global, options: &Options) {
    let zone = config.time_zone().unwrap_or_default();
    let row = |work: &LostWork, calls| view::row(work, calls, &zone, Language::En);
    let calls = history
        .calls()
        .filter(|work| options.calls || !work.is_doubtful);
    let (calls, turns): (Vec<_>, _) = (calls.take(options.limit).collect(), history.turns());
    if global.json {
        output::json(&calls.into_iter().map(as_json).collect::<Value>());
    } else if options.calls && !calls.is_empty() {
        output::table(
            &["Id", "Time", "Call", "Changes"],
            calls.iter().map(|work| row(work, 1)),
        );
    } else if !turns.is_empty() {
        let rows = (1..=options.limit).zip(&turns);
        let rows = rows.map(|(number, turn)| {
            [
                vec![number.to_string()],
                row(&turn.whole(), turn.calls.len()),
            ]
            .concat()
        });
        output::table(&["", "Id", "Time", "Call", "Changes"], rows);
    }
}

fn restore(
    choice: &Choice,
    config: &Config,
    global: &Global,
    options: &Options,
) -> Result<ExitCode> {
    let copies = undo::copies(config);
    global.tell(view::preview(&copies, choice, Language::En));
    let diff = options.diff.then(|| view::diff(&copies, choice));
    let question = "Put this back? What is there now is kept first.";
    let restored = if diff.is_none() && is_agreed(question, global, options)? {
        Some(undo::restore(config, choice)?)
    } else {
        None
    };
    if global.json {
        output::json(&json!({"call": as_json(&choice.work), "restored": restored, "diff": diff}));
    } else if let Some(diff) = diff {
        output::write(diff.as_bytes());
    }
    let Some(mut restored) = restored else {
        return Ok(ExitCode::SUCCESS);
    };
    // The preview has just told of them.
    restored.left_behind.clear();
    global.tell(view::outcome(&restored, "clawhooks undo", Language::En));
    Ok(if restored.failures.is_empty() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn as_json(work: &LostWork) -> Value {
    let (made, old): (Vec<_>, Vec<_>) = work.entries.iter().partition(|entry| entry.is_new());
    let paths = |entries: Vec<&Entry>| -> Value {
        entries
            .iter()
            .map(|entry| entry.path().to_string_lossy())
            .collect()
    };
    json!({
        "id": work.id,
        "turn": work.turn(),
        "time": work.time,
        "agent": work.agent,
        "call": work.call,
        "paths": paths(old),
        "made": paths(made),
        "commits": work.commits,
        "notKept": work.first_gap(),
        "undone": work.is_undone,
    })
}
