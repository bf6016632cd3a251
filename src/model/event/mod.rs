//! Events, and what hooks add to them.

mod attachments;
mod call_cache;
mod data;
mod fields;
mod keys;
mod session_key;
mod time;
mod typed;

pub use attachments::{
    AllowedAlways, ConfirmedByKeyword, Explanation, OnlyPrints, OwnersChoices, StoppedBy,
};
pub use data::{Event, Injection};
pub use fields::Fields;
pub use keys::Stage;
pub(crate) use keys::{
    CATCH_UP, EVENTS, EVERY_EVENT, FAMILIES, INTERNAL_EVENTS, NOTIFICATION, SUMMARY_WRITTEN,
    is_known, is_our_own, unknown,
};
pub(crate) use session_key::SessionKey;
pub(crate) use time::{iso_time, time_of};
pub use typed::View;
