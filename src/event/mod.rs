//! Events, and what hooks add to them.

mod data;
mod fields;
mod keys;
mod time;
mod typed;

pub(crate) use data::agent_of;
pub use data::{Event, Injection};
pub use fields::Fields;
pub use keys::Stage;
pub(crate) use keys::{EVENTS, EVERY_EVENT, FAMILIES, is_known, is_our_own, unknown};
pub(crate) use time::{iso_time, time_of};
pub use typed::View;
