//! `clawhooks audit`

mod feedback;
mod files;
mod filters;
mod page;
mod page_turns;
mod records;
mod rows;
mod show;
mod stats;
mod timeline;
mod verify;

use std::process::ExitCode;

use clap::{Args, Subcommand};

use super::global::Global;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::builtin::audit::review::{Hash, Snapshot};
use feedback::warn;
use filters::Filters;
use records::{Format, Listing};

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    listing: Listing,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Check that no record was changed, removed, repeated or moved
    Verify {
        /// A head that an earlier `verify` printed; its record must still be in the chain
        #[arg(long, value_name = "HASH")]
        head: Option<Hash>,
    },
    /// Count by day, sender and tool, and point out what is unusual
    Stats(Box<Filters>),
    /// Tell one record's story: its turn, who started it, and the calls around it
    Show {
        /// The record's number, from the Seq column
        seq: u64,
    },
    /// List the files that were written or deleted, by whom and when
    Files {
        /// Only the newest N [default: 100 in a table, else all]
        #[arg(long, short = 'n', value_name = "N")]
        limit: Option<usize>,
        #[command(flatten)]
        filters: Box<Filters>,
    },
}

pub fn run(global: &Global, Options { listing, command }: &Options) -> Result<ExitCode> {
    if command.is_some() && *listing != Listing::with_scope_of(listing) {
        let problem = Diagnostic::new("options before a subcommand would be ignored");
        return Err(problem
            .fix("put filters after `stats` or `files`; `verify` always checks the whole log"));
    }
    let format = match (global.json, listing.format) {
        (true, None | Some(Format::Json)) => Format::Json,
        (true, _) => {
            return Err(
                Diagnostic::new("--json and --format ask for different things").fix("drop one"),
            );
        }
        (false, format) => format.unwrap_or(Format::Table),
    };
    let snapshot = Snapshot::take(&global.places())?;
    for path in &snapshot.compressed {
        warn(
            Diagnostic::new("a compressed file is not read")
                .in_file(path)
                .fix("unpack it where it is"),
        );
    }
    // The page and `verify` say it themselves.
    let checks_chain = format == Format::Html || matches!(command, Some(Command::Verify { .. }));
    if !checks_chain && let Some(problem) = snapshot.chain_problem(&global.places())? {
        warn(problem);
    }
    match command {
        Some(Command::Show { seq }) => show::run(global, &snapshot, *seq),
        Some(Command::Files { limit, filters }) => {
            files::run(global, &snapshot, filters.checked(global)?, *limit)
        }
        Some(Command::Verify { head }) => return verify::run(global, &snapshot, *head),
        Some(Command::Stats(filters)) => stats::run(global, &snapshot, &filters.checked(global)?),
        None if format == Format::Html && listing.follow => {
            Err(Diagnostic::new("a page cannot follow the log")
                .fix("drop --follow, or use another format"))
        }
        None if format == Format::Html => page::run(
            global,
            &snapshot,
            &listing.filters.checked(global)?,
            listing.limit,
        ),
        None => records::run(global, snapshot, listing, format),
    }?;
    Ok(ExitCode::SUCCESS)
}
