//! Carries the risks of a call from before it to its record. By then the files no longer show what was at stake.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::diagnostic::Result;
use crate::builtin::audit::impact::risks_of;
use crate::builtin::guard::OwnWork;
use crate::model::effects::{Call, Surroundings};
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::{Scope, Stored};

/// A call that is refused in a dialog never ends.
const MAX_CALLS: usize = 50;

/// The risks of each call under way whose arguments alone would give others, by its key.
#[derive(Default, Serialize, Deserialize)]
struct Foreseen {
    calls: Vec<(String, Vec<String>)>,
}

impl Stored for Foreseen {
    const NAME: &str = "audit-foreseen";
    const VERSION: u32 = 1;
    const KEPT_FOR: Option<Duration> = Some(Duration::from_secs(24 * 3600));
    const IS_DISPOSABLE: bool = true;
}

pub fn note(event: &Event, cx: &Context) -> Result<()> {
    let Some(call) = cx.call(event).filter(|call| call.may_do_harm()) else {
        return Ok(());
    };
    let nothing = OwnWork::default();
    let risks = risks_of(&call, event.attached().unwrap_or(&nothing));
    let afterwards = Surroundings {
        may_look: false,
        ..call.surroundings().clone()
    };
    if risks == risks_of(&Call::read(call.tool().clone(), &afterwards), &nothing) {
        return Ok(());
    }
    cx.store(event)
        .update(Scope::Session(&event.session_key), |Foreseen { calls }| {
            calls.push((event.call_key(), risks));
            calls.drain(..calls.len().saturating_sub(MAX_CALLS));
        })
}

pub fn take(event: &Event, cx: &Context) -> Result<Option<Vec<String>>> {
    let (store, scope) = (cx.store(event), Scope::Session(&event.session_key));
    if !store.has::<Foreseen>(scope) {
        return Ok(None);
    }
    let key = event.call_key();
    store.update(scope, |Foreseen { calls }| {
        let (_, risks) = calls.extract_if(.., |(call, _)| *call == key).last()?;
        Some(risks)
    })
}
