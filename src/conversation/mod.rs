//! Conversations and tool calls as hooks see them, whichever host they come from.
//!
//! A host's [`Adapter`](crate::Adapter) decides once who said what, and what a call does.

mod entry;
mod session;
mod tool_call;

pub use entry::{Entry, Reading, Sender, Speaker, Visitor};
pub use session::Session;
pub use tool_call::{Action, ToolCall, ToolStatus};
