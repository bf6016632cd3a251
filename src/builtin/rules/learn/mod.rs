//! A model writes the checks, once. It can add no words of its own, and can loosen no rule.

mod add;
mod answer;
mod background;
mod by_agent;
mod request;

pub use add::add;
pub use answer::items_in;
pub use background::{at_prompt, may_call_model, start_reading};
pub use by_agent::serve_command;
pub use request::{MAX_REQUEST_CHARS, Request, about_lines, help};
