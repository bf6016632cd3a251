//! The bans of a conversation that no rulebook keeps, such as "just explain, don't change anything".

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::check::Check;
use super::plain;
use super::rulebook::MAX_RULES;
use crate::base::diagnostic::Result;
use crate::base::language::Language;
use crate::model::store::{Scope, Store, Stored};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TaskLimits {
    /// Oldest first.
    pub limits: Vec<Limit>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Limit {
    /// The owner's sentence, masked. While notes are off, it only says what the checks do.
    pub text: String,
    /// Set if the text is not the sentence that they were read from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checks: Option<Vec<Check>>,
    #[serde(alias = "origin")]
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Span {
    /// It is about the task at hand. Unless it awaits the owner's word, their next order ends it.
    #[serde(alias = "limit")]
    Task { awaits_word: bool },
    /// It is a standing rule, and compact-guardian is not there to keep it.
    Lasting,
}

impl Stored for TaskLimits {
    const NAME: &str = "enforced";
    const VERSION: u32 = 3;
    const KEPT_FOR: Option<Duration> = Some(Duration::from_secs(30 * 24 * 3600));
    const IS_DISPOSABLE: bool = true;

    fn forget(&mut self, is_forgotten: &dyn Fn(&str) -> bool) -> usize {
        self.limits
            .extract_if(.., |limit| is_forgotten(&limit.text))
            .count()
    }
}

impl TaskLimits {
    pub fn add(store: &Store, chat: &str, new: Vec<Limit>) -> Result<()> {
        if new.is_empty() {
            return Ok(());
        }
        store.update(Scope::Session(chat), |Self { limits }| {
            limits.retain(|known| new.iter().all(|new| new.text != known.text));
            limits.extend(new);
            limits.drain(..limits.len().saturating_sub(MAX_RULES));
        })
    }

    /// While notes are off, the rulebook lasts no longer than this process. These checks must.
    pub fn keep_without_words(
        store: &Store,
        chat: &str,
        checks: &[Check],
        language: Language,
    ) -> Result<()> {
        let limit = |check: &Check| Limit {
            text: String::new(),
            checks: Some(vec![check.clone()]),
            span: Span::Lasting,
        };
        let enforced = checks.iter().filter(|check| !check.is_reminder());
        Self::add(
            store,
            chat,
            enforced
                .map(|check| limit(check).without_words(language))
                .collect(),
        )
    }
}

impl Limit {
    /// Whether it only stands in for a rule with these checks, whose words may not be stored.
    pub fn stands_for(&self, checks: &[Check]) -> bool {
        let is_theirs = |own: &Check| {
            checks.iter().any(|check| {
                Check {
                    says: own.says.clone(),
                    ..check.clone()
                } == *own
            })
        };
        self.checks
            .as_ref()
            .is_some_and(|own| own.iter().all(is_theirs))
    }

    pub fn checks(&self) -> Vec<Check> {
        self.checks
            .clone()
            .unwrap_or_else(|| plain::checks_in(&self.text))
    }

    /// The same limit, with none of the owner's sentence.
    pub fn without_words(self, language: Language) -> Self {
        let mut checks = self.checks();
        let effects: Vec<_> = checks
            .iter()
            .map(|check| check.effect_in_words(language))
            .collect();
        let text = effects.join("; ");
        checks
            .iter_mut()
            .for_each(|check| check.says.clone_from(&text));
        Self {
            text,
            checks: Some(checks),
            ..self
        }
    }
}
