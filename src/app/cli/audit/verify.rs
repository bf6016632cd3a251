//! `clawhooks audit verify`

use std::process::ExitCode;

use super::feedback::progress;
use crate::app::cli::global::Global;
use crate::app::cli::output;
use crate::base::diagnostic::Result;
use crate::base::text::counted;
use crate::builtin::audit::review::{Hash, Snapshot, Verification};

pub fn run(global: &Global, snapshot: &Snapshot, kept: Option<Hash>) -> Result<ExitCode> {
    let verification = Verification::of(snapshot, kept, &progress(snapshot, "Verifying"))?;
    if global.json {
        output::json(&verification);
    } else {
        output::say(headline(&verification));
        for remark in remarks(&verification) {
            output::say(remark);
        }
        if kept.is_some() && verification.ok {
            output::say("The head that you kept is in the chain.");
        }
    }
    Ok(if verification.ok {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

pub fn headline(verification: &Verification) -> String {
    match (verification.ok, verification.records) {
        (false, _) => "The chain is broken.".into(),
        (true, 0) => "There are no chained records to check.".into(),
        (true, records) => format!("The chain is intact: {}.", counted(records, "record")),
    }
}

/// All else that there is to say, the worst first.
pub fn remarks(verification: &Verification) -> Vec<String> {
    let mut remarks: Vec<_> = verification
        .problems
        .iter()
        .map(|problem| problem.detail.to_string())
        .collect();
    let counts = [
        (verification.more_problems, "more problem", " not shown"),
        (
            verification.unchained,
            "unchained record",
            ", as OpenClaw's own logger writes them: nothing vouches for those",
        ),
        (verification.torn, "torn line", ""),
        (verification.unreadable, "bad line", ""),
    ];
    let present = counts.into_iter().filter(|(count, ..)| *count > 0);
    remarks.extend(present.map(|(count, noun, more)| format!("{}{more}.", counted(count, noun))));
    remarks.extend(
        verification
            .notes
            .iter()
            .map(|note| format!("note: {note}")),
    );
    if verification.pruned_through > 0 {
        remarks.push(format!(
            "The retention has deleted the records up to number {}.",
            verification.pruned_through
        ));
    }
    remarks.extend(verification.head.iter().map(|head| format!("head: {head}")));
    remarks
}
