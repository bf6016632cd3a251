//! Consent in a chat: what waits for a "yes", and which answer counts for it.

mod hold;
mod job;
mod last_message;
mod offer;
mod refused;
mod spelled_out;
mod waiting;
pub mod wording;

pub use hold::{Hold, WAIT, call_digest};
pub use job::Job;
pub use offer::Offer;
pub use refused::{Refused, RefusedCall, Standing};
pub use waiting::{PersonsTurn, Settlement, Waiting};
