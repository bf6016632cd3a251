//! Which rules a call breaks, before anything that the owner has permitted.

use std::collections::HashSet;
use std::path::Path;

use super::evidence::Evidence;
use crate::base::{redact, text};
use crate::builtin::rules::check::{ActName, Check, Group, Step, Subject};
use crate::builtin::rules::choices::Allowance;
use crate::builtin::rules::in_force::{InForce, RuleInForce, Source};
use crate::builtin::rules::plain::Orders;

const LABEL_CHARS: usize = 300;

pub struct Judge<'a> {
    pub all: &'a InForce,
    /// Those of one call.
    pub steps: &'a [Step<'a>],
}

pub struct Breach<'a> {
    pub number: usize,
    pub rule: &'a RuleInForce,
    pub check: &'a Check,
    pub subject: Subject<'a>,
}

impl<'a> Judge<'a> {
    /// The folders in which a call acts.
    pub fn folders_of<'s>(steps: &'s [Step]) -> Vec<&'s Path> {
        let mut folders = Vec::new();
        for step in steps {
            folders.push(step.place().path.as_path());
            folders.extend(
                step.files
                    .iter()
                    .filter_map(|file| file.place.path.parent()),
            );
        }
        let mut seen = HashSet::new();
        folders.retain(|folder| seen.insert(*folder));
        folders
    }

    /// Those that the owner has not told a rule to always allow. `evidence` is asked for only if a check has `needs`.
    pub fn breaches(&self, evidence: impl Fn() -> Evidence) -> Vec<Breach<'a>> {
        let mut breaches = Vec::new();
        for (number, rule) in self.all.enforced() {
            for (check, step) in rule
                .checks
                .iter()
                .flat_map(|check| self.steps.iter().map(move |step| (check, step)))
            {
                let mut subjects = check.subjects_in(step, self.all.territory_of(rule));
                if !subjects.is_empty() && !check.needs.is_empty() {
                    let mut evidence = evidence();
                    evidence.follow(
                        self.steps,
                        step.index,
                        true,
                        &check.needs.iter().collect::<Vec<_>>(),
                    );
                    subjects.retain(|subject| !evidence.meets(check, subject.checkout()));
                }
                breaches.extend(subjects.into_iter().map(|subject| Breach {
                    number,
                    rule,
                    check,
                    subject,
                }));
            }
        }
        let allowed = &self.all.choices.allowed;
        breaches.retain(|breach| allowed.is_empty() || !allowed.contains(&breach.for_good()));
        breaches
    }

    /// Takes out the breaches that these orders permit. An order to send or to pay is used up.
    pub fn permit(&self, breaches: &mut Vec<Breach>, orders: &mut Orders) {
        let mut used: Vec<(usize, usize)> = Vec::new();
        breaches.retain(|breach| {
            let (subject, step) = (&breach.subject, breach.subject.step.index);
            if breach.is_of_hold_on_all_work() && orders.open_hold(subject) {
                return false;
            }
            let is_free =
                |index: &usize| used.iter().all(|(order, by)| order != index || *by == step);
            let permits = |index: &usize| {
                orders.list[*index].permits(
                    breach.check,
                    subject,
                    self.all.territory_of(breach.rule),
                )
            };
            let order = (0..orders.list.len()).filter(is_free).find(permits);
            used.extend(
                order
                    .filter(|_| breach.reaches_people())
                    .map(|order| (order, step)),
            );
            order.is_none()
        });
        let mut indexes = 0..;
        orders.list.retain(|_| {
            indexes
                .next()
                .is_none_or(|index| used.iter().all(|(order, _)| *order != index))
        });
    }

    /// Takes in a call that has run.
    pub fn follow(&self, evidence: &mut Evidence, has_succeeded: bool) {
        let checks = self.all.enforced().flat_map(|(_, rule)| &rule.checks);
        let needs: Vec<_> = checks.flat_map(|check| &check.needs).collect();
        evidence.follow(self.steps, usize::MAX, has_succeeded, &needs);
    }
}

impl Breach<'_> {
    /// What "always allow this" lets through.
    pub fn for_good(&self) -> Allowance {
        Allowance {
            rule: self.rule.id(),
            call: text::clip(&redact::mask(&self.subject.label()), LABEL_CHARS).into(),
        }
    }

    /// What one approval lets through for the rest of the turn. Under a rule that names no files, that is any file.
    pub fn for_turn(&self) -> Option<Allowance> {
        match self.subject.file.and_then(|file| file.effect) {
            _ if self.reaches_people() => None,
            Some(effect) if self.check.when.path.is_empty() => Some(Allowance {
                rule: self.rule.id(),
                call: effect.act.to_string(),
            }),
            _ => Some(self.for_good()),
        }
    }

    fn reaches_people(&self) -> bool {
        self.subject
            .step
            .acts
            .iter()
            .any(|act| act.reaches_people())
    }

    fn is_of_hold_on_all_work(&self) -> bool {
        !matches!(self.rule.source, Source::File(..)) && is_hold_on_all_work(self.check)
    }
}

/// As "don't change anything" is, and "don't change the tests" is not.
pub fn is_hold_on_all_work(check: &Check) -> bool {
    let is_wide =
        |name: &ActName| matches!(name, ActName::Group(Group::Anything | Group::ChangeFile));
    check.when.has_only_acts() && check.needs.is_empty() && check.when.act.iter().any(is_wide)
}
