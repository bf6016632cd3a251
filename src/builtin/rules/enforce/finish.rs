//! Follows the calls that have run, and sends the agent back if its turn would end too early.

use super::breach::Judge;
use super::evidence::{Due, Evidence, is_code_change};
use super::{hearing, wording};
use crate::base::diagnostic::Result;
use crate::builtin::rules::check::{ActName, Check, Group, Step};
use crate::builtin::rules::in_force::{InForce, RuleInForce};
use crate::model::effects::Call;
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::Scope;

pub fn after_call(call: &Call, event: &mut Event, cx: &Context) -> Result<()> {
    if !event.has_run() {
        return Ok(());
    }
    hearing::hear_result(call, event, cx)?;
    let steps = Step::all_of(call);
    if steps
        .iter()
        .all(|step| step.run().is_none() && !step.files.iter().any(|file| file.is_changed()))
    {
        return Ok(());
    }
    let all = InForce::of(event, cx, &Judge::folders_of(&steps));
    let judge = Judge {
        all: &all,
        steps: &steps,
    };
    let has_succeeded =
        event.error().is_none() && event.context.str("background") != Some("running");
    let follow = |evidence: &mut Evidence| {
        judge.follow(evidence, has_succeeded);
        make_due(&judge, evidence);
    };
    let before: Evidence = all.store.get(Scope::Session(&all.chat)).unwrap_or_default();
    let mut after = before.clone();
    follow(&mut after);
    if after == before {
        Ok(())
    } else {
        all.store.update(Scope::Session(&all.chat), follow)
    }
}

/// A check on `finish` is about each change that its other conditions match. Documents count only where it names paths.
pub(super) fn make_due(judge: &Judge, evidence: &mut Evidence) {
    for (_, rule) in judge.all.enforced() {
        for check in rule.checks.iter().filter(|check| check.is_on_finish()) {
            let mut on_change = check.clone();
            on_change.when.act = vec![ActName::Group(Group::ChangeFile)];
            for subject in judge
                .steps
                .iter()
                .flat_map(|step| on_change.subjects_in(step, judge.all.territory_of(rule)))
            {
                if !check.when.path.is_empty()
                    || subject
                        .file
                        .is_some_and(|file| is_code_change(file, subject.step))
                {
                    evidence.make_due(rule.id(), &subject);
                }
            }
        }
    }
}

/// What the model is told, if a rule sends it back. That happens once in a turn.
pub fn before_finish(event: &mut Event, cx: &Context) -> Result<Option<String>> {
    let (store, chat) = (cx.store(event), Scope::Session(event.chat_key()));
    // A subagent's changes are for the agent that started it to finish.
    if event.chat_key() != event.session_key || store.get::<Evidence>(chat)?.due.is_empty() {
        return Ok(None);
    }
    let (due, evidence) = store.update(chat, |evidence: &mut Evidence| {
        (std::mem::take(&mut evidence.due), evidence.clone())
    })?;
    if event.context.get("isRepeat") == Some(&true.into()) {
        return Ok(None);
    }
    let folders: Vec<_> = due.iter().map(|due| due.folder.as_path()).collect();
    let all = InForce::of(event, cx, &folders);
    let unmet: Vec<_> = unmet_at_finish(&all, &due, &evidence)
        .into_iter()
        .map(|(_, rule)| rule)
        .collect();
    if unmet.is_empty() {
        return Ok(None);
    }
    event.attach(wording::stopped_by(&unmet, true, &all));
    Ok(Some(wording::before_finish(&unmet, &all, event, cx)))
}

pub(super) fn unmet_at_finish<'a>(
    all: &'a InForce,
    due: &[Due],
    evidence: &Evidence,
) -> Vec<(usize, &'a RuleInForce)> {
    let is_unmet = |rule: &RuleInForce, check: &Check| {
        check.is_on_finish()
            && due
                .iter()
                .any(|due| due.rule == rule.id() && !evidence.meets(check, due.checkout.as_deref()))
    };
    all.enforced()
        .filter(|(_, rule)| rule.checks.iter().any(|check| is_unmet(rule, check)))
        .collect()
}
