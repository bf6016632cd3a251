//! What a tool call does, to what, and where, whichever tool or program does it. Nothing is run.
//!
//! Two tables hold the knowledge: `tools.txt` says what a host's tool does, and `programs.txt` what
//! each program in a shell command does.
//!
//! ```
//! use clawhooks::effects::{self, Act};
//!
//! let effects = effects::of_command("cd docs && sudo rm -f old.md");
//! assert_eq!((effects[0].act, effects[0].path().as_str()), (Act::Delete, "docs/old.md"));
//! ```

mod effect;
mod operations;
pub(crate) mod patch;
pub(crate) mod pattern;
mod programs;
pub(crate) mod shell;
mod targets;
mod tool_acts;
pub(crate) mod tools;

pub use effect::{Act, Effect};
pub(crate) use operations::{Operation, Source, operations, script_operations};
pub use operations::{of, of_command};
pub(crate) use programs::after_git_options;
