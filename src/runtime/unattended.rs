//! A call that needs a yes in a run that nobody is there for. It is refused, and the owner hears of it once.

use chrono::TimeDelta;

use super::generation::Generation;
use crate::base::diagnostic::Result;
use crate::base::language::{Answer, Language, Text};
use crate::model::consent::{Hold, Job, Refused, RefusedCall, Standing, wording};
use crate::model::conversation::Speaker;
use crate::model::event::{Event, Injection, Stage};
use crate::model::hook::{Context, Decision, Observation};
use crate::model::report::{Outcome, Report};
use crate::model::store::Scope;

fn update<T>(event: &Event, cx: &Context, change: impl FnOnce(&mut Refused) -> T) -> Result<T> {
    cx.store(event)
        .update(Scope::Agent(&cx.config().agent_of(event)), change)
}

fn has_refusals(event: &Event, cx: &Context) -> bool {
    cx.store(event)
        .has::<Refused>(Scope::Agent(&cx.config().agent_of(event)))
}

/// Uses the owner's yes to this call in this job, if there is one.
pub async fn is_allowed(event: &mut Event, digest: String, hook: String, cx: &Context) -> bool {
    let Some(job) = Job::of(event, &cx.session(event)).filter(|_| has_refusals(event, cx)) else {
        return false;
    };
    let take = move |event: &mut Event, cx: &Context| {
        update(event, cx, |refused| {
            refused.take_allowance(&job, &digest, &hook)
        })
        .inspect_err(|problem| event.warn(problem))
    };
    cx.blocking(event, take).await.unwrap_or_default()
}

pub async fn refuse(
    mut event: Event,
    job: Job,
    hold: Hold,
    report: &mut Report,
    generation: &Generation,
) {
    let cx = &generation.cx;
    report.outcome = Outcome::Block;
    report.text = Some(wording::unattended_for_model(
        &report.text.take().unwrap_or_default(),
    ));
    report.choices = None;
    let refusal = Observation::Answered(&event, Decision::Unasked);
    report.warnings.extend(generation.observe(refusal).await);

    let message = wording::about_refusal(&job, &hold, cx.language(&event));
    let (digest, is_script) = (hold.digest.clone(), job == Job::Script);
    let add =
        move |event: &mut Event, cx: &Context| update(event, cx, |refused| refused.add(job, hold));
    let is_news = cx.blocking(&mut event, add).await;
    let is_news = is_news.inspect_err(|problem| report.warnings.push(problem.to_string()));
    let how = cx.language(&event).say(Text::JobHowToAnswer);
    if !is_script
        && is_news.unwrap_or_default()
        && cx
            .notify_owner(&event, &format!("{message}\n\n{how}"))
            .await
    {
        let show = move |event: &mut Event, cx: &Context| {
            update(event, cx, |refused| {
                refused.show(event.timestamp, |call| call.hold.digest == digest)
            })
        };
        report.warnings.extend(
            cx.blocking(&mut event, show)
                .await
                .err()
                .map(|problem| problem.to_string()),
        );
    }
}

pub async fn hear_agent(event: &mut Event, cx: &Context) {
    if has_refusals(event, cx) && !cx.session(event).in_group {
        let hear = |event: &mut Event, cx: &Context| {
            update(event, cx, |refused| {
                refused.hear_agent(event.content().unwrap_or_default())
            })
            .unwrap_or_else(|problem| event.warn(problem))
        };
        cx.blocking(event, hear).await
    }
}

/// At the owner's own prompt: takes their answer, and shows them the refusals that no message has.
/// With `is_for_other`, their message has answered another question.
pub async fn hear_owner(event: &mut Event, is_for_other: bool, generation: &Generation) {
    let cx = &generation.cx;
    if event.stage() != Some(Stage::BeforePromptBuild) || !has_refusals(event, cx) {
        return;
    }
    let session = cx.session(event);
    if session.speaker != Speaker::Owner || session.in_group {
        return;
    }
    let answered = cx
        .blocking(event, move |event, cx| at_prompt(event, cx, is_for_other))
        .await;
    let Some(mut call) = answered
        .inspect_err(|problem| event.warn(problem))
        .ok()
        .flatten()
    else {
        return;
    };
    let decision = if call.standing == Standing::Declined {
        Decision::Cancelled
    } else {
        Decision::Confirmed
    };
    call.hold.asked.timestamp = event.timestamp;
    call.hold.asked.context.set("approverId", event.sender_id());
    for problem in generation
        .observe(Observation::Answered(&call.hold.asked, decision))
        .await
    {
        event.warn(problem);
    }
}

fn at_prompt(event: &mut Event, cx: &Context, is_for_other: bool) -> Result<Option<RefusedCall>> {
    let words = cx
        .words(event)
        .filter(|_| !is_for_other)
        .unwrap_or_default();
    let (answer, language, is_script) = (
        Answer::of(&words),
        cx.language(event),
        cx.session(event).is_scripted,
    );
    let last_reply = if answer == Answer::Other {
        None
    } else {
        cx.last_reply(event)
    };
    let is_from_here = |call: &RefusedCall| call.hold.asked.chat_key() == event.chat_key();
    let (answered, news) = update(event, cx, |refused| {
        // The agent can start a script too, so a script answers only for its own session, whose model has put the question.
        if is_script {
            let is_asked =
                answer != Answer::Other && !refused.show(event.timestamp, is_from_here).is_empty();
            return (
                is_asked
                    .then(|| refused.answer(answer, last_reply.as_ref()))
                    .flatten(),
                Vec::new(),
            );
        }
        // A host may build one prompt twice.
        let is_same_prompt = |call: &RefusedCall| {
            call.is_offered
                && call.shown_in.is_some()
                && call.shown_in.as_deref() == event.context.str("runId")
        };
        if refused.calls.iter().any(is_same_prompt) {
            return (None, Vec::new());
        }
        let answered = refused.answer(answer, last_reply.as_ref());
        // After an answer, the next of the night's questions is put again.
        let is_next = |time| answered.is_some() && event.timestamp - time < TimeDelta::days(1);
        let news = refused.show(event.timestamp, |call| call.shown_at.is_none_or(is_next));
        for call in refused.calls.iter_mut().filter(|call| call.is_offered) {
            call.shown_in = event.context.str("runId").map(Into::into);
        }
        (answered, news)
    })?;
    if let Some(call) = &answered {
        let goes_on_here = is_script && is_from_here(call) && call.standing != Standing::Declined;
        let text = match cx.tool_call(&call.hold.asked).filter(|_| goes_on_here) {
            Some(tool) => wording::approval_for_model(&tool),
            None => wording::answered_for_model(&outcome(call, Language::En)),
        };
        event.injections.push(Injection {
            hook: call.hold.hook.clone(),
            text,
            lasting: false,
            personal: false,
        });
        event.tell(outcome(call, language));
    }
    if !news.is_empty() {
        event.tell(wording::about_refusals(&news, language));
    }
    Ok(answered)
}

fn outcome(call: &RefusedCall, language: Language) -> String {
    let text = match call.standing {
        Standing::AllowedAlways => Text::JobAllowedAlways,
        Standing::AllowedOnce => Text::JobAllowedOnce,
        Standing::Waiting | Standing::Declined => Text::JobDeclined,
    };
    language.fill(text, &[&call.job.in_words(language), &call.hold.subject()])
}
