//! The rules in force, as people are shown them.

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::Value;

use super::in_force::{InForce, RuleInForce, Source};
use super::limits::Span;
use crate::base::language::{Language, Text};
use crate::base::redact;
use crate::model::config::Config;

/// One rule in force.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Listed {
    /// What `rules drop` knows it by.
    pub number: usize,
    /// Its own words.
    pub says: String,
    /// What kind of place it is from.
    pub kind: ListedSource,
    /// That place in words, such as `CLAUDE.md:12`.
    pub source: String,
    /// Whether it stops calls now.
    pub enforced: bool,
    /// What it stops, in plain words, or why it stops nothing.
    pub effect: String,
    /// Whether this person has dropped it, although its file still has it.
    pub dropped: bool,
    /// The calls that this person has told it to always allow.
    pub allowed: Vec<String>,
    /// Its checks, with the keys of `rules.yaml`.
    pub checks: Value,
}

/// Where a rule is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ListedSource {
    /// The owner said it or pinned it.
    Chat,
    /// The owner set it for the task at hand.
    Task,
    /// The rules file or an instruction file has it.
    File,
}

/// Whether the guard holds calls against the rules.
pub fn is_enforcing(config: &Config) -> bool {
    let guard = config.entry("require-confirmation");
    guard.is_object() && guard["enabled"] != false && guard["enforceRules"] != false
}

impl InForce {
    pub fn listed(&self, config: &Config, language: Language) -> Vec<Listed> {
        let describe = |(number, rule): (usize, &RuleInForce)| {
            let (dropped, id) = (self.is_dropped(rule), rule.id());
            let enforced = !rule.checks.is_empty() && !dropped && is_enforcing(config);
            let effect = match () {
                _ if dropped => language.say(Text::RuleIsDropped),
                _ if rule.checks.is_empty() => language.say(Text::CheckReminder),
                _ if !enforced => language.say(Text::GuardIsOff),
                _ => self.effect_of(rule, language),
            };
            let allowed = self
                .choices
                .allowed
                .iter()
                .filter(|allowance| allowance.rule == id);
            let (kind, source) = self.source_of(rule, config, language);
            let mut checks = serde_json::to_value(&rule.checks).unwrap_or_default();
            redact::mask_json(&mut checks);
            Listed {
                number,
                says: redact::mask(&rule.words).into(),
                kind,
                source,
                enforced,
                effect,
                dropped,
                allowed: allowed.map(|allowance| allowance.call.clone()).collect(),
                checks,
            }
        };
        (1..).zip(&self.rules).map(describe).collect()
    }

    pub fn effect_of(&self, rule: &RuleInForce, language: Language) -> String {
        let effects: Vec<_> = rule
            .checks
            .iter()
            .map(|check| check.effect_in_words(language))
            .collect();
        let effect = redact::mask(&effects.join("; ")).into_owned();
        match &self.territory_of(rule).paths[..] {
            [] => effect,
            paths => language.fill(Text::CheckOnlyUnder, &[&effect, &paths.join(", ")]),
        }
    }

    fn source_of(
        &self,
        rule: &RuleInForce,
        config: &Config,
        language: Language,
    ) -> (ListedSource, String) {
        let text = match &rule.source {
            Source::File(file, line) => return (ListedSource::File, self.place_of(*file, *line)),
            Source::Limit {
                span: Span::Task { .. },
                ..
            } => return (ListedSource::Task, language.say(Text::SourceTask)),
            Source::Said { chat, .. } | Source::Limit { chat, .. } if *chat != self.chat => {
                Text::SourceOtherChat
            }
            Source::Said { rule: said, .. } => match (said.pinned, said.is_shared) {
                (true, true) => Text::SourcePinnedAlways,
                (true, false) => Text::SourcePinned,
                _ if rule.is_amendment() => Text::SourceAmendment,
                (false, true) => Text::SourceProject,
                (false, false) => Text::SourceSaid,
            },
            Source::Limit { .. } => Text::SourceSaid,
        };
        let source = language.say(text);
        (
            ListedSource::Chat,
            rule.said_at().map_or(source.clone(), |time| {
                format!("{source}, {}", day_of(time, config, language))
            }),
        )
    }
}

pub fn day_of(time: DateTime<Utc>, config: &Config, language: Language) -> String {
    let local = config.time_zone().unwrap_or_default().local(time);
    local.format(&language.say(Text::Day)).to_string()
}

impl Listed {
    /// What it stops, and what it has been told to let through.
    pub(crate) fn standing(&self, language: Language) -> String {
        if self.allowed.is_empty() {
            return self.effect.clone();
        }
        language.fill(
            Text::RuleAlwaysAllows,
            &[&self.effect, &self.allowed.join("`, `")],
        )
    }
}
