//! Findings that one record is enough for: risky calls and changed rule files.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use chrono::{DateTime, NaiveDate, Utc};

use super::entry::Entry;
use super::finding::{Evidence, Finding, FindingKind};
use crate::base::text;
use crate::builtin::audit::impact::Impact;
use crate::builtin::guard::Guard;
use crate::model::config::Zone;

/// Beyond this many, the oldest half is forgotten.
const MAX_GROUPS: usize = 20_000;

/// The calls of one day that meet one rule, or change one file, make one finding.
#[derive(Default)]
pub struct RiskyCalls(HashMap<(NaiveDate, FindingKind, String), RangeInclusive<DateTime<Utc>>>);

impl RiskyCalls {
    pub fn add(&mut self, entry: &Entry) {
        for (kind, name) in entry.effects().findings() {
            let day = Zone::shown().local(entry.time).date_naive();
            self.widen((day, kind, name.into()), entry.time..=entry.time);
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (key, period) in other.0 {
            self.widen(key, period);
        }
        if self.0.len() > MAX_GROUPS {
            let mut groups: Vec<_> = self.0.drain().collect();
            groups.sort_by_key(|(_, period)| *period.start());
            self.0.extend(groups.split_off(MAX_GROUPS / 2));
        }
    }

    fn widen(
        &mut self,
        key: (NaiveDate, FindingKind, String),
        more: RangeInclusive<DateTime<Utc>>,
    ) {
        let period = self.0.entry(key).or_insert(more.clone());
        *period = *period.start().min(more.start())..=*period.end().max(more.end());
    }

    pub fn findings(self) -> impl Iterator<Item = Finding> {
        self.0.into_iter().map(|((_, kind, name), period)| Finding {
            kind,
            summary: kind.summary_about(&name),
            name: Some(name),
            evidence: Evidence::default(),
            period,
        })
    }
}

impl Impact {
    /// The kind and name of each finding that the call makes by itself.
    pub fn findings(&self) -> impl Iterator<Item = (FindingKind, &str)> {
        let risks = self
            .risks
            .iter()
            .map(|rule| (FindingKind::RiskyCall, rule.as_str()));
        risks.chain(self.rule_files().map(|path| (FindingKind::RuleFile, path)))
    }
}

impl FindingKind {
    /// The summary for one of [`Impact::findings`].
    pub fn summary_about(self, name: &str) -> String {
        match Guard::rules().find(|(rule, _)| *rule == name) {
            _ if self == Self::RuleFile => {
                format!("The agent changed its rule file {}", text::quoted(name))
            }
            Some((_, reason)) => format!("Risky call that {reason} ({name})"),
            None => format!("Risky call ({})", text::one_line(name)),
        }
    }
}
