//! `clawhooks audit verify`

use std::process::ExitCode;

use super::progress;
use crate::audit::review::{Hash, Snapshot, Verdict};
use crate::cli::{Global, output};
use crate::diagnostic::Result;
use crate::text::counted;

pub fn run(global: &Global, snapshot: &Snapshot, kept: Option<Hash>) -> Result<ExitCode> {
    let verdict = Verdict::of(snapshot, kept, &progress(snapshot, "Verifying"))?;
    if global.json {
        output::json(&verdict);
    } else {
        output::say(headline(&verdict));
        remarks(&verdict).iter().for_each(output::say);
        if kept.is_some() && verdict.ok {
            output::say("The head that you kept is in the chain.");
        }
    }
    Ok(if verdict.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

pub fn headline(verdict: &Verdict) -> String {
    match (verdict.ok, verdict.records) {
        (false, _) => "The chain is broken.".into(),
        (true, 0) => "There are no chained records to check.".into(),
        (true, records) => format!("The chain is intact: {}.", counted(records, "record")),
    }
}

/// All else that there is to say, the worst first.
pub fn remarks(verdict: &Verdict) -> Vec<String> {
    let mut remarks: Vec<_> = verdict.problems.iter().map(|problem| problem.detail.to_string()).collect();
    let counts = [
        (verdict.more_problems, "more problem", " not shown"),
        (verdict.unchained, "unchained record", ", as OpenClaw's own logger writes them: nothing vouches for those"),
        (verdict.torn, "torn line", ""),
        (verdict.unreadable, "bad line", ""),
    ];
    let present = counts.into_iter().filter(|(count, ..)| *count > 0);
    remarks.extend(present.map(|(count, noun, more)| format!("{}{more}.", counted(count, noun))));
    remarks.extend(verdict.notes.iter().map(|note| format!("note: {note}")));
    if verdict.pruned_through > 0 {
        remarks.push(format!("The retention has deleted the records up to number {}.", verdict.pruned_through));
    }
    remarks.extend(verdict.head.iter().map(|head| format!("head: {head}")));
    remarks
}
