//! `clawhooks audit stats`

use super::feedback::{no_records, progress, warn_of};
use super::rows;
use crate::app::cli::global::Global;
use crate::app::cli::output;
use crate::app::ops;
use crate::base::diagnostic::Result;
use crate::base::language::Language;
use crate::base::text::{self, counted};
use crate::builtin::audit::review::{Digest, Filter, Finding, NameCounts, Snapshot, Stats};
use crate::model::config::Zone;

const LINES_IN_PART: usize = 5;
const SHOWN_DAYS: usize = 31;
pub const SHOWN_NAMES: usize = 10;
const NAME_CHARS: usize = 60;
const CELL_CHARS: usize = 120;

pub fn run(global: &Global, snapshot: &Snapshot, filter: &Filter) -> Result<()> {
    let stats = count(snapshot, filter)?;
    match (global.json, stats.total.records) {
        (true, _) => output::json(&stats),
        (false, 0) => output::say(no_records(snapshot)),
        (false, _) => {
            let (digest, period) = digest(global, snapshot, filter, LINES_IN_PART)?;
            output::say(format!(
                "{period}\n{}\n",
                digest.lines(Language::En).join("\n")
            ));
            show(&stats)
        }
    }
    Ok(())
}

/// Gives it with a sentence about its period.
pub fn digest(
    global: &Global,
    snapshot: &Snapshot,
    filter: &Filter,
    limit: usize,
) -> Result<(Digest, String)> {
    let here = std::env::current_dir()?;
    let installation = global.installation_for_rules(&here).ok();
    let (digest, used) =
        ops::digest::digest(snapshot, filter.clone(), installation.as_ref(), limit)?;
    let since = Zone::shown()
        .local(used.since.unwrap_or_default())
        .format("%Y-%m-%d %H:%M");
    let period = format!(
        "Since {since}, the agent made {}.",
        counted(digest.calls, "tool call")
    );
    Ok((digest, period))
}

pub fn count(snapshot: &Snapshot, filter: &Filter) -> Result<Stats> {
    let (stats, bad) = Stats::of(snapshot, filter, &progress(snapshot, "Counting"))?;
    warn_of(&bad, snapshot)?;
    Ok(stats)
}

fn show(stats: &Stats) {
    output::say(format!("{}.", stats.total));
    show_counts(
        "Day",
        &stats.days[stats.days.len().saturating_sub(SHOWN_DAYS)..],
        stats.days.len(),
    );
    for (title, names) in [("Sender", &stats.senders), ("Tool", &stats.tools)] {
        show_counts(title, &names[..names.len().min(SHOWN_NAMES)], names.len());
    }
    match stats.findings.len() + stats.more_findings {
        0 => output::say("\nNothing unusual."),
        all if stats.more_findings == 0 => output::say(format!("\n{}:", counted(all, "finding"))),
        all => output::say(format!("\n{} of {all} findings:", stats.findings.len())),
    }
    for finding in stats.findings_by_weight() {
        output::say(format!(
            "\n{}\n  {}",
            finding.summary,
            text::one_line(&who_and_what(finding))
        ));
        for example in &finding.evidence.examples {
            output::say(format!(
                "  {}",
                rows::line(&rows::cells(&example.entry(), CELL_CHARS))
            ));
        }
    }
}

fn show_counts(title: &str, shown: &[NameCounts], all: usize) {
    if shown.is_empty() {
        return;
    }
    let row = |NameCounts { name, counts }: &NameCounts| {
        let numbers =
            [counts.records, counts.failures, counts.denials].map(|number| number.to_string());
        [text::clip(name, NAME_CHARS).into()]
            .into_iter()
            .chain(numbers)
            .collect()
    };
    output::say("");
    output::table(
        &[title, "Records", "Failed", "Denied"],
        shown.iter().map(row),
    );
    if all > shown.len() {
        output::say(format!(
            "and {} more; --json has them all",
            all - shown.len()
        ));
    }
}

/// Sums up a finding's evidence.
pub fn who_and_what(finding: &Finding) -> String {
    let evidence = &finding.evidence;
    let list = |link: &str, names: &[NameCounts]| {
        let each = names.iter().map(|it| {
            format!(
                "{} ({})",
                text::clip(&it.name, NAME_CHARS),
                it.counts.records
            )
        });
        if names.is_empty() {
            String::new()
        } else {
            format!("; {link} {}", each.collect::<Vec<_>>().join(", "))
        }
    };
    counted(evidence.records, "record")
        + &list("from", &evidence.senders)
        + &list("with", &evidence.tools)
}
