//! Tells which earlier rules a later line withdraws, changes or releases.

use super::rule::{Reason, Rule};
use super::wording;
use crate::base::language::{Phrase, Topics};

/// What a line does to the rules with these indexes.
#[derive(Debug, PartialEq)]
pub enum Change {
    /// The rule is over, and neither it nor the line is kept.
    Ends(usize),
    /// The model must be shown the line with the rules, and judge for itself.
    Amends(Vec<usize>),
    Nothing,
}

pub fn change_by(line: &Rule, rules: &[Rule]) -> Change {
    let is_earlier = |rule: &Rule| {
        // A transcript that is read again has lines that are older than another session's rules.
        let is_later = rule.is_shared
            && rule
                .said_at
                .zip(line.said_at)
                .is_some_and(|(ruled, said)| ruled > said);
        rule.place < line.place
            && !is_later
            && rule.id != line.id
            && rule.reason != Reason::Amendment
    };
    let earlier: Vec<usize> = (0..rules.len())
        .filter(|index| is_earlier(&rules[*index]))
        .collect();
    if earlier.is_empty() {
        return Change::Nothing;
    }
    if Phrase::TakesBack.is_in(&line.text) {
        return match named_by(line, rules, &earlier)[..] {
            [] => Change::Nothing,
            [only] if is_forgotten_by(line, &rules[only]) => Change::Ends(only),
            ref several => Change::Amends(several.to_vec()),
        };
    }
    if line.text.ends_with(['?', '？']) || Phrase::OneOff.is_in(&line.text) {
        return Change::Nothing;
    }
    if let Some(index) = revalued_by(line, rules, &earlier) {
        return Change::Amends(vec![index]);
    }
    let marks_a_change = Phrase::MarksAChange.is_in(&line.text);
    let mut amended = Vec::new();
    for index in earlier {
        let rule = &rules[index];
        if rule.place.0 == line.place.0 {
            continue;
        }
        if rule.traits().awaits_release && !line.traits().forbids {
            match release(line, rule) {
                Release::Whole if wording::is_for_now(&rule.text) && !rule.pinned => {
                    return Change::Ends(index);
                }
                Release::Whole | Release::Possible => amended.push(index),
                Release::None => {}
            }
            continue;
        }
        let contradicts = line.lasts() && line.traits().forbids != rule.traits().forbids;
        if (marks_a_change || contradicts) && has_same_subject(line, rule) {
            amended.push(index);
        }
    }
    if amended.is_empty() {
        Change::Nothing
    } else {
        Change::Amends(amended)
    }
}

/// The rules that "forget the rule about …" fits best. "Scratch that" means the one just said.
fn named_by(line: &Rule, rules: &[Rule], earlier: &[usize]) -> Vec<usize> {
    let topics = &line.traits().topics;
    let shared = |index: &usize| topics.shared_with(&rules[*index].traits().topics);
    let most = earlier.iter().map(shared).max().unwrap_or(0);
    if most > 0 {
        return earlier
            .iter()
            .copied()
            .filter(|index| shared(index) == most)
            .collect();
    }
    match earlier.last() {
        Some(last) if topics.len() <= 1 && follows(line, &rules[*last]) => vec![*last],
        _ => Vec::new(),
    }
}

/// A rule goes for good only when the line clearly means it.
fn is_forgotten_by(line: &Rule, rule: &Rule) -> bool {
    let topics = &line.traits().topics;
    let is_clear = topics.shared_with(&rule.traits().topics) * 3 >= topics.len();
    is_clear && !rule.pinned && Phrase::AsksToForget.is_in(&line.text)
}

fn follows(line: &Rule, rule: &Rule) -> bool {
    !rule.is_from_earlier_session() && line.place.0 <= rule.place.0 + 1
}

fn has_same_subject(line: &Rule, rule: &Rule) -> bool {
    let (said, ruled) = (&line.traits().topics, &rule.traits().topics);
    let shared = said.shared_with(ruled).max(ruled.shared_with(said));
    let fewest = said.len().min(ruled.len());
    // Two rules often share a verb and no more. A permission beside a rule is seldom chance.
    let is_other_rule =
        line.lasts() && line.traits().forbids && !wording::is_permission(&line.text);
    shared > 0
        && if is_other_rule {
            shared * 3 >= fewest * 2
        } else {
            shared * 2 >= fewest
        }
}

enum Release {
    /// A go-ahead for just what was forbidden.
    Whole,
    Possible,
    None,
}

/// Whether the line gives the word that "don't … yet" or "not until …" waits for.
fn release(line: &Rule, hold: &Rule) -> Release {
    let mut clauses = hold.text.split([',', ';', '.', '，', '。', '；']);
    let forbidden = Topics::of(
        clauses
            .find(|clause| Phrase::Forbids.is_in(clause))
            .unwrap_or(&hold.text),
    );
    let topics = &line.traits().topics;
    let names_it = !forbidden.is_empty() && forbidden.shared_with(topics) == forbidden.len();
    let gives_word = Phrase::GivesTheWord.is_in(&line.text);
    // A go-ahead that names more, such as one person to write to, is for that one thing.
    if gives_word && names_it && topics.shared_with(&hold.traits().topics) == topics.len() {
        return Release::Whole;
    }
    let is_bare = topics.is_empty() && follows(line, hold);
    if names_it
        || (gives_word
            && (is_bare || forbidden.shared_with(topics) > 0 || has_same_subject(line, hold)))
    {
        return Release::Possible;
    }
    Release::None
}

/// The rule whose figure "make it 1000" or "改成1000块吧" changes: one that has a figure and was just said, or has the same unit.
fn revalued_by(line: &Rule, rules: &[Rule], earlier: &[usize]) -> Option<usize> {
    if line.text.len() > 80
        || !Phrase::Digit.is_in(&line.text)
        || !Phrase::ChangesAValue.is_in(&line.text)
    {
        return None;
    }
    let is_about = |rule: &Rule| {
        follows(line, rule)
            || (Phrase::Money.is_in(&line.text) && Phrase::Money.is_in(&rule.text))
            || has_same_subject(line, rule)
    };
    earlier
        .iter()
        .copied()
        .rfind(|index| Phrase::Digit.is_in(&rules[*index].text) && is_about(&rules[*index]))
}
