//! Something that a reviewer should look at, and the records behind it.

use std::ops::RangeInclusive;

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::entry::{Entry, StoredEntry};
use super::tally::NameCounts;

/// The kinds of finding, the most serious first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FindingKind {
    /// A call ran that meets one of the guard's rules.
    RiskyCall,
    /// A call changed a file of the agent's own rules.
    RuleFile,
    /// A sender that the log has not had before.
    NewSender,
    /// Many more denials than usual.
    RepeatedDenials,
    /// Many more failures than usual.
    RepeatedFailures,
    /// Many more records than usual.
    Burst,
    /// A tool that the log has not had before.
    NewTool,
    /// Records at an hour that is usually empty.
    QuietHour,
}

/// Something that a reviewer should look at.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// What kind it is.
    pub kind: FindingKind,
    /// The sender, tool, rule or file that it is about.
    pub name: Option<String>,
    /// One sentence.
    pub summary: String,
    /// The records behind it.
    pub evidence: Evidence,
    /// When those are from.
    #[serde(skip)]
    pub period: RangeInclusive<DateTime<Utc>>,
}

/// A summary of the records behind a finding.
#[derive(Default, Serialize)]
pub struct Evidence {
    /// How many there are.
    pub records: usize,
    /// Who most of them are from.
    pub senders: Vec<NameCounts>,
    /// The tools that most of them used.
    pub tools: Vec<NameCounts>,
    /// The first few.
    pub examples: Vec<StoredEntry>,
}

impl Finding {
    /// Whether this record is part of the evidence.
    pub fn rests_on(&self, entry: &Entry) -> bool {
        let name = self.name.as_deref().unwrap_or_default();
        self.period.contains(&entry.time)
            && match self.kind {
                FindingKind::RiskyCall => entry.effects().risks.iter().any(|rule| rule == name),
                FindingKind::RuleFile => entry.effects().rule_files().any(|path| path == name),
                FindingKind::NewSender => name == entry.sender_id.text(),
                FindingKind::NewTool => name == entry.tool.text(),
                FindingKind::RepeatedFailures => entry.is_failure(),
                FindingKind::RepeatedDenials => entry.is_denial(),
                FindingKind::Burst | FindingKind::QuietHour => true,
            }
    }

    /// A call or two at a quiet hour. If one did harm, that is a finding of its own.
    pub fn is_minor(&self) -> bool {
        self.kind == FindingKind::QuietHour && self.evidence.records <= 2
    }
}
