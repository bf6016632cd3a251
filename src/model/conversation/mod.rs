//! Conversations and tool calls as hooks see them, whichever host they come from.
//!
//! A host's [`Adapter`](crate::Adapter) yields [`Entry`]s, and a hook is shown whole [`Turn`]s.

mod entry;
mod session;
mod tool_call;
mod turn;
mod turns;

pub use entry::{Entry, Reading, Sender, Speaker, Visitor};
pub use session::Session;
pub(crate) use session::address;
pub use tool_call::{Action, ToolCall, ToolStatus};
pub use turn::{PastCall, Privacy, Reply, Turn};
pub(crate) use turns::TurnBuilder;
