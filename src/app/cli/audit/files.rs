//! `clawhooks audit files`

use std::ops::ControlFlow;

use indexmap::IndexMap;

use super::feedback::{no_records, progress, warn_of};
use crate::app::cli::global::Global;
use crate::app::cli::output;
use crate::base::diagnostic::Result;
use crate::builtin::audit::review::{Entry, FileChange, Filter, Search, Snapshot};

const TABLE_LIMIT: usize = 100;
pub const HEADER: [&str; 5] = ["Time", "Seq", "Who", "Change", "File"];

pub fn run(
    global: &Global,
    snapshot: &Snapshot,
    filter: Filter,
    limit: Option<usize>,
) -> Result<()> {
    let progress = progress(snapshot, "Searching");
    let search = Search::new(snapshot, filter, &progress)?;
    if global.json && limit.is_none() {
        let collect =
            |changes: &mut Vec<_>, entry: &Entry| changes.extend(FileChange::all_in(entry));
        let bad = search.each(&snapshot.blocks(), collect, |_, changes| {
            print_json_lines(&changes);
            ControlFlow::Continue(())
        })?;
        return warn_of(&bad, snapshot);
    }
    let changes = search.newest_of(limit.unwrap_or(TABLE_LIMIT), FileChange::all_in)?;
    drop(progress);
    if global.json {
        print_json_lines(&changes);
    } else if changes.is_empty() {
        output::say(if snapshot.bytes() == 0 {
            no_records(snapshot)
        } else {
            "No file was written or deleted.".into()
        });
    } else {
        super::rows::table(&HEADER, row_for_each_file(&changes));
        if limit.is_none() && changes.len() == TABLE_LIMIT {
            output::aside(format!(
                "These are the newest {TABLE_LIMIT}. --limit shows more."
            ));
        }
    }
    Ok(())
}

/// Its latest change, and how many there were.
fn row_for_each_file(changes: &[FileChange]) -> Vec<Vec<String>> {
    let mut latest = IndexMap::new();
    for change in changes.iter().rev() {
        latest.entry(&change.path).or_insert((change, 0)).1 += 1;
    }
    let row = |(change, count): &(&FileChange, usize)| {
        let mut row = cells(change);
        if *count > 1 {
            row[3] += &format!(", last of {count}");
        }
        row
    };
    latest.values().rev().map(row).collect()
}

pub fn cells(file: &FileChange) -> Vec<String> {
    let doubt = if file.outcome == "error" {
        "? (call failed)"
    } else {
        ""
    };
    let seq = file.seq.map(|seq| seq.to_string()).unwrap_or_default();
    let path = crate::base::text::one_line(&file.path).into();
    vec![
        file.local_time.clone(),
        seq,
        file.who.clone(),
        format!("{}{doubt}", file.change),
        path,
    ]
}

fn print_json_lines(changes: &[FileChange]) {
    for change in changes {
        output::say(serde_json::json!(change));
    }
}
