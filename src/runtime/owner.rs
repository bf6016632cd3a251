//! What the runtime follows of the owner for all hooks: their language, `/notes off`, and notices for them.

use super::generation::Generation;
use crate::base::diagnostic::Result;
use crate::base::language::Text;
use crate::base::text;
use crate::model::event::{Event, Stage};
use crate::model::hook::Context;
use crate::model::pending::Notices;
use crate::model::report::Report;
use crate::model::store::{OwnersLanguage, Scope};

const MAX_REASON_CHARS: usize = 300;

/// Runs once the event's hooks have.
pub async fn follow(event: &mut Event, report: &Report, generation: &Generation) -> Result<()> {
    let cx = &generation.cx;
    if event.stage() == Some(Stage::BeforePromptBuild) && cx.session(event).speaker.leads() {
        return cx.blocking(event, at_prompt).await;
    }
    if !event.ends_conversation() && !event.is("session:compact:before") {
        return Ok(());
    }
    let failed = report.hooks.iter().filter(|run| run.status.is_failure());
    let failures: Vec<_> = failed
        .map(|run| (run.name.clone(), run.reason.clone().unwrap_or_default()))
        .collect();
    // Going to another thread costs more than logging the event.
    if failures.is_empty() && !cx.store(event).notes_off(&event.session_key).is_off() {
        return Ok(());
    }
    cx.blocking(event, move |event, cx| {
        at_end_or_compaction(event, cx, &failures)
    })
    .await
}

fn at_prompt(event: &mut Event, cx: &Context) -> Result<()> {
    let (store, agent, key) = (
        cx.store(event),
        cx.config().agent_of(event),
        event.session_key.clone(),
    );
    for scope in [Scope::Agent(&agent), Scope::Session(&key)] {
        if store.has::<Notices>(scope) {
            event.messages.extend(Notices::take(&store, scope)?);
        }
    }
    let Some(words) = cx.words(event).filter(|_| !cx.session(event).incognito) else {
        return Ok(());
    };
    if store.notes_off(&key).is_off() {
        store.change_notes_off(&key, |notes| notes.hear(&words))?;
    }
    OwnersLanguage::hear(&store, &agent, &words)
}

/// `failures` are the names of the hooks that failed, each with its reason.
fn at_end_or_compaction(event: &Event, cx: &Context, failures: &[(String, String)]) -> Result<()> {
    let (store, key) = (cx.store(event), &event.session_key);
    // A project's session may be resumed, and the next conversation there has a key of its own.
    if event.ends_conversation() && !cx.session(event).in_project && store.notes_off(key).is_off() {
        store.change_notes_off(key, |notes| notes.switch_on(event.timestamp))?;
    }
    let name = if event.ends_conversation() {
        Text::FailedAtEnd
    } else {
        Text::FailedBeforeCompaction
    };
    for (hook, reason) in failures {
        cx.tell_later(
            event,
            cx.language(event)
                .fill(name, &[hook, &text::clip(reason, MAX_REASON_CHARS)]),
        )?;
    }
    Ok(())
}
