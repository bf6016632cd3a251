//! `clawhooks audit`

mod filters;
mod page;
mod records;
mod rows;
mod stats;
mod timeline;
mod verify;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use clap::{Args, Subcommand, ValueEnum};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use super::global::Global;
use crate::audit::review::{BadLines, Block, Hash, Snapshot};
use crate::diagnostic::{Diagnostic, Result};
use crate::text;
use filters::Filters;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    listing: Listing,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Args, Default, PartialEq)]
struct Listing {
    /// Only the newest N [default: 20 in a table, 2000 in a page, else all]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Go on printing records as they are written
    #[arg(long, short)]
    follow: bool,
    /// [default: table]
    #[arg(long, value_enum)]
    format: Option<Format>,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    Table,
    Csv,
    /// One self-contained page, with a timeline, findings and the chain's state
    Html,
    /// JSON Lines, like --json
    Json,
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
}

pub fn run(global: &Global, Options { listing, command }: &Options) -> Result<ExitCode> {
    if command.is_some() && *listing != Listing::default() {
        let problem = Diagnostic::new("options before `stats` or `verify` would be ignored");
        return Err(problem.fix("put filters after `stats`; `verify` always checks the whole log"));
    }
    let format = match (global.json, listing.format) {
        (true, None | Some(Format::Json)) => Format::Json,
        (true, _) => return Err(Diagnostic::new("--json and --format ask for different things").fix("drop one")),
        (false, format) => format.unwrap_or(Format::Table),
    };
    let snapshot = Snapshot::take(&global.places())?;
    for path in &snapshot.compressed {
        warn(Diagnostic::new("a compressed file is not read").in_file(path).fix("unpack it where it is"));
    }
    match command {
        Some(Command::Verify { head }) => return verify::run(global, &snapshot, *head),
        Some(Command::Stats(filters)) => stats::run(global, &snapshot, &filters.checked(global)?),
        None if format == Format::Html && listing.follow => {
            Err(Diagnostic::new("a page cannot follow the log").fix("drop --follow, or use another format"))
        }
        None if format == Format::Html => page::run(&snapshot, &listing.filters.checked(global)?, listing.limit),
        None => records::run(global, snapshot, listing, format),
    }?;
    Ok(ExitCode::SUCCESS)
}

/// On standard error, so that the records can go to a file or a program.
fn warn(problem: impl std::fmt::Display) {
    super::output::aside(format!("warning: {problem}"));
}

fn warn_of(bad: &BadLines, snapshot: &Snapshot) -> Result<()> {
    if bad.count > 0 {
        let examples: String = bad.examples(snapshot)?.iter().map(|example| format!("\n  {example}")).collect();
        warn(format!("passed over {}{examples}", text::counted(bad.count, "bad line")));
    }
    Ok(())
}

fn no_records(snapshot: &Snapshot) -> String {
    match snapshot.bytes() == 0 {
        true => format!(
            "No records in {} yet. `clawhooks enable command-logger` starts the log.",
            snapshot.path().display()
        ),
        false => "No records match.".into(),
    }
}

/// Shows how far a pass over the log is, on a terminal and once it has taken a while. Drop it to clear it.
fn progress(snapshot: &Snapshot, doing: &'static str) -> impl Fn(&Block) + use<> {
    const QUIET: Duration = Duration::from_millis(300);
    let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes} of {total_bytes}").expect("a valid template");
    let bar = ProgressBar::with_draw_target(Some(snapshot.bytes()), ProgressDrawTarget::hidden());
    let bar = bar.with_style(style).with_message(doing).with_finish(ProgressFinish::AndClear);
    let (started, shown) = (Instant::now(), std::sync::Once::new());
    move |block| {
        if started.elapsed() > QUIET {
            shown.call_once(|| bar.set_draw_target(ProgressDrawTarget::stderr()));
        }
        bar.inc(block.bytes());
    }
}
