//! Decides what becomes of a call that breaks a rule.

use super::breach::{Breach, Judge};
use super::evidence::Evidence;
use super::{tampering, wording};
use crate::builtin::rules::check::{Step, Then};
use crate::builtin::rules::in_force::InForce;
use crate::builtin::rules::turn::{Question, Turn};
use crate::model::consent::call_digest;
use crate::model::conversation::Speaker;
use crate::model::effects::Call;
use crate::model::event::{Event, OwnersChoices};
use crate::model::hook::Context;
use crate::model::store::Scope;

pub enum Verdict {
    /// The call is refused with this text for the model, whose turn goes on.
    Redirect(String),
    Ask {
        /// The lines of the question that say why.
        reasons: Vec<String>,
        for_model: String,
        /// How to always allow it and how to end the rule, which is not for the model.
        for_owner: OwnersChoices,
    },
}

pub fn judge(call: &Call, event: &mut Event, cx: &Context) -> Option<Verdict> {
    let steps = Step::all_of(call);
    let mut all = InForce::of(event, cx, &Judge::folders_of(&steps));
    let fresh = all
        .files
        .iter()
        .filter(|file| file.is_fresh)
        .flat_map(|file| &file.reading.problems);
    all.problems
        .iter()
        .chain(fresh)
        .for_each(|problem| event.warn(problem));

    // "Always" was the owner's answer about calls of their own.
    if cx.session(event).speaker == Speaker::Guest {
        all.choices.allowed.clear();
    }
    let judge = Judge {
        all: &all,
        steps: &steps,
    };
    let mut breaches = judge.breaches(|| {
        all.store
            .get::<Evidence>(Scope::Session(&all.chat))
            .unwrap_or_default()
    });
    let lifted = tampering::lifted_by(&judge, event, cx);
    if breaches.is_empty() && lifted.is_empty() {
        return None;
    }
    let turn = Turn::of(&all.store, &all.chat);
    let mut orders = turn.orders.clone();
    breaches.retain(|breach| {
        breach
            .for_turn()
            .is_none_or(|allowance| !turn.approved.contains(&allowance))
    });
    judge.permit(&mut breaches, &mut orders);

    let digest = call_digest(call.tool(), &call.folder());
    let is_redirected = |breach: &&Breach| breach.check.then == Then::Redirect;
    let redirected: Vec<_> = breaches.iter().filter(is_redirected).collect();
    let is_redirect = !redirected.is_empty() && !turn.redirected.contains(&digest);
    let broken = if is_redirect {
        redirected.clone()
    } else {
        breaches.iter().collect()
    };
    event.attach(wording::stopped_by(
        &wording::rules_of(&broken),
        is_redirect,
        &all,
    ));
    let (verdict, saved) = if is_redirect {
        let saved = Turn::change(&all.store, &all.chat, |turn| {
            turn.redirected.push(digest.clone())
        });
        (
            Some(Verdict::Redirect(wording::redirect(
                &redirected,
                &all,
                event,
                cx,
            ))),
            saved,
        )
    } else if breaches.is_empty() && lifted.is_empty() {
        (
            None,
            Turn::change(&all.store, &all.chat, |turn| {
                turn.orders.clone_from(&orders)
            }),
        )
    } else {
        let question = question_about(&breaches, event);
        let saved = Turn::change(&all.store, &all.chat, |turn| {
            turn.questions.push(question.clone())
        });
        (Some(ask(&breaches, &lifted, &all, event, cx)), saved)
    };
    saved.unwrap_or_else(|problem| event.warn(problem));
    verdict
}

fn question_about(breaches: &[Breach], event: &Event) -> Question {
    let mut question = Question {
        call_key: event.call_key(),
        for_turn: breaches.iter().filter_map(Breach::for_turn).collect(),
        for_good: breaches.iter().map(Breach::for_good).collect(),
    };
    question.for_turn.dedup();
    question.for_good.dedup();
    question
}

fn ask(
    breaches: &[Breach],
    lifted: &[tampering::Lifted],
    all: &InForce,
    event: &Event,
    cx: &Context,
) -> Verdict {
    let rules = wording::rules_of(&breaches.iter().collect::<Vec<_>>());
    let mut reasons: Vec<_> = lifted
        .iter()
        .map(|lifted| wording::about_lifting(lifted, all, event, cx))
        .collect();
    reasons.extend(
        rules
            .iter()
            .map(|rule| wording::quote_for_person(rule, all, event, cx)),
    );
    let session = cx.session(event);
    let offers_always = !breaches.is_empty()
        && lifted.is_empty()
        && !session.incognito
        && session.speaker != Speaker::Guest;
    let hint = breaches
        .first()
        .and_then(|breach| wording::hint(breach.number, all, event, cx));
    Verdict::Ask {
        for_model: wording::explanation(&reasons),
        for_owner: OwnersChoices {
            hint,
            offers_always,
        },
        reasons,
    }
}
