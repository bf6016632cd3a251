//! The last day in a few lines, for a chat.

use chrono::{DateTime, TimeDelta, Utc};

use crate::audit::review::{Filter, Finding, Snapshot, Stats, Verification};
use crate::config::Places;
use crate::conversation::Speaker;
use crate::diagnostic::Result;
use crate::event::Event;
use crate::hook::Context;
use crate::text::{self, counted};

const SHOWN: usize = 5;
const LINE_CHARS: usize = 200;

/// Answers `/audit`.
pub fn answer(event: &mut Event, cx: &Context) -> Result<String> {
    if cx.session(event).speaker != Speaker::Owner {
        return Ok("Only the owner can see the audit review. 只有主人可以查看审计摘要。".into());
    }
    let project = cx
        .session(event)
        .in_project
        .then(|| cx.config().agent_of(event));
    text(cx.config().places(), event.timestamp, project)
}

pub fn last_day(log: &Snapshot, now: DateTime<Utc>) -> Result<Stats> {
    let filter = Filter {
        since: Some(now - TimeDelta::days(1)),
        ..Filter::default()
    };
    Ok(Stats::of(log, &filter, &|_| {})?.0)
}

pub fn text(places: &Places, now: DateTime<Utc>, agent: Option<String>) -> Result<String> {
    let log = Snapshot::take(places)?;
    let filter = Filter {
        since: Some(now - TimeDelta::days(1)),
        agents: Vec::from_iter(agent),
        ..Filter::default()
    };
    let stats = Stats::of(&log, &filter, &|_| {})?.0;
    let mut lines = vec![format!("Audit of the last 24 hours: {}.", stats.total)];
    for (title, names) in [("From", &stats.senders), ("Tools", &stats.tools)] {
        let shown: Vec<_> = names
            .iter()
            .take(SHOWN)
            .map(|it| format!("{} ({})", it.name, it.counts.records))
            .collect();
        if !shown.is_empty() {
            lines.push(format!("{title}: {}", shown.join(", ")));
        }
    }
    let mut findings = stats.findings_by_weight();
    findings.retain(|finding| !finding.is_minor());
    lines.extend(
        findings
            .iter()
            .take(SHOWN)
            .map(|finding| finding_line(finding)),
    );
    match findings.len() + stats.more_findings {
        0 => lines.push("Nothing needs a look.".into()),
        all if all > SHOWN => lines.push(format!(
            "{} more: clawhooks audit stats --since 1d",
            all - SHOWN
        )),
        _ => {}
    }
    let verification = Verification::of(&log, None, &|_| {})?;
    if !verification.ok {
        lines.push("⚠️ The log has been changed. Run: clawhooks audit verify".into());
    }
    if let Some(head) = verification.head {
        lines.push(format!(
            "Head at record {}, for `audit verify --head`: {head}",
            verification.last_record
        ));
    }
    let lines: Vec<String> = lines
        .iter()
        .map(|line| text::one_line(&text::clip(line, LINE_CHARS)).into())
        .collect();
    Ok(lines.join("\n"))
}

fn finding_line(finding: &Finding) -> String {
    let mut line = format!(
        "• {}; {}",
        finding.summary,
        counted(finding.evidence.records, "record")
    );
    if let Some(first) = finding
        .evidence
        .examples
        .first()
        .map(|example| example.entry())
    {
        line.push_str(&format!(
            ", first #{} by {}",
            first.seq.text(),
            first.sender_id.text()
        ));
    }
    line
}
