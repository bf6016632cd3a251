//! The person behind an event, as notes see them.

use crate::builtin::memory::notes::{Audience, Person, Reader};
use crate::model::conversation::Speaker;
use crate::model::event::Event;
use crate::model::hook::Context;

/// Starts each answer to `/notes`. Such an answer quotes notes, so it goes into none.
pub const REPLY_MARK: &str = "📝 notes: ";

pub fn person(event: &Event) -> Person {
    let id = event.sender_id();
    let channel = event.channel().filter(|_| id.is_some()).map(Into::into);
    Person {
        id,
        channel,
        name: None,
    }
}

pub fn of(event: &Event, cx: &Context) -> Reader {
    let session = cx.session(event);
    let is_owner = session.speaker == Speaker::Owner;

    Reader {
        audience: Audience::of(&event.session_key, session.in_group, &person(event)),
        is_owner,
        is_verified: session.tells_people_apart,
    }
}
