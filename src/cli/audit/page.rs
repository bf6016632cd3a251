//! `clawhooks audit --format html`

use std::ops::ControlFlow;

use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde::Serialize;
use serde_json::json;

use super::timeline::Timeline;
use super::{progress, rows, stats, verify};
use crate::audit::review::{Entry, Filter, Finding, NameCounts, Search, Snapshot, Verdict};
use crate::cli::output;
use crate::diagnostic::{Diagnostic, Result};
use crate::text;

const DEFAULT_ROWS: usize = 2000;
/// A browser struggles with more, and the page is built in memory.
const MAX_ROWS: usize = 20_000;
const CELL_CHARS: usize = 2000;

#[derive(Serialize)]
struct Row {
    cells: Vec<String>,
    /// The class that colours it.
    state: &'static str,
}

impl Row {
    fn of(entry: &Entry) -> Self {
        let state = match (entry.is_failure(), entry.is_denial()) {
            (true, _) => "failed",
            (_, true) => "denied",
            _ => "plain",
        };
        Self { cells: rows::cells(entry, CELL_CHARS), state }
    }
}

pub fn run(snapshot: &Snapshot, filter: &Filter, limit: Option<usize>) -> Result<()> {
    if limit.is_some_and(|limit| limit > MAX_ROWS) {
        return Err(Diagnostic::new(format!("a page holds at most {MAX_ROWS} records")).fix("use --format csv"));
    }
    let verdict = Verdict::of(snapshot, None, &progress(snapshot, "Verifying"))?;
    let stats = stats::count(snapshot, filter)?;
    let search = Search::new(snapshot, filter.clone(), &|_| {})?;
    let (blocks, _) = search.newest(limit.unwrap_or(DEFAULT_ROWS))?;
    let mut rows = Vec::new();
    let add_row = |rows: &mut Vec<_>, entry: &Entry| rows.push(Row::of(entry));
    search.each(&blocks, add_row, |_, more| {
        rows.extend(more);
        ControlFlow::Continue(())
    })?;
    rows.reverse();

    let values = context! {
        made => chrono::Local::now().format("%Y-%m-%d %H:%M (UTC%:z)").to_string(),
        filters => describe(filter),
        totals => stats::totals(stats.total),
        stats => Serde(json!({"records": stats.total.records, "moreFindings": stats.more_findings})),
        period => Serde([stats.days.first(), stats.days.last()].map(|day| day.map(|day| &day.name))),
        intact => verdict.ok,
        chain => verify::headline(&verdict),
        remarks => Serde(verify::remarks(&verdict)),
        timeline => Serde(Timeline::of(&stats.hours)),
        findings => Serde(stats.findings.iter().rev().map(finding).collect::<Vec<_>>()),
        rankings => Serde([("Sender", ranking(&stats.senders)), ("Tool", ranking(&stats.tools))]),
        header => Serde(rows::HEADER),
        rows => Serde(rows),
        style => include_str!("../../../bundled/audit/page.css"),
        script => include_str!("../../../bundled/audit/page.js"),
    };
    // The name's ending is what switches escaping on.
    let page =
        Environment::new().render_named_str("page.html", include_str!("../../../bundled/audit/page.html"), values);
    output::say(page.map_err(Diagnostic::new)?);
    Ok(())
}

fn finding(finding: &Finding) -> impl Serialize {
    let examples: Vec<_> =
        finding.evidence.example_entries().map(|entry| rows::line(&rows::cells(&entry, 200))).collect();
    json!({"summary": finding.summary, "evidence": text::one_line(&stats::who_and_what(finding)), "examples": examples})
}

fn ranking(names: &[NameCounts]) -> Vec<NameCounts> {
    let shown = |it: &NameCounts| NameCounts { name: text::one_line(&it.name).into(), counts: it.counts };
    names.iter().take(stats::SHOWN_NAMES).map(shown).collect()
}

/// The filters other than time, so that a page of some records cannot pass for one of all.
fn describe(filter: &Filter) -> String {
    let lists = [
        ("action", &filter.actions[..]),
        ("session", &filter.sessions),
        ("agent", &filter.agents),
        ("sender", &filter.senders),
        ("source", &filter.sources),
        ("tool", &filter.tools),
        ("text", filter.grep.as_slice()),
    ];
    let set = lists.into_iter().filter(|(_, values)| !values.is_empty());
    let described = set.map(|(name, values)| format!("{name} {}", values.join(" or ")));
    described.chain(filter.failed.then(|| "failures".into())).collect::<Vec<_>>().join(", ")
}
