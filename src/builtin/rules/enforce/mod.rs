//! Holds the agent to the rules in force. The guard's hook calls this, and nothing here asks a model.

mod breach;
mod evidence;
mod finish;
mod hearing;
mod judge;
mod replay;
mod tampering;
mod wording;

pub use breach::{Breach, Judge};
pub use finish::{after_call, before_finish};
pub use hearing::{allow_always, allow_last_asked, end_conversation, hear_agent, hear_prompt};
pub use judge::{Verdict, judge};
pub use replay::Replay;
pub use wording::quote_for_person;
