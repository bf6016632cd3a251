//! `clawhooks audit --format html`

use minijinja::value::Serde;
use minijinja::{Environment, context};
use serde::Serialize;
use serde_json::json;

use super::feedback::progress;
use super::timeline::Timeline;
use super::{files, page_turns, rows, stats, verify};
use crate::app::cli::global::Global;
use crate::app::cli::output;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::language::{Language, Text};
use crate::base::text;
use crate::builtin::audit::review::{
    FileChange, Filter, Finding, NameCounts, Search, Snapshot, StoredEntry, Verification,
};

const DEFAULT_ROWS: usize = 2000;
/// A browser struggles with more, and the page is built in memory.
const MAX_ROWS: usize = 20_000;
const LINES_IN_PART: usize = 20;
const MAX_FILES: usize = 200;

pub fn run(
    global: &Global,
    snapshot: &Snapshot,
    filter: &Filter,
    limit: Option<usize>,
) -> Result<()> {
    if limit.is_some_and(|limit| limit > MAX_ROWS) {
        return Err(
            Diagnostic::new(format!("a page holds at most {MAX_ROWS} records"))
                .fix("use --format csv"),
        );
    }
    let verification = Verification::of(snapshot, None, &progress(snapshot, "Verifying"))?;
    let stats = stats::count(snapshot, filter)?;
    let search = Search::new(snapshot, filter.clone(), &|_| {})?;
    let findings = stats.findings_by_weight();
    let newest = search.newest_entries(limit.unwrap_or(DEFAULT_ROWS))?;
    let is_cut = newest.len() < stats.total.records as usize;
    let newest_count = newest.len();
    let records = with_examples(newest, &findings);
    let changes = search.newest_of(MAX_FILES, FileChange::all_in)?;

    let (digest, digest_period) = stats::digest(global, snapshot, filter, LINES_IN_PART)?;

    let now = crate::Zone::shown().local(chrono::Utc::now());
    let values = context! {
        made => now.format("%Y-%m-%d %H:%M (UTC%:z)").to_string(),
        filters => describe(filter),
        totals => stats.total.to_string(),
        stats => Serde(json!({"records": stats.total.records, "moreFindings": stats.more_findings})),
        period => Serde([stats.days.first(), stats.days.last()].map(|day| day.map(|day| &day.name))),
        digest_period,
        parts => Serde(&digest.parts),
        nothing => Language::En.say(Text::AuditNothing),
        intact => verification.ok,
        chain => verify::headline(&verification),
        remarks => Serde(verify::remarks(&verification)),
        timeline => Serde(Timeline::of(&stats.hours)),
        findings => Serde(findings.iter().map(|each| finding(each, &records)).collect::<Vec<_>>()),
        rankings => Serde([("Sender", ranking(&stats.senders)), ("Tool", ranking(&stats.tools))]),
        files => Serde(changes.iter().rev().map(files::cells).collect::<Vec<_>>()),
        has_more_files => changes.len() == MAX_FILES,
        newest_count => Serde(is_cut.then_some(newest_count)),
        turns => Serde(page_turns::group(&records, &findings)),
        style => include_str!("../../../../bundled/audit/page.css"),
        script => include_str!("../../../../bundled/audit/page.js"),
    };
    // The name's ending is what switches escaping on.
    let page = Environment::new().render_named_str(
        "page.html",
        include_str!("../../../../bundled/audit/page.html"),
        values,
    );
    output::say(page.map_err(Diagnostic::new)?);
    Ok(())
}

/// Adds the findings' examples that are older than the newest records, so that every link has its target.
fn with_examples(mut records: Vec<StoredEntry>, findings: &[&Finding]) -> Vec<StoredEntry> {
    for example in findings
        .iter()
        .flat_map(|finding| &finding.evidence.examples)
    {
        if !records.contains(example) {
            records.push(example.clone());
        }
    }
    records.sort_by_cached_key(|record| record.entry().time);
    records
}

fn finding(finding: &Finding, records: &[StoredEntry]) -> impl Serialize + use<> {
    let link = |example: &StoredEntry| {
        let anchor = records.iter().position(|record| record == example);
        json!({"anchor": anchor, "text": rows::line(&rows::cells(&example.entry(), 200))})
    };
    json!({
        "summary": finding.summary,
        "minor": finding.is_minor(),
        "evidence": text::one_line(&stats::who_and_what(finding)),
        "examples": finding.evidence.examples.iter().map(link).collect::<Vec<_>>(),
    })
}

fn ranking(names: &[NameCounts]) -> Vec<NameCounts> {
    let shown = |it: &NameCounts| NameCounts {
        name: text::one_line(&it.name).into(),
        counts: it.counts,
    };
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
    described
        .chain(filter.failed.then(|| "failures".into()))
        .collect::<Vec<_>>()
        .join(", ")
}
