//! Finds the bans in one sentence.

use super::acts::{Verb, verb_at, verb_in};
use super::ban::{Ban, Object, Origin};
use super::objects;
use crate::base::language::{Phrase, sentences};
use crate::base::text::is_han;
use crate::model::effects::Act;

/// The ways of forbidding something. Of those that wait for approval, that is the condition.
const FORMS: [Phrase; 8] = [
    Phrase::AskFirstList,
    Phrase::AskFirst,
    Phrase::ApprovalAfter,
    Phrase::OnlyWhenTold,
    Phrase::ChineseAskFirst,
    Phrase::Ban,
    Phrase::ChineseBan,
    Phrase::ApprovalNeeded,
];
const MAX_SENTENCE_BYTES: usize = 600;

/// The bans in a text of one or more sentences. A sentence that fits no form has none, and stays advice.
pub fn bans_in(text: &str, origin: &Origin) -> Vec<Ban> {
    let mut bans = Vec::new();
    let mut heading = "";
    for sentence in sentences::split(text)
        .into_iter()
        .map(str::trim)
        .filter(|sentence| sentence.len() <= MAX_SENTENCE_BYTES)
    {
        // "Push to main" is forbidden under "Never:".
        let item = sentence
            .strip_prefix(['-', '*', '•'])
            .filter(|item| item.starts_with(' ') && !heading.is_empty());
        let whole = item.map_or(sentence.into(), |item| format!("{heading}{item}"));
        if item.is_none() && Phrase::BanHeading.is_in(sentence) {
            heading = sentence.trim_end_matches([':', '：', '*']);
        }
        for (acts, object) in forbidden_by(
            &Phrase::Attention
                .regex()
                .replace(&whole.replace("**", ""), ""),
        ) {
            let ban = Ban {
                acts,
                object,
                text: whole.clone(),
                origin: origin.clone(),
            };
            if !bans.contains(&ban) {
                bans.push(ban);
            }
        }
    }
    bans
}

/// The sentence up to where a ban starts, if it has one.
pub fn before_ban(sentence: &str) -> &str {
    let starts = FORMS
        .iter()
        .filter_map(|form| form.regex().find(sentence))
        .map(|found| found.start());
    &sentence[..starts.min().unwrap_or(sentence.len())]
}

fn forbidden_by(sentence: &str) -> Vec<(Vec<Act>, Object)> {
    if !Phrase::MayBeBan.is_in(sentence)
        || (sentences::is_question(sentence) && !Phrase::PoliteOrder.is_in(sentence))
    {
        return Vec::new();
    }
    for form in FORMS.iter().filter(|form| {
        sentence.contains(is_han) || !matches!(form, Phrase::ChineseAskFirst | Phrase::ChineseBan)
    }) {
        let Some(what) = form
            .regex()
            .captures(sentence)
            .and_then(|found| found.name("what"))
        else {
            continue;
        };
        let end = what.start() + end_of_scope(what.as_str());
        let (before, after) = (&sentence[..what.start()], &sentence[end..what.end()]);
        if has_condition(
            before,
            after,
            *form == Phrase::Ban || *form == Phrase::ChineseBan,
        ) {
            return Vec::new();
        }
        let mut found = in_scope(
            &sentence[what.start()..end],
            *form == Phrase::ApprovalNeeded && Phrase::GuardsAPlace.is_in(sentence),
        );
        // In "keep it as a record (don't delete)", the object is outside the brackets.
        if before.matches('(').count() > before.matches(')').count() {
            found.retain(|(acts, object)| *object != Object::Any || !acts.contains(&Act::Delete));
        }
        if *form == Phrase::Ban {
            found.extend(forbidden_by(after));
        } else if *form == Phrase::ChineseBan {
            found.extend(forbidden_by(&sentence[what.end()..]));
        }
        if !found.is_empty() {
            return found;
        }
    }
    if Phrase::ForeignNever.is_in(sentence) {
        objects::spelled_out(sentence, &[])
    } else {
        Vec::new()
    }
}

/// A mark inside backticks ends nothing.
fn end_of_scope(what: &str) -> usize {
    let is_outside = |at: &usize| what[..*at].matches('`').count().is_multiple_of(2);
    Phrase::BanEnds
        .regex()
        .find_iter(what)
        .map(|end| end.start())
        .find(is_outside)
        .unwrap_or(what.len())
}

/// "Unless I ask" is no condition that we cannot tell, and "if the tests fail" is one.
fn has_condition(before: &str, after: &str, is_prohibition: bool) -> bool {
    let clause = after.split([',', ';', '.', '—']).next().unwrap_or_default();
    let is_vague = Phrase::BanHasCondition
        .regex()
        .find(clause)
        .is_some_and(|found| found.start() == 0)
        && !Phrase::Approved.is_in(clause);
    is_vague
        || (is_prohibition
            && Phrase::BanHasCondition.is_in(before)
            && !Phrase::Approved.is_in(before))
}

/// Reads "commit, push or open a pull request", in which a verb with no object shares the next one's.
fn in_scope(scope: &str, is_place: bool) -> Vec<(Vec<Act>, Object)> {
    let mut found = Vec::new();
    let mut verbs = Vec::new();
    let mut rest = without_filler(scope);
    while !rest.is_empty() {
        let (verb, object_before, length) = match (
            verb_at(rest),
            Phrase::ObjectComesFirst
                .is_in(rest)
                .then(|| verb_in(rest))
                .flatten(),
        ) {
            (Some((verb, length)), _) if !is_place => (Some(verb), "", length),
            (_, Some((verb, place))) => (Some(verb), &rest[..place.start], place.end),
            _ => (None, "", 0),
        };
        let (object, next) = rest[length..].split_at(next_verb(&rest[length..]));
        let object = format!("{object_before} {object}");
        match verb {
            Some(verb) => verbs.push(verb),
            // As in "no `--no-verify`" and "`migrations/` is off limits".
            None if found.is_empty()
                && verbs.is_empty()
                && (is_place || objects::starts_literal(&object)) =>
            {
                found.extend(objects::spelled_out(&object, &[]))
            }
            None => {}
        }
        rest = without_filler(next);
        if !object.trim().is_empty() || rest.is_empty() {
            found.extend(verbs.drain(..).flat_map(|verb| objects::of(&verb, &object)));
        }
    }
    found
}

pub fn without_filler(text: &str) -> &str {
    &text[Phrase::BanFiller
        .regex()
        .find(text)
        .map_or(0, |filler| filler.end())..]
}

/// Where the next forbidden verb is joined on. After an object, a comma or "and" may as well start an order.
fn next_verb(text: &str) -> usize {
    let is_list = Phrase::Alternative.regex().is_match(text);
    let mut joints = Phrase::Joint
        .regex()
        .find_iter(text)
        .filter(|joint| text[..joint.start()].matches('`').count().is_multiple_of(2));
    let is_verb = |at: usize| {
        verb_at(without_filler(&text[at..]))
            .is_some_and(|(verb, _)| verb != Verb::Literal || is_list)
    };
    let joint = joints.find(|joint| {
        is_verb(joint.start())
            && (is_list
                || text[..joint.start()].trim().is_empty()
                || Phrase::EndsInIng.is_in(&text[joint.end()..]))
    });
    joint.map_or(text.len(), |joint| joint.start())
}
