//! Gives the model the handoff, and the passages of notes that bear on a person's message.

use serde_json::Value;

use super::{handoff, reader};
use crate::base::diagnostic::Result;
use crate::base::language::Phrase;
use crate::builtin::memory::notes::{Handoff, Indexes, Message, Prompts, Reader};
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::Scope;

/// What follows in a longer message was probably pasted.
const SCANNED_BYTES: usize = 600;
const HANDOFF_TURNS: usize = 3;
/// Past this many, the passage that was given longest ago may be given again.
const MAX_GIVEN: usize = 1000;

pub fn on_prompt(event: &mut Event, cx: &Context, indexes: &Indexes) -> Result<()> {
    let reader = reader::of(event, cx);
    let (store, in_project) = (cx.store(event), cx.session(event).in_project);
    let key = event.session_key.clone();
    let mut prompts = Prompts::default();
    if store.has::<Prompts>(Scope::Session(&key)) {
        prompts = store.update(Scope::Session(&key), |stored| take_turn(stored, &reader))?;
    }
    let keeps_injections = event
        .context
        .get("keepsInjections")
        .and_then(Value::as_bool);
    let words = cx.words(event).unwrap_or_default();
    let handed_over = prompts
        .handoff
        .as_ref()
        .and_then(|handoff| match in_project {
            true if handoff.turns > 1 => None,
            true if !carries_on(&words) => Some(handoff::in_one_line(handoff)),
            _ => Some(handoff.text.clone()),
        });
    // In a chat's first turn, the runtime gives what the reset left waiting.
    let is_repeated = |handoff: &Handoff| handoff.turns > 1 && keeps_injections != Some(true);
    if let Some(text) = &handed_over
        && (in_project || prompts.handoff.as_ref().is_some_and(is_repeated))
    {
        event.inject(text);
    }

    // A project's code has moved on since, so a passage misleads more often than it helps. The skill finds the rest.
    if words.trim().is_empty()
        || words.starts_with("/notes")
        || (in_project && !Phrase::Recalls.is_in(start_of(&words)))
    {
        return Ok(());
    }
    let is_known = |passage: &str| {
        prompts.given.contains(&Message::fingerprint(passage))
            || handed_over
                .as_ref()
                .is_some_and(|text| text.contains(passage))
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

fn carries_on(words: &str) -> bool {
    Phrase::CarriesOn.is_in(start_of(words)) || Phrase::Resumes.is_in(start_of(words))
}

fn start_of(words: &str) -> &str {
    &words[..words.floor_char_boundary(SCANNED_BYTES)]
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
