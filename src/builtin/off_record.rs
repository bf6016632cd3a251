//! Tells a person when a turn of theirs is left out, so that nothing is dropped silently.

use crate::base::language::Text;
use crate::base::language::off_record::{self, Extent};
use crate::model::event::Event;
use crate::model::hook::Context;

/// Each hook that honours the request calls this at a prompt, and the person is told once.
pub fn acknowledge(event: &mut Event, cx: &Context) {
    let words = cx
        .words(event)
        .filter(|_| cx.session(event).speaker.is_person());
    let name = match off_record::request_in(&words.unwrap_or_default()) {
        Some(Extent::ThisTurn) => Text::TurnLeftOut,
        Some(Extent::AlsoPrevious) => Text::PreviousTurnLeftOut,
        Some(Extent::AlsoNext) => Text::NextTurnLeftOut,
        None => return,
    };
    event.tell(cx.language(event).say(name));
}
