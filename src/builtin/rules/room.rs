//! Chooses the rules that stay when not all of them fit.

use std::collections::{BTreeSet, HashMap};

use super::rule::Rule;

/// For each rule, whether it fits in `room`. The surest go first, and of equal ones the newer. A rule
/// comes with what it amends and with all that amends either, or not at all.
pub fn fitting(rules: &[Rule], mut room: usize, cost: impl Fn(usize) -> usize) -> Vec<bool> {
    let index_of: HashMap<&str, usize> = rules
        .iter()
        .enumerate()
        .map(|(index, rule)| (rule.id.as_str(), index))
        .collect();
    let amended_by = |index: usize| {
        rules[index]
            .amends
            .iter()
            .filter_map(|id| index_of.get(id.as_str()).copied())
    };
    let mut amendments = vec![Vec::new(); rules.len()];
    for later in 0..rules.len() {
        for earlier in amended_by(later) {
            amendments[earlier].push(later);
        }
    }

    let mut order: Vec<usize> = (0..rules.len())
        .rev()
        .filter(|index| rules[*index].lasts())
        .collect();
    order.sort_by_cached_key(|index| std::cmp::Reverse(rules[*index].rank()));
    let mut fits = vec![false; rules.len()];
    for index in order {
        let mut group = BTreeSet::new();
        let mut waiting: Vec<usize> = amended_by(index).chain([index]).collect();
        while let Some(member) = waiting.pop() {
            if !fits[member] && group.insert(member) {
                waiting.extend(&amendments[member]);
            }
        }
        if let Some(left) = room.checked_sub(group.iter().map(|member| cost(*member)).sum()) {
            room = left;
            for member in group {
                fits[member] = true;
            }
        }
    }
    fits
}
