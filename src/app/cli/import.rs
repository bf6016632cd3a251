//! `clawhooks memory import`

use std::process::ExitCode;

use indicatif::{HumanBytes, ProgressBar};
use serde_json::json;

use super::global::Global;
use super::{ask, output};
use crate::app::ops::ImportPlan;
use crate::base::diagnostic::Result;
use crate::base::text::counted;

pub fn run(global: &Global, yes: bool) -> Result<ExitCode> {
    let plan = ImportPlan::new(&global.installation()?.config);
    let is_agreed = !plan.report.transcripts.is_empty() && offer(global, &plan, yes)?;
    if plan.report.transcripts.is_empty() {
        global.tell("There is nothing new to import.");
    }
    let report = if is_agreed {
        let bar = ProgressBar::no_length();
        plan.run(|done, total| {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
        })
    } else {
        plan.report
    };
    if global.json {
        output::json(&json!({
            "imported": is_agreed,
            "transcripts": report.transcripts,
            "bytes": report.bytes,
            "saved": report.saved,
            "problems": report.problems,
        }));
        return Ok(ExitCode::SUCCESS);
    }
    report
        .problems
        .iter()
        .for_each(|problem| output::problem("passed over", problem));
    if is_agreed {
        output::say(format!(
            "Saved {}. Try `clawhooks memory search WORDS`.",
            counted(report.saved, "conversation")
        ));
    }
    Ok(ExitCode::SUCCESS)
}

fn offer(global: &Global, plan: &ImportPlan, yes: bool) -> Result<bool> {
    let hosts: Vec<_> = plan
        .report
        .transcripts
        .iter()
        .map(|(host, count)| format!("{} of {host}", counted(*count, "transcript")))
        .collect();
    global.tell(format!(
        "Notes can be made from {} ({}).",
        hosts.join(" and "),
        HumanBytes(plan.report.bytes)
    ));
    global.tell("Secrets are masked, and what was off the record or forgotten stays out. No rules are made.");
    let is_agreed = yes || (ask::is_possible(global) && ask::confirm("Import them?")?);
    if !is_agreed {
        global.tell("Nothing was imported. `clawhooks memory import --yes` does it.");
    }
    Ok(is_agreed)
}
