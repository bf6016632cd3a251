//! Which rule a number meant when a person last saw it. Rules come and go, and then the numbers shift.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::check::Reach;
use super::in_force::{InForce, RuleInForce, Source};
use super::rule_store::{CorrectionError, index_of};
use crate::model::store::{Scope, Stored};

#[derive(Default, Serialize, Deserialize)]
struct ShownNumbers {
    ids: BTreeMap<usize, String>,
}

impl Stored for ShownNumbers {
    const NAME: &str = "rule-numbers";
    const VERSION: u32 = 1;
    const KEPT_FOR: Option<Duration> = Some(Duration::from_secs(7 * 24 * 3600));
    const IS_DISPOSABLE: bool = true;
}

impl InForce {
    /// The rule with this number, these words, or this part of its words.
    pub fn find(&self, wanted: &str) -> Result<&RuleInForce, CorrectionError> {
        let shown = wanted.parse().ok().and_then(|number: usize| {
            let mut shown = self.store.get::<ShownNumbers>(self.reader()).ok()?;
            Some((number, shown.ids.remove(&number)?))
        });
        let Some((number, id)) = shown else {
            let words = self.rules.iter().map(|rule| rule.words.as_str());
            return Ok(&self.rules[index_of(wanted, words)?]);
        };
        // The same words may stand in two places.
        let at_its_place = self.rules.iter().skip(number - 1).take(1);
        let mut rules = at_its_place.chain(&self.rules);
        rules
            .find(|rule| rule.id() == id)
            .ok_or(CorrectionError::Ended)
    }

    /// What this chat's rulebook knows it by: its present number, or else its words.
    pub fn name_in_book(&self, rule: &RuleInForce) -> String {
        let index = self.rules.iter().position(|it| std::ptr::eq(it, rule));
        let is_in_book = matches!(&rule.source, Source::Said { chat, .. } if *chat == self.chat);
        match index.filter(|_| is_in_book) {
            Some(index) => (index + 1).to_string(),
            None => rule.words.clone(),
        }
    }

    /// A person is shown all the numbers.
    pub fn note_list(&self) {
        self.note(|ids| *ids = (1..).zip(self.rules.iter().map(RuleInForce::id)).collect());
    }

    pub fn note_number(&self, number: usize) {
        self.note(|ids| drop(ids.insert(number, self.rules[number - 1].id())));
    }

    fn note(&self, change: impl FnOnce(&mut BTreeMap<usize, String>)) {
        // In a sandbox nothing can be written, and the list is still wanted.
        let _ = self
            .store
            .update(self.reader(), |shown: &mut ShownNumbers| {
                change(&mut shown.ids)
            });
    }

    /// A project's person goes from session to shell. Chats have different people, who are shown different rules.
    fn reader(&self) -> Scope<'_> {
        match self.territory.reach {
            Reach::Project => Scope::Agent(&self.agent),
            _ => Scope::Session(&self.chat),
        }
    }
}
