//! Claude Code does not report how its dialog was answered. What follows shows it.

use std::ops::ControlFlow;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::diagnostic::Result;
use crate::model::consent::Hold;
use crate::model::conversation::Entry;
use crate::model::event::Event;
use crate::model::hook::{Context, Decision};
use crate::model::store::{Scope, Stored};

/// How far back in the transcript a call is looked for.
const MAX_ENTRIES: usize = 2000;

/// Each call that was put to a dialog, by its key.
#[derive(Default, Serialize, Deserialize)]
struct OpenDialogs {
    calls: Vec<(String, Event)>,
}

impl Stored for OpenDialogs {
    const NAME: &str = "audit-dialogs";
    const VERSION: u32 = 1;
    const KEPT_FOR: Option<Duration> = Some(Duration::from_secs(24 * 3600));
    const IS_DISPOSABLE: bool = true;
}

pub fn are_open(event: &Event, cx: &Context) -> bool {
    cx.store(event)
        .has::<OpenDialogs>(Scope::Session(event.chat_key()))
}

fn update<T>(
    event: &Event,
    cx: &Context,
    change: impl FnOnce(&mut Vec<(String, Event)>) -> T,
) -> Result<T> {
    cx.store(event).update(
        Scope::Session(event.chat_key()),
        |open: &mut OpenDialogs| change(&mut open.calls),
    )
}

pub fn open(call: &Event, cx: &Context) -> Result<()> {
    update(call, cx, |calls| {
        calls.push((call.call_key(), Hold::masked(call)))
    })
}

/// Says whether this call was put to one.
pub fn close(call: &Event, cx: &Context) -> Result<bool> {
    let key = call.call_key();
    update(call, cx, |calls| {
        calls.extract_if(.., |(known, _)| *known == key).count() > 0
    })
}

/// Gives each call that has not run, with what is known of why. Before the turn is over, one that has no result may be running.
pub fn close_all(
    event: &Event,
    is_turn_over: bool,
    cx: &Context,
) -> Result<Vec<(Event, Decision)>> {
    let (mut called, mut returned, mut count) = (Vec::new(), Vec::new(), 0);
    // Without a transcript, nothing is known but that they did not run.
    let _ = cx.0.adapter.read_back(event, cx.config(), &mut |entry, _| {
        match entry {
            Entry::Called(call) => called.push(call.id),
            Entry::Returned { id, .. } => returned.push(id),
            _ => {}
        }
        count += 1;
        if count < MAX_ENTRIES {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    });
    let is_among = |ids: &[String], call: &Event| {
        ids.iter()
            .any(|id| Some(id.as_str()) == call.context.str("toolCallId"))
    };
    let is_over = |(_, call): &mut (String, Event)| {
        is_turn_over || is_among(&returned, call) || !is_among(&called, call)
    };
    let decided = |(_, mut call): (String, Event)| {
        call.timestamp = event.timestamp;
        let decision = if is_among(&returned, &call) {
            Decision::Cancelled
        } else {
            Decision::Expired
        };
        (call, decision)
    };
    update(event, cx, |calls| {
        calls.extract_if(.., is_over).map(decided).collect()
    })
}
