//! The options that pick records.

use clap::Args;

use crate::app::cli::global::{Global, ProjectOption};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::builtin::audit::review::Filter;
use crate::builtin::audit::review::times::parse_time;

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    /// From this time: 2h, 7d, today, tuesday, "yesterday 22:00", 2027-01-31, "2027-01-31 14:00"
    #[arg(long, value_name = "TIME", value_parser = checked_time)]
    since: Option<String>,
    /// Up to this time; a day counts in full
    #[arg(long, value_name = "TIME", value_parser = checked_time)]
    until: Option<String>,
    /// Such as new, reset, tool_call, block or hook_failure
    #[arg(long, value_delimiter = ',')]
    action: Vec<String>,
    /// A whole session key
    #[arg(long, value_name = "KEY")]
    session: Vec<String>,
    /// A sender's id
    #[arg(long, value_name = "ID", allow_negative_numbers = true)]
    sender: Vec<String>,
    /// A channel, such as telegram
    #[arg(long, value_delimiter = ',')]
    source: Vec<String>,
    /// A tool's name
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    tool: Vec<String>,
    /// Only tool calls and hooks that failed
    #[arg(long)]
    failed: bool,
    /// Plain text in any value, in any letter case
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    grep: Option<String>,
    #[command(flatten)]
    pub(super) project: ProjectOption,
}

impl Filters {
    pub fn checked(&self, global: &Global) -> Result<Filter> {
        // The owner's zone is not known yet when the options are parsed.
        let span = |written: &Option<String>| parse_time(written.as_ref()?).ok();
        let (since, until) = (
            span(&self.since).map(|it| *it.start()),
            span(&self.until).map(|it| *it.end()),
        );
        if since.zip(until).is_some_and(|(since, until)| since > until) {
            return Err(Diagnostic::new("--since is later than --until").fix("swap them"));
        }
        let action = |written: &String| {
            written
                .trim_start_matches("command:")
                .trim_start_matches('/')
                .into()
        };
        Ok(Filter {
            since,
            until,
            actions: self.action.iter().map(action).collect(),
            sessions: self.session.clone(),
            // The log also knows agents that are gone, and must be readable with a broken config.
            agents: match self.project.resolve(global) {
                Ok((installation, Some(_))) => installation.all_ids(),
                _ => global.agent.iter().cloned().collect(),
            },
            senders: self.sender.clone(),
            sources: self.source.clone(),
            tools: self.tool.clone(),
            failed: self.failed,
            grep: self.grep.clone(),
            ..Filter::default()
        })
    }
}

fn checked_time(written: &str) -> Result<String, &'static str> {
    parse_time(written).map(|_| written.into())
}
