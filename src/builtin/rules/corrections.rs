//! The owner's changes to the rules in force.

use super::choices::{Allowance, Choices};
use super::in_force::{InForce, RuleInForce, Source};
use super::limits::TaskLimits;
use super::rule_store::CorrectionError;
use crate::base::diagnostic::Result;
use crate::model::store::Scope;

impl InForce {
    /// Ends a rule for this person. One in a file stays there.
    pub fn end(&self, rule: &RuleInForce) -> Result<(), CorrectionError> {
        // The owner may have said it in several chats.
        let mut chats = self.choices.owners_chats.clone();
        chats.retain(|_| {
            !self.was_said_here(rule) || self.choices.owners_chats.contains(&self.chat)
        });
        Ok(match &rule.source {
            Source::File(..) => self.choose(|choices| {
                choices.dropped.retain(|id| *id != rule.id());
                choices.dropped.push(rule.id());
            }),
            Source::Said { chat, .. } | Source::Limit { chat, .. } => {
                chats.retain(|other| other != chat);
                [chat]
                    .into_iter()
                    .chain(&chats)
                    .try_for_each(|chat| self.end_in(chat, rule))
            }
        }?)
    }

    fn end_in(&self, chat: &str, rule: &RuleInForce) -> Result<()> {
        let rule_store = self.rule_store(chat);
        if let Some(kept) = rule_store
            .load()?
            .rules
            .iter()
            .find(|kept| kept.text == rule.words)
        {
            rule_store.correct(|book| book.unpin(&kept.id))?;
        }
        if !self.store.has::<TaskLimits>(Scope::Session(chat)) {
            return Ok(());
        }
        self.store
            .update(Scope::Session(chat), |all: &mut TaskLimits| {
                all.limits
                    .retain(|limit| limit.text != rule.words && !limit.stands_for(&rule.checks))
            })
    }

    /// Takes back a drop, and all that the rule was told to always allow.
    pub fn restore(&self, rule: &RuleInForce) -> Result<(), CorrectionError> {
        let mut allowed = self.choices.allowed.iter();
        if !self.is_dropped(rule) && !allowed.any(|allowance| allowance.rule == rule.id()) {
            return Err(CorrectionError::NothingToRestore);
        }
        Ok(self.choose(|choices| {
            choices.dropped.retain(|id| *id != rule.id());
            choices
                .allowed
                .retain(|allowance| allowance.rule != rule.id());
        })?)
    }

    pub fn always_allow(&self, allowances: &[Allowance]) -> Result<()> {
        self.choose(|choices| {
            choices.allowed.retain(|known| !allowances.contains(known));
            choices.allowed.extend_from_slice(allowances);
        })
    }

    pub fn choose(&self, change: impl FnOnce(&mut Choices)) -> Result<()> {
        self.store.update(Scope::Agent(&self.agent), change)
    }
}
