//! Claude Code's hook protocol, which Codex speaks too. We use it in both directions: to run hooks
//! that were written for it, and to be a hook of those programs.

mod condition;
mod hook_event;
mod hooks_file;
mod input;
mod matcher;
mod output;

pub use condition::Condition;
pub use hook_event::HookEvent;
pub use hooks_file::{HookEntry, HooksFile};
pub use input::Input;
pub use matcher::Matcher;
pub use output::{Output, Permission};
