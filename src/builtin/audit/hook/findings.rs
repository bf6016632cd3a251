//! Raises `audit:finding`, for hooks that send alerts.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::base::diagnostic::Result;
use crate::builtin::audit::Impact;
use crate::builtin::audit::review::{Filter, FindingKind, Snapshot, Stats};
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::{Scope, Store, Stored};

/// The host sends it now and then, while a hook listens to findings.
pub const SCAN_EVENT: &str = "audit:scan";
/// A finding lies within one day, and is looked for during the next.
const REMEMBERED: TimeDelta = TimeDelta::days(3);

#[derive(Default, Serialize, Deserialize)]
struct Raised {
    findings: Vec<(String, DateTime<Utc>)>,
}

impl Stored for Raised {
    const NAME: &str = "audit-raised";
    const VERSION: u32 = 1;
}

fn finding(kind: FindingKind, name: Option<&str>, summary: &str) -> Event {
    Event::new("audit:finding", "")
        .with("kind", json!(kind))
        .with("name", name)
        .with("summary", summary)
}

pub fn raise_for_call(event: &mut Event, impact: &Impact) {
    for (kind, name) in impact.findings() {
        event.raise(finding(kind, Some(name), &kind.summary_about(name)));
    }
}

/// Raises, once each, the last day's findings that only many records together show.
pub fn raise_unusual(event: &mut Event, cx: &Context) -> Result<()> {
    let places = cx.config().places();
    let mut record = Store::new(places).lock::<Raised>(Scope::Installation)?;
    let raised = record.value.get_or_insert_default();
    raised
        .findings
        .retain(|(_, start)| event.timestamp - *start < REMEMBERED);
    for found in last_day(&Snapshot::take(places)?, event.timestamp)?.findings {
        let is_of_one_call = matches!(found.kind, FindingKind::RiskyCall | FindingKind::RuleFile);
        let key = (
            json!([found.kind, found.name]).to_string(),
            *found.period.start(),
        );
        if !is_of_one_call && !found.is_minor() && !raised.findings.contains(&key) {
            raised.findings.push(key);
            event.raise(finding(found.kind, found.name.as_deref(), &found.summary));
        }
    }
    record.save()
}

fn last_day(log: &Snapshot, now: DateTime<Utc>) -> Result<Stats> {
    let filter = Filter {
        since: Some(now - TimeDelta::days(1)),
        ..Filter::default()
    };
    Ok(Stats::of(log, &filter, &|_| {})?.0)
}
