//! Keeps what hooks inject between prompts, and gives it to the session's next one.

use super::generation::Generation;
use crate::base::diagnostic::Result;
use crate::base::{redact, text};
use crate::model::conversation::Session;
use crate::model::event::{Event, Injection, Stage};
use crate::model::hook::Context;
use crate::model::pending::{Addressee, Pending, PendingText};
use crate::model::report::{Outcome, Report};
use crate::model::store::{Scope, Store};

const MAX_TEXT_CHARS: usize = 60_000;
const MAX_TEXTS: usize = 32;

/// On `before_prompt_build`, gives the event what is waiting. On any other, stores what hooks injected.
pub async fn exchange(event: &mut Event, generation: &Generation) -> Result<()> {
    let is_prompt = event.stage() == Some(Stage::BeforePromptBuild);
    let has_text = !is_prompt && !event.injections.is_empty();
    let is_given_now = event.stage() == Some(Stage::AfterToolCall)
        && event.context.get("takesInjections") == Some(&true.into());
    if is_given_now || (!is_prompt && !has_text && !event.ends_conversation()) {
        return Ok(());
    }
    let (cx, store) = (&generation.cx, generation.store(event));
    if !has_text && (!store.has::<Pending>(Scope::Session(&event.session_key)) || event.is_upkeep())
    {
        return Ok(());
    }
    if !is_prompt {
        return cx
            .blocking(event, move |event, cx| {
                keep(event, &cx.session(event), &store)
            })
            .await;
    }
    let mut due = cx
        .blocking(event, move |event, cx| {
            take_due(event, &cx.session(event), &store)
        })
        .await?;
    due.retain(|waiting| {
        generation
            .slots
            .iter()
            .any(|slot| slot.name() == waiting.hook)
    });
    let injection = |PendingText { hook, text, .. }| Injection {
        hook,
        text,
        lasting: false,
        personal: false,
    };
    event
        .injections
        .splice(0..0, due.into_iter().map(injection));
    Ok(())
}

/// Where the turn cannot go on, the reason why it should waits for the next.
pub fn keep_if_not_sent_back(event: &mut Event, report: &mut Report, cx: &Context) {
    if cx.0.adapter.can_send_back(event, cx.config()) {
        return;
    }
    let (hook, text) = (
        report.decided_by.take().unwrap_or_default(),
        report.text.take().unwrap_or_default(),
    );
    event.warn(format!(
        "`{hook}` cannot send the agent back in this turn, so its reason goes into the next prompt"
    ));
    event.injections.push(Injection {
        hook,
        text,
        lasting: false,
        personal: false,
    });
    report.outcome = Outcome::Continue;
}

fn take_due(event: &Event, session: &Session, store: &Store) -> Result<Vec<PendingText>> {
    let is_due = |waiting: &mut PendingText| {
        waiting
            .reader
            .as_ref()
            .is_none_or(|reader| reader.sent(event, session))
    };
    store.update(
        Scope::Session(&event.session_key),
        |pending: &mut Pending| pending.texts.extract_if(.., is_due).collect(),
    )
}

fn keep(event: &mut Event, session: &Session, store: &Store) -> Result<()> {
    let (key, reader) = (event.session_key.clone(), Addressee::of(event, session));
    let injections = std::mem::take(&mut event.injections);
    let stored = |injection| as_stored(injection, &reader, event);
    let mut new: Vec<_> = injections.into_iter().map(stored).collect();
    store.update(Scope::Session(&key), |Pending { texts }| {
        // What was meant for the conversation that ended is not for the next.
        if event.ends_conversation() {
            texts.clear();
        }
        // An event that is repeated must not say everything twice.
        new.retain(|new| texts.iter().all(|earlier| earlier.text != new.text));
        texts.extend(new);
        let surplus = texts.len().saturating_sub(MAX_TEXTS);
        if surplus > 0 {
            texts.drain(..surplus);
            let cause = format!("over {MAX_TEXTS} texts wait for the next prompt");
            event.warn(format!("{cause}, so the oldest {surplus} were dropped"));
        }
    })
}

fn as_stored(injection: Injection, reader: &Addressee, event: &mut Event) -> PendingText {
    let (hook, masked) = (injection.hook, redact::mask(&injection.text));
    let text = text::clip(&masked, MAX_TEXT_CHARS).into_owned();
    if text != masked {
        event.warn(format!(
            "text for the model from `{hook}` was cut to {MAX_TEXT_CHARS} characters"
        ));
    }
    PendingText {
        hook,
        text,
        reader: injection.personal.then(|| reader.clone()),
    }
}
