//! A record as a row: for people, and for a spreadsheet.

use std::borrow::Cow;

use crate::app::cli::output;
use crate::base::text;
use crate::builtin::audit::review::Entry;
use crate::model::event::iso_time;

pub const HEADER: [&str; 4] = ["Time", "Seq", "Who", "What"];
const WHO_CHARS: usize = 60;

/// The cells under [`HEADER`], each on one line. The sentence has at most `limit` characters.
pub fn cells(entry: &Entry, limit: usize) -> Vec<String> {
    let seq = text::one_line(&text::clip(&entry.seq.text(), WHO_CHARS)).into();
    vec![
        entry.local_time(),
        seq,
        text::clip(&entry.who(), WHO_CHARS).into(),
        text::abridge(&entry.sentence(), limit),
    ]
}

/// Cells as one line, where there is no table to line them up with.
pub fn line(cells: &[String]) -> String {
    cells
        .iter()
        .map(String::as_str)
        .filter(|cell| !cell.is_empty())
        .collect::<Vec<_>>()
        .join("  ")
}

const CSV_FIELDS: [&str; 12] = [
    "action",
    "sessionKey",
    "senderId",
    "source",
    "tool",
    "outcome",
    "durationMs",
    "args",
    "error",
    "hook",
    "stage",
    "reason",
];

/// The byte-order mark makes Excel read it as UTF-8.
pub fn csv_header() -> String {
    format!(
        "\u{feff}timestamp,{},agentId,localTime,seq,other\n",
        CSV_FIELDS.join(",")
    )
}

pub fn csv_row(entry: &Entry) -> Vec<String> {
    let mut fields = entry.fields();
    let known = CSV_FIELDS.map(|name| fields.shift_remove(name).unwrap_or_default().text());
    fields.retain(|name, _| !matches!(name.as_str(), "timestamp" | "agentId"));
    let other: Vec<_> = fields
        .iter()
        .map(|(name, field)| format!("{name}={}", field.text()))
        .collect();
    let rest = [
        entry.agent(),
        entry.local_time().into(),
        entry.seq.text(),
        other.join("  ").into(),
    ];
    [iso_time(&entry.time).into()]
        .into_iter()
        .chain(known)
        .chain(rest)
        .map(|cell: Cow<str>| as_text(&cell))
        .collect()
}

/// A spreadsheet runs a cell that starts like a formula, and rounds a long id. An apostrophe stops both.
fn as_text(cell: &str) -> String {
    let cell = text::one_line(cell);
    let is_formula = cell
        .trim_start()
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let is_long_number = cell.len() > 15 && cell.bytes().all(|byte| byte.is_ascii_digit());
    if is_formula || is_long_number {
        format!("'{cell}")
    } else {
        cell.into()
    }
}

/// A table in which the column `Who` gives way to one line, if it never changes.
pub fn table(header: &[&str], mut rows: Vec<Vec<String>>) {
    const MIN_ROWS: usize = 5;
    let mut header = header.to_vec();
    if let Some(column) = header.iter().position(|name| *name == "Who")
        && rows.len() >= MIN_ROWS
        && rows.iter().all(|row| row[column] == rows[0][column])
    {
        output::say(format!("All by {}.", rows[0][column]));
        header.remove(column);
        rows.iter_mut().for_each(|row| drop(row.remove(column)));
    }
    output::table(&header, rows);
}
