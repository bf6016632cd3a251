//! The page's records, grouped by turn.

use std::collections::HashMap;

use serde::Serialize;

use crate::base::text;
use crate::builtin::audit::review::{Entry, Finding, StoredEntry, TurnMark};

const SENTENCE_CHARS: usize = 2000;

#[derive(Serialize)]
pub struct PageTurn {
    who: String,
    session: String,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    /// Its index among the page's records, for links to it.
    anchor: usize,
    time: String,
    seq: String,
    action: String,
    sentence: String,
    /// The class that colours it.
    state: &'static str,
    /// The indexes of the findings that rest on it.
    findings: Vec<usize>,
}

/// Newest turn first, and in a turn the oldest record first.
pub fn group(records: &[StoredEntry], findings: &[&Finding]) -> Vec<PageTurn> {
    let mut turns: Vec<PageTurn> = Vec::new();
    let mut open: HashMap<String, (TurnMark, usize)> = HashMap::new();
    for (anchor, record) in records.iter().enumerate() {
        let entry = record.entry();
        let mark = TurnMark::of(&entry);
        let index = match open.get(mark.key()) {
            Some((last, index)) if last.is_followed_by(&mark) => *index,
            _ => {
                let session = text::one_line(&entry.session_key.text()).into();
                turns.push(PageTurn {
                    who: entry.who(),
                    session,
                    rows: Vec::new(),
                });
                turns.len() - 1
            }
        };
        turns[index].rows.push(row(anchor, &entry, findings));
        open.insert(mark.key().into(), (mark, index));
    }
    turns.reverse();
    turns
}

fn row(anchor: usize, entry: &Entry, findings: &[&Finding]) -> Row {
    let state = match (entry.is_failure(), entry.is_denial()) {
        (true, _) => "failed",
        (_, true) => "denied",
        _ => "plain",
    };
    Row {
        anchor,
        time: entry.local_time(),
        seq: text::one_line(&entry.seq.text()).into(),
        action: text::one_line(&entry.action.text()).into(),
        sentence: text::clip(&entry.sentence(), SENTENCE_CHARS).into(),
        state,
        findings: (0..findings.len())
            .filter(|index| findings[*index].rests_on(entry))
            .collect(),
    }
}
