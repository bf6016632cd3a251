//! `clawhooks audit show`

use serde_json::json;

use crate::app::cli::global::Global;
use crate::app::cli::output;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::text::{self, counted};
use crate::builtin::audit::review::{Entry, Snapshot, Story};

const SENTENCE_CHARS: usize = 200;

pub fn run(global: &Global, snapshot: &Snapshot, seq: u64) -> Result<()> {
    let Some(story) = Story::of(snapshot, seq)? else {
        return Err(Diagnostic::new(format!("no record has the number {seq}"))
            .fix("`clawhooks audit` shows the numbers"));
    };
    if global.json {
        output::json(
            &json!({"record": story.record, "turn": story.turn, "omitted": story.omitted}),
        );
        return Ok(());
    }
    let record = story.record.entry();
    output::say(format!(
        "Record {seq}, {}\n{}\n",
        record.local_time(),
        record.sentence()
    ));
    for (name, field) in record.fields() {
        if !matches!(name.as_str(), "timestamp" | "action") && field.json() != Some("[]") {
            output::say(format!(
                "  {}: {}",
                text::one_line(&name),
                text::one_line(&field.text())
            ));
        }
    }
    let entries: Vec<Entry> = story.turn.iter().map(|stored| stored.entry()).collect();
    let starter = entries.first().unwrap_or(&record);
    let size = counted(entries.len() + story.omitted, "record");
    output::say(format!(
        "\nIts turn was started by {}, and has {size}:\n",
        starter.who()
    ));
    output::table(
        &["", "Time", "Seq", "What"],
        entries.iter().flat_map(|entry| rows(entry, &record)),
    );
    if story.omitted > 0 {
        output::say(format!(
            "{} further away are not shown.",
            counted(story.omitted, "record")
        ));
    }
    Ok(())
}

/// A record's row, and one for the question or the reason that a guard gave.
fn rows(entry: &Entry, shown: &Entry) -> Vec<Vec<String>> {
    let mark = if entry.seq.text() == shown.seq.text() {
        ">"
    } else {
        ""
    };
    let sentence = text::clip(&entry.sentence(), SENTENCE_CHARS).into();
    let mut rows = vec![vec![
        mark.into(),
        entry.local_time(),
        entry.seq.text().into(),
        sentence,
    ]];
    if let Some(reason) = entry.fields().get("reason") {
        let label = if entry.action.text() == "hold" {
            "Question"
        } else {
            "Reason"
        };
        let words = reason
            .text()
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        rows.push(vec![
            String::new(),
            String::new(),
            String::new(),
            format!("  {label}: {words}"),
        ]);
    }
    rows
}
