//! A conversation's rules, and how each new turn changes them.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::amendments::{Change, change_by};
use super::check::Check;
use super::finder::{self, Said};
use super::quote::comparable;
use super::room::fitting;
use super::rule::{Reading, Reason, Rule, id_of};
use crate::base::language::off_record::{self, Extent};
use crate::base::redact;
use crate::base::text::digest;

/// Beyond this many rules, those of the lowest rank are forgotten.
pub const MAX_RULES: usize = 200;
/// A rule keeps this many of the later lines that bear on it.
const MAX_AMENDMENTS: usize = 3;
/// How many ended and rejected lines are remembered.
const MAX_REMEMBERED: usize = 500;

/// Hosts show a turn more than once, so taking in the same turns again must change nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Rulebook {
    /// Oldest first.
    pub rules: Vec<Rule>,
    /// How many rules went over [`MAX_RULES`].
    pub forgotten_rules: usize,
    /// The ids of the rules that were taken out by hand, so that they are not found again.
    unpinned: Vec<String>,
    /// The ids of the lines that the host's model took for no rule.
    rejected: Vec<String>,
    /// The ids of a line that ended a rule, and of that rule.
    ended: Vec<(String, String)>,
    /// The ids of the agent's rules that some session ended, and when. Another session's transcript may still have them.
    pub(super) dropped: Vec<(String, DateTime<Utc>)>,
    /// Where in this session the agent's rules were said, by their ids.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) shared_places: Vec<(String, (u64, usize))>,
    /// Set once the owner has put their next message off the record: empty at first, then that message's digest.
    #[serde(skip_serializing_if = "Option::is_none")]
    withheld: Option<String>,
    turns: u64,
}

/// One of the owner's turns, cut into lines.
pub struct Speech {
    lines: Vec<Said>,
    /// Who said it, in a group.
    from: Option<String>,
    time: Option<DateTime<Utc>>,
}

impl Speech {
    pub fn new(words: &str, from: Option<String>, time: Option<DateTime<Utc>>) -> Self {
        Self {
            lines: finder::read(&redact::mask(words)),
            from,
            time,
        }
    }
}

impl Rulebook {
    /// Takes in one of the owner's turns, and gives back its lines. `fresh_in` names the session if the turn has just been said.
    pub fn hear(&mut self, speech: &Speech, fresh_in: Option<&str>) -> Vec<Rule> {
        self.turns += 1;
        let mut heard = Vec::new();
        for (index, said) in speech.lines.iter().enumerate() {
            let mut line = Rule {
                from: speech.from.clone(),
                said_at: speech.time,
                place: (self.turns, index),
                fresh_in: fresh_in.map(Into::into),
                ..Rule::new(
                    said.text.clone(),
                    if said.is_rule {
                        Reason::Plain
                    } else {
                        Reason::Ordinary
                    },
                )
            };
            // A rule that the owner says anew counts, whatever became of it before.
            if fresh_in.is_some() && said.is_rule {
                self.unpinned.retain(|id| *id != line.id);
                self.rejected.retain(|id| *id != line.id);
            }
            if self.is_taken_out(&line) {
                continue;
            }
            if self.rejected.contains(&line.id) {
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

    /// Whether words that have just been said are off the record. If they take back the turn before, its rules go.
    pub fn withholds(&mut self, words: &str) -> bool {
        let was_announced = self
            .withheld
            .take()
            .is_some_and(|known| known.is_empty() || known == digest(words));
        let request = off_record::request_in(words);
        if request == Some(Extent::AlsoPrevious) {
            let turn = self.turns;
            self.retain(|rule| {
                rule.pinned || rule.is_from_earlier_session() || rule.place.0 != turn
            });
        }
        self.withheld = if request == Some(Extent::AlsoNext) {
            Some(String::new())
        } else {
            was_announced.then(|| digest(words))
        };
        was_announced || request.is_some()
    }

    /// Drops the rules of a turn that turns out to be off the record.
    pub fn unhear(&mut self, speech: &Speech) {
        self.retain(|rule| rule.pinned || speech.lines.iter().all(|line| line.text != rule.text));
    }

    /// The rules that stood in `earlier`, and do no longer.
    pub fn lost_since(&self, earlier: &Self) -> Vec<Rule> {
        let is_lost = |old: &&Rule| old.lasts() && self.rules.iter().all(|rule| rule.id != old.id);
        earlier.rules.iter().filter(is_lost).cloned().collect()
    }

    /// Keeps the line as what it is, and applies it to the earlier ones.
    pub fn take_in(&mut self, mut line: Rule) {
        match change_by(&line, &self.rules) {
            Change::Ends(index) => self.end(index, &line),
            Change::Amends(indexes) => {
                line.amends = indexes
                    .into_iter()
                    .map(|at| self.rules[at].id.clone())
                    .collect()
            }
            Change::Nothing => {}
        }
        if line.lasts()
            || self
                .rules
                .iter()
                .any(|rule| rule.id == line.id && rule.lasts())
        {
            self.insert(line);
        } else if !line.amends.is_empty() {
            self.insert(Rule {
                reason: Reason::Amendment,
                ..line
            });
        }
    }

    /// The rules as people see them numbered: the session's own, and then the agent's.
    pub fn numbered(&self) -> Vec<&Rule> {
        let mut rules: Vec<_> = self.rules.iter().collect();
        rules.sort_by_key(|rule| rule.is_shared);
        rules
    }

    /// Whether the next turn must be counted even if it has no rule: "scratch that" reaches back one turn alone.
    pub fn awaits_next_turn(&self) -> bool {
        self.withheld.is_some()
            || self
                .rules
                .iter()
                .any(|rule| !rule.is_from_earlier_session() && rule.place.0 == self.turns)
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
            rule.is_shared |= known.is_shared;
            if matches!(known.reading, Reading::Model(_))
                && !matches!(rule.reading, Reading::Model(_))
            {
                rule.reading = known.reading;
            }
            rule.said_at = rule.said_at.max(known.said_at);
        }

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

    /// Gives a check to the rule that has its words, which is `new` if there is none. `false` if the owner has dropped that.
    pub fn learn(&mut self, mut new: Rule, check: Check) -> bool {
        let words = comparable(&check.says);
        if let Some(known) = self
            .rules
            .iter_mut()
            .find(|rule| rule.lasts() && comparable(&rule.text).contains(&words))
        {
            known.picked = true;
            known.learn([check]);
            return true;
        }
        if self.is_taken_out(&new) {
            return false;
        }
        (new.picked, new.said_at, new.place) = (
            true,
            Some(Utc::now()),
            (self.turns.max(1), self.rules.len()),
        );
        new.learn([check]);
        self.insert(new);
        true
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

    pub fn is_taken_out(&self, line: &Rule) -> bool {
        let was_dropped = |(id, time): &(String, DateTime<Utc>)| {
            *id == line.id && line.said_at.is_none_or(|said| said <= *time)
        };
        // Version 1 named a rule by the digest of its exact text.
        self.dropped.iter().any(was_dropped)
            || self
                .unpinned
                .iter()
                .any(|id| *id == line.id || *id == digest(&line.text))
    }

    /// Whether there is no reason to store it.
    pub fn is_blank(&self) -> bool {
        self.rules.is_empty()
            && self.unpinned.is_empty()
            && self.rejected.is_empty()
            && self.dropped.is_empty()
            && self.shared_places.is_empty()
            && self.withheld.is_none()
    }

    pub fn has_ended_a_rule(&self, line: &Rule) -> bool {
        self.ended.iter().any(|(by, _)| *by == line.id)
    }

    pub fn was_ended(&self, line: &Rule) -> bool {
        self.ended.iter().any(|(_, id)| *id == line.id)
            && !self.rules.iter().any(|rule| rule.id == line.id)
    }

    /// Passes the rules of a version 1 snapshot through today's finder. Its pins stay.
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
                self.hear(&Speech::new(&old.text, old.from, None), None);
            }
        }
    }
}

pub(super) fn keep_last<T>(list: &mut Vec<T>, limit: usize) {
    list.drain(..list.len().saturating_sub(limit));
}
