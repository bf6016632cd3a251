//! What an observer is told.

use crate::model::event::Event;
use crate::model::report::Report;

/// Something that the runtime decided or learned.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Observation<'a> {
    /// The hooks have run on this event, with this result.
    Dispatched(&'a Event, &'a Report),
    /// The question about this message or tool call has been settled.
    Answered(&'a Event, Decision),
}

/// How a question about a message or a tool call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Decision {
    /// The person said yes.
    Confirmed,
    /// They said no.
    Cancelled,
    /// Nobody answered it in time or before the conversation ended, or a "yes" went to another question.
    Expired,
    /// The host cannot ask, so the call was refused and the question put in the chat. An answer or `Expired` follows.
    AskedInChat,
    /// The host had nobody to ask, so the call was refused.
    Unasked,
}
