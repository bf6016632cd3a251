//! Gives the model the handoff, and the passages of notes that bear on a person's message.

use serde_json::Value;

use super::reader;
use crate::base::diagnostic::Result;
use crate::builtin::memory::notes::{Indexes, Message, Prompts, Reader};
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::Scope;

const HANDOFF_TURNS: usize = 3;
/// Past this many, the passage that was given longest ago may be given again.
const MAX_GIVEN: usize = 1000;

pub fn on_prompt(event: &mut Event, cx: &Context, indexes: &Indexes) -> Result<()> {
    let reader = reader::of(event, cx);
    let store = cx.store(event);
    let key = event.session_key.clone();
    let mut prompts = Prompts::default();
    if store.has::<Prompts>(Scope::Session(&key)) {
        prompts = store.update(Scope::Session(&key), |stored| take_turn(stored, &reader))?;
    }
    let keeps_injections = event
        .context
        .get("keepsInjections")
        .and_then(Value::as_bool);
    // In the first turn, the runtime gives what the reset left waiting.
    if let Some(handoff) = prompts
        .handoff
        .as_ref()
        .filter(|handoff| handoff.turns > 1 && keeps_injections != Some(true))
    {
        event.inject(&handoff.text);
    }

    let Some(words) = cx
        .words(event)
        .filter(|words| !words.trim().is_empty() && !words.starts_with("/notes"))
    else {
        return Ok(());
    };
    let is_known = |passage: &str| {
        prompts.given.contains(&Message::fingerprint(passage))
            || prompts
                .handoff
                .as_ref()
                .is_some_and(|handoff| handoff.text.contains(passage))
    };
    let recalled = indexes.recall(event, cx.config(), &words, &reader, &is_known);
    // The handoff must not be lost with it.
    let Some(recalled) = recalled
        .inspect_err(|problem| event.warn(problem))
        .ok()
        .flatten()
    else {
        return Ok(());
    };
    event.inject(recalled.text);
    if keeps_injections == Some(false) {
        return Ok(());
    }
    store.update(Scope::Session(&key), |Prompts { given, .. }| {
        given.extend(recalled.given);
        given.drain(..given.len().saturating_sub(MAX_GIVEN));
    })
}

/// What this reader's turn has.
fn take_turn(stored: &mut Prompts, reader: &Reader) -> Prompts {
    let mut turn = Prompts {
        handoff: None,
        given: stored.given.clone(),
    };
    if let Some(handoff) = stored
        .handoff
        .as_mut()
        .filter(|handoff| handoff.audience.admits(reader))
    {
        handoff.turns += 1;
        turn.handoff = Some(handoff.clone());
    }
    stored
        .handoff
        .take_if(|handoff| handoff.turns >= HANDOFF_TURNS);
    turn
}
