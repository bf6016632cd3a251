//! `clawhooks rules`

use std::process::ExitCode;

use clap::{Args, Subcommand};
use serde_json::json;

use super::global::Global;
use super::output;
use crate::app::ops::rules::{self, Rules};
use crate::base::diagnostic::Result;
use crate::base::language::Language;
use crate::base::text::one_line;

#[derive(Args)]
pub struct Options {
    /// The session's key [default: the project's open session, or agent:AGENT:main]
    #[arg(long, global = true, value_name = "KEY")]
    session: Option<String>,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// List the rules in force here, and what each stops
    #[command(alias = "show")]
    List,
    /// End a rule for you alone. No file is edited
    Drop {
        /// The rule's number in the list, or a part of its words
        rule: String,
    },
    /// Take back a drop, and all that a rule was told to always allow
    Restore {
        /// The rule's number in the list, or a part of its words
        rule: String,
    },
}

pub fn run(global: &Global, options: &Options) -> Result<ExitCode> {
    let (folder, session) = (std::env::current_dir()?, options.session.as_deref());
    let installation = global.installation_in(&folder)?;
    let (field, words, done) = match &options.action {
        None | Some(Action::List) => {
            return Ok(list(global, &rules::list(&installation, session, &folder)));
        }
        Some(Action::Drop { rule }) => (
            "dropped",
            rules::drop(&installation, session, &folder, rule)?,
            "Dropped",
        ),
        Some(Action::Restore { rule }) => (
            "restored",
            rules::restore(&installation, session, &folder, rule)?,
            "Holds again",
        ),
    };
    if global.json {
        output::json(&json!({field: words}));
    } else {
        output::say(format!("{done}: {}", one_line(&words)));
    }
    Ok(ExitCode::SUCCESS)
}

fn list(global: &Global, all: &Rules) -> ExitCode {
    if global.json {
        output::json(all);
    } else {
        if all.rules.is_empty() {
            output::say(
                "No rules are in force here. Say one in the chat, or write it in .clawhooks/rules.yaml.",
            );
        }
        for rule in &all.rules {
            output::say(format!(
                "{:3}  {}",
                rule.number,
                one_line(&rule.says.replace('\n', " "))
            ));
            output::say(format!(
                "     {} · {}",
                one_line(&rule.source),
                one_line(&rule.standing(Language::En))
            ));
        }
        all.problems.iter().for_each(output::error);
    }
    if all.problems.is_empty() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    }
}
