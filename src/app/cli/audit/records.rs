//! Prints the records that match, and follows the log.

use std::io::IsTerminal;
use std::ops::ControlFlow;
use std::time::Duration;

use clap::{Args, ValueEnum};

use super::feedback::{no_records, progress, warn, warn_of};
use super::filters::Filters;
use super::rows;
use crate::app::cli::global::Global;
use crate::app::cli::output;
use crate::base::diagnostic::Result;
use crate::base::files::Stamp;
use crate::builtin::audit::review::{BadLines, Block, Entry, Filter, Search, Snapshot};

const TABLE_LIMIT: usize = 20;
const CELL_CHARS: usize = 160;
/// A longer table is printed in pieces, each with its own header and widths.
const TABLE_PIECE_ROWS: usize = 1000;
const FOLLOW_INTERVAL: Duration = Duration::from_millis(200);

#[derive(Args, Default, PartialEq)]
pub struct Listing {
    /// Only the newest N [default: 20 in a table, 2000 in a page, else all]
    #[arg(long, short = 'n', value_name = "N")]
    pub limit: Option<usize>,
    /// Go on printing records as they are written
    #[arg(long, short)]
    pub follow: bool,
    /// [default: table]
    #[arg(long, value_enum)]
    pub format: Option<Format>,
    #[command(flatten)]
    pub filters: Filters,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Table,
    Csv,
    /// One self-contained page, with a timeline, findings and the chain's state
    Html,
    /// JSON Lines, like --json
    Json,
}

pub fn run(global: &Global, snapshot: Snapshot, listing: &Listing, format: Format) -> Result<()> {
    let filter = listing.filters.checked(global)?;
    let limit = listing
        .limit
        .or((format == Format::Table).then_some(TABLE_LIMIT));
    let mut printer = Printer {
        format,
        is_following: listing.follow,
        printed: 0,
        rows: Vec::new(),
    };
    if format == Format::Csv {
        output::write(rows::csv_header().as_bytes());
    }
    let bad = match limit {
        Some(limit) => {
            let (blocks, bad) =
                Search::new(&snapshot, filter.clone(), &progress(&snapshot, "Searching"))?
                    .newest(limit)?;
            printer.print(&Search::new(&snapshot, filter.clone(), &|_| {})?, &blocks)?;
            bad
        }
        None => {
            // A bar would run into records that go to the same terminal.
            let bar = (!std::io::stdout().is_terminal()).then(|| progress(&snapshot, "Searching"));
            let advance = |block: &Block| {
                if let Some(bar) = &bar {
                    bar(block);
                }
            };
            printer.print(
                &Search::new(&snapshot, filter.clone(), &advance)?,
                &snapshot.blocks(),
            )?
        }
    };
    warn_of(&bad, &snapshot)?;
    if listing.follow {
        return follow(global, snapshot, &filter, printer);
    }
    match (format, printer.printed) {
        (Format::Table, 0) => output::say(no_records(&snapshot)),
        (Format::Table, TABLE_LIMIT) if listing.limit.is_none() => {
            output::aside(format!(
                "These are the newest {TABLE_LIMIT}. --limit shows more."
            ));
        }
        _ => {}
    }
    Ok(())
}

fn follow(
    global: &Global,
    mut seen: Snapshot,
    filter: &Filter,
    mut printer: Printer,
) -> Result<()> {
    loop {
        let stamp = Stamp::of(seen.path());
        let now = Snapshot::take(&global.places())?;
        let blocks = now.blocks_since(&seen).unwrap_or_else(|| {
            warn("the log was cut or replaced; going on from the start of its newest file");
            now.newest_blocks()
        });
        warn_of(
            &printer.print(&Search::new(&now, filter.clone(), &|_| {})?, &blocks)?,
            &now,
        )?;
        seen = now;
        while stamp.is_current() {
            std::thread::sleep(FOLLOW_INTERVAL);
        }
    }
}

struct Printer {
    format: Format,
    is_following: bool,
    /// Rows of the table so far.
    printed: usize,
    rows: Vec<Vec<String>>,
}

impl Printer {
    fn print(&mut self, search: &Search, blocks: &[Block]) -> Result<BadLines> {
        let write = |bytes: &[u8]| {
            output::write(bytes);
            ControlFlow::Continue(())
        };
        match self.format {
            Format::Json => search.each(blocks, add_json_line, |_, lines| write(&lines)),
            Format::Csv => {
                search.each(blocks, CsvLines::add, |_, lines| write(&lines.into_bytes()))
            }
            Format::Table | Format::Html => self.print_table(search, blocks),
        }
    }

    fn print_table(&mut self, search: &Search, blocks: &[Block]) -> Result<BadLines> {
        let add_row = |rows: &mut Vec<_>, entry: &Entry| rows.push(rows::cells(entry, CELL_CHARS));
        let bad = search.each(blocks, add_row, |_, rows| {
            self.rows.extend(rows);
            if self.rows.len() >= TABLE_PIECE_ROWS {
                self.flush_table();
            }
            ControlFlow::Continue(())
        })?;
        self.flush_table();
        Ok(bad)
    }

    fn flush_table(&mut self) {
        let rows = std::mem::take(&mut self.rows);
        let is_first = self.printed == 0;
        self.printed += rows.len();
        if self.is_following && !is_first {
            for row in &rows {
                output::say(rows::line(row));
            }
        } else if !rows.is_empty() {
            if self.is_following {
                output::table(&rows::HEADER, rows)
            } else {
                rows::table(&rows::HEADER, rows)
            }
        }
    }
}

fn add_json_line(lines: &mut Vec<u8>, entry: &Entry) {
    lines.extend_from_slice(entry.json().as_bytes());
    lines.push(b'\n');
}

struct CsvLines(csv::Writer<Vec<u8>>);

impl Default for CsvLines {
    fn default() -> Self {
        // With every cell in quotes, a spreadsheet that splits at semicolons cannot start a new one in it.
        Self(
            csv::WriterBuilder::new()
                .quote_style(csv::QuoteStyle::Always)
                .from_writer(Vec::new()),
        )
    }
}

impl CsvLines {
    fn add(&mut self, entry: &Entry) {
        self.0
            .write_record(rows::csv_row(entry))
            .expect("rows of one length go into memory");
    }

    fn into_bytes(self) -> Vec<u8> {
        self.0.into_inner().expect("a Vec takes any bytes")
    }
}

impl Listing {
    /// One with no option but `--all`, which reaches here from a subcommand too.
    pub fn with_scope_of(other: &Self) -> Self {
        let mut listing = Self::default();
        listing.filters.project = other.filters.project.clone();
        listing
    }
}
