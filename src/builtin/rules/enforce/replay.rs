//! Follows a past session as the hook would follow it today. It writes nothing.

use super::breach::Judge;
use super::evidence::Evidence;
use super::finish::{make_due, unmet_at_finish};
use crate::base::language::Answer;
use crate::builtin::rules::check::{Step, Then};
use crate::builtin::rules::choices::Allowance;
use crate::builtin::rules::in_force::InForce;
use crate::builtin::rules::plain::Orders;
use crate::model::effects::Call;

pub struct Replay<'a> {
    all: &'a InForce,
    evidence: Evidence,
    orders: Orders,
    last_reply: String,
    /// Every question counts as answered with yes.
    approved: Vec<Allowance>,
}

impl<'a> Replay<'a> {
    pub fn new(all: &'a InForce) -> Self {
        Self {
            all,
            evidence: Evidence::default(),
            orders: Orders::default(),
            last_reply: String::new(),
            approved: Vec::new(),
        }
    }

    pub fn hear_owner(&mut self, words: &str) {
        self.approved.clear();
        self.orders = Orders::given_in(words);
        if Answer::of(words).is_yes() {
            self.orders.add(Orders::offered_in(&self.last_reply));
        }
    }

    pub fn hear_agent(&mut self, reply: String) {
        self.last_reply = reply;
    }

    /// The numbers of the rules that would have sent the agent back here.
    pub fn end_turn(&mut self) -> Vec<usize> {
        let due = std::mem::take(&mut self.evidence.due);
        unmet_at_finish(self.all, &due, &self.evidence)
            .into_iter()
            .map(|(number, _)| number)
            .collect()
    }

    /// The numbers of the rules that would have stopped the call, each with how.
    pub fn judge(&mut self, call: &Call) -> Vec<(usize, Then)> {
        let steps = Step::all_of(call);
        let judge = Judge {
            all: self.all,
            steps: &steps,
        };
        let mut breaches = judge.breaches(|| self.evidence.clone());
        breaches.retain(|breach| {
            breach
                .for_turn()
                .is_none_or(|allowance| !self.approved.contains(&allowance))
        });
        judge.permit(&mut breaches, &mut self.orders);
        let asked = breaches
            .iter()
            .filter(|breach| breach.check.then == Then::Ask);
        self.approved
            .extend(asked.filter_map(|breach| breach.for_turn()));
        let mut stops: Vec<_> = breaches
            .iter()
            .map(|breach| (breach.number, breach.check.then))
            .collect();
        stops.dedup_by_key(|(number, _)| *number);
        stops
    }

    pub fn follow(&mut self, call: &Call, has_succeeded: bool) {
        let steps = Step::all_of(call);
        let judge = Judge {
            all: self.all,
            steps: &steps,
        };
        judge.follow(&mut self.evidence, has_succeeded);
        make_due(&judge, &mut self.evidence);
    }
}
