//! A conversation's rules, and how each new turn changes them.

use serde::{Deserialize, Serialize};

use super::amendments::{Effect, effect_of};
use super::room::fitting;
use super::rule::{Reason, Rule, id_of};
use super::rules::{Line, Scorer, wording};
use crate::files::stored::digest;

/// Beyond this many rules, the least likely ones are forgotten.
const MAX_RULES: usize = 200;
const MAX_REMARKS: usize = 12;
/// A rule keeps this many of the later lines that bear on it.
const MAX_AMENDMENTS: usize = 3;
/// How many ended and rejected lines are remembered.
const MAX_REMEMBERED: usize = 500;

/// Hosts show a turn more than once, so taking in the same turns again must change nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Rulebook {
    /// What goes into every prompt, oldest first.
    pub rules: Vec<Rule>,
    /// Doubtful lines, which go into one prompt as a record.
    pub remarks: Vec<Rule>,
    /// How many rules went over [`MAX_RULES`].
    pub forgotten_rules: usize,
    /// The ids of the rules that were taken out by hand, so that they are not found again.
    unpinned: Vec<String>,
    /// The ids of the lines that the host's model took for no rule.
    rejected: Vec<String>,
    /// The ids of a line that ended a rule, and of that rule.
    ended: Vec<(String, String)>,
    turns: u64,
}

impl Rulebook {
    /// Takes in one of the owner's turns, and gives back its lines.
    pub fn hear(&mut self, lines: Vec<Line>, from: Option<&str>) -> Vec<Rule> {
        self.turns += 1;
        let mut heard = Vec::new();
        for (index, line) in lines.into_iter().enumerate() {
            let mut line = Rule::said(line, from.map(Into::into), (self.turns, index));
            if self.is_unpinned(&line) {
                continue;
            }
            if line.reason == Reason::Likely && self.rejected.contains(&line.id) {
                line.reason = Reason::Ordinary;
            }
            self.take_in(line.clone());
            heard.push(line);
        }
        if self.rules.len() > 2 * MAX_RULES {
            self.forget_surplus();
        }
        heard
    }

    /// Keeps the line as what it is, and applies it to the earlier ones.
    pub fn take_in(&mut self, mut line: Rule) {
        // A remark that is out of date says nothing worth a record.
        let outdated = match effect_of(&line, &self.remarks) {
            Effect::Ends(index) => vec![index],
            Effect::Amends(indexes) => indexes,
            Effect::Nothing => Vec::new(),
        };
        for index in outdated.into_iter().rev() {
            self.remarks.remove(index);
        }
        match effect_of(&line, &self.rules) {
            Effect::Ends(index) => self.end(index, &line),
            Effect::Amends(indexes) => {
                line.amends = indexes
                    .into_iter()
                    .map(|at| self.rules[at].id.clone())
                    .collect()
            }
            Effect::Nothing => {}
        }
        let is_kept = self
            .rules
            .iter()
            .any(|rule| rule.id == line.id && rule.lasts());
        if line.lasts() || is_kept {
            self.insert(line);
        } else if !line.amends.is_empty() {
            self.insert(Rule {
                reason: Reason::Amendment,
                ..line
            });
        } else if line.reason == Reason::Doubtful && !self.has_ended_a_rule(&line) {
            self.remarks.retain(|remark| remark.id != line.id);
            self.remarks.push(line);
            keep_last(&mut self.remarks, MAX_REMARKS);
        }
    }

    fn end(&mut self, index: usize, line: &Rule) {
        let pair = (line.id.clone(), self.rules[index].id.clone());
        let is_known = self.ended.contains(&pair);
        // A line that is read again must not end the next best rule.
        if !is_known && self.has_ended_a_rule(line) && line.place.0 > self.rules[index].place.0 + 1
        {
            return;
        }
        self.retain(|rule| rule.id != pair.1);
        if !is_known {
            self.ended.push(pair);
            keep_last(&mut self.ended, MAX_REMEMBERED);
        }
    }

    /// A rule that is said again moves to its new place, where it outranks an earlier withdrawal.
    pub fn insert(&mut self, mut rule: Rule) {
        if let Some(index) = self.rules.iter().position(|known| known.id == rule.id) {
            let known = self.rules.remove(index);
            rule.pinned |= known.pinned;
            rule.picked |= known.picked;
            if known.lasts() && (known.reason == Reason::Plain || !rule.lasts()) {
                rule.reason = known.reason;
            }
            rule.score = rule.score.max(known.score);
        }
        self.remarks.retain(|remark| remark.id != rule.id);
        let index = self
            .rules
            .partition_point(|known| known.place <= rule.place);
        self.rules.insert(index, rule);
        self.drop_stale_amendments();
    }

    /// Keeps these rules, and what amends them.
    pub fn retain(&mut self, keep: impl FnMut(&Rule) -> bool) {
        self.rules.retain(keep);
        self.drop_stale_amendments();
    }

    /// An amendment goes with its rule, and when the rule is said again after it.
    fn drop_stale_amendments(&mut self) {
        for index in (0..self.rules.len()).rev() {
            if self.rules[index].amends.is_empty() {
                continue;
            }
            let mut amends = std::mem::take(&mut self.rules[index].amends);
            amends.retain(|id| {
                let newer = self.rules[index..]
                    .iter()
                    .filter(|rule| rule.amends.contains(id))
                    .count();
                newer < MAX_AMENDMENTS && self.rules[..index].iter().any(|rule| rule.id == *id)
            });
            self.rules[index].amends = amends;
        }
        self.rules
            .retain(|rule| rule.lasts() || !rule.amends.is_empty());
    }

    pub fn forget_surplus(&mut self) {
        let before = self.rules.len();
        if before <= MAX_RULES {
            return;
        }
        let mut fits = fitting(&self.rules, MAX_RULES, |_| 1).into_iter();
        self.retain(|rule| fits.next().unwrap_or(true) || rule.pinned);
        self.forgotten_rules = self.forgotten_rules.max(before - self.rules.len());
    }

    pub fn pin(&mut self, mut rule: Rule) {
        self.turns += 1;
        rule.place = (self.turns, 0);
        self.unpinned
            .retain(|id| *id != rule.id && *id != digest(&rule.text));
        self.insert(rule);
    }

    /// Takes a rule out for the rest of the conversation, whether it was pinned or found.
    pub fn unpin(&mut self, id: &str) {
        self.retain(|rule| rule.id != id);
        self.unpinned.push(id.into());
    }

    pub fn reject(&mut self, id: &str) {
        self.retain(|rule| rule.id != id);
        self.rejected.retain(|known| known != id);
        self.rejected.push(id.into());
        keep_last(&mut self.rejected, MAX_REMEMBERED);
    }

    /// Version 1 named a rule by the digest of its exact text.
    pub fn is_unpinned(&self, line: &Rule) -> bool {
        !self.unpinned.is_empty()
            && (self.unpinned.contains(&line.id) || self.unpinned.contains(&digest(&line.text)))
    }

    pub fn is_blank(&self) -> bool {
        self.rules.is_empty() && self.unpinned.is_empty()
    }

    pub fn has_ended_a_rule(&self, line: &Rule) -> bool {
        self.ended.iter().any(|(by, _)| *by == line.id)
    }

    pub fn was_ended(&self, line: &Rule) -> bool {
        self.ended.iter().any(|(_, id)| *id == line.id)
            && !self.rules.iter().any(|rule| rule.id == line.id)
    }

    /// Keeps what outlives `/new`: pins, and rules that say that they are for good.
    pub fn keep_those_for_good(&mut self) {
        for rule in &mut self.rules {
            if !rule.pinned && !wording::is_for_good(&rule.text) {
                rule.reason = Reason::Amendment;
                rule.picked = false;
            }
        }
        self.drop_stale_amendments();
        self.forgotten_rules = 0;
    }

    /// Passes the rules of a version 1 snapshot through today's scorer. Its pins stay.
    pub fn judge_again(&mut self) {
        if self
            .rules
            .iter()
            .all(|rule| rule.reason != Reason::Unjudged)
        {
            return;
        }
        self.forgotten_rules = 0;
        for mut old in std::mem::take(&mut self.rules) {
            if old.pinned {
                old.id = id_of(&old.text);
                old.reason = Reason::Plain;
                self.pin(old);
            } else {
                self.hear(
                    Scorer::trained().read(&old.text, usize::MAX),
                    old.from.as_deref(),
                );
            }
        }
    }
}

fn keep_last<T>(list: &mut Vec<T>, limit: usize) {
    list.drain(..list.len().saturating_sub(limit));
}
