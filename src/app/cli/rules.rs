//! `clawhooks rules`

use std::process::ExitCode;

use clap::{Args, Subcommand};
use serde_json::json;

use super::global::{Global, host_named};
use super::{learn, output, replay};
use crate::app::ops::rules::{self, Rules};
use crate::base::diagnostic::Result;
use crate::base::text::one_line;
use crate::hosts::{HOSTS, KnownHost};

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
    /// Take in checks that a model has written, for rules in an instruction file or in the owner's own words
    #[command(after_long_help = rules::format_help())]
    Add {
        /// One check or a list, as JSON. `-` reads them from standard input
        checks: String,
    },
    /// Have a model turn the instruction files into checks
    Learn {
        /// Only print what the model would be asked
        #[arg(long)]
        request: bool,
        /// The host whose command is run [default: the one that works here]
        #[arg(long, value_name = "HOST", ignore_case = true, value_parser = host_named(&HOSTS[1..]))]
        with: Option<&'static dyn KnownHost>,
        /// Ask nothing
        #[arg(short, long)]
        yes: bool,
    },
    /// Show what the rules and the guard would have stopped in past sessions
    Replay {
        /// Every project and agent, each under its own rules
        #[arg(long)]
        all: bool,
    },
}

pub fn run(global: &Global, options: &Options) -> Result<ExitCode> {
    let (folder, session) = (std::env::current_dir()?, options.session.as_deref());
    let installation = global.installation_for_rules(&folder)?;
    let (field, words, done) = match &options.action {
        None | Some(Action::List) => {
            return Ok(list(global, &rules::list(&installation, session, &folder)));
        }
        Some(Action::Add { checks }) => return learn::add(global, &installation, session, checks),
        Some(Action::Learn { request: true, .. }) => {
            return learn::print_request(global, &installation, session);
        }
        Some(Action::Learn { with, yes, .. }) => {
            return learn::run(global, &installation, *with, *yes);
        }
        Some(Action::Replay { all }) => return Ok(replay::run(global, &installation, *all)),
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
        all.rules.iter().for_each(learn::print_rule);
        if !all.unread.is_empty() {
            let names: Vec<_> = all
                .unread
                .iter()
                .map(|name| name.display().to_string())
                .collect();
            output::prose(format!(
                "\nNot yet read for rules to enforce: {}. `clawhooks rules learn` does that.",
                one_line(&names.join(", "))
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
