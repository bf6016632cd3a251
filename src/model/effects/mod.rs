//! What a tool call does, to what, and where, whichever tool or program does it. Nothing of the call is run.
//!
//! A hook gets the [`Call`] from [`Context::call`](crate::Context::call). It is read once, for all hooks.
//!
//! ```
//! use clawhooks::effects::{Act, Call, Surroundings};
//!
//! let around = Surroundings { folder: Some("/shop".into()), ..Surroundings::default() };
//! let call = Call::of_command("cd docs && sudo rm -f old.md && npm run deploy", &around);
//!
//! let deletion = call.effects().next().unwrap();
//! assert_eq!((deletion.act, deletion.file()), (Act::Delete, Some("/shop/docs/old.md".as_ref())));
//! assert!(call.does(Act::Deploy) && call.runs("npm run deploy"));
//! ```
//!
//! The knowledge is data: `tools.txt` says what a host's tool does, `programs.txt` what each program in a
//! shell command does, and `harms/` which of those destroy something.

mod act;
mod archive;
mod call;
mod code;
pub(crate) mod disk;
mod effect;
pub(crate) mod git;
pub(crate) mod harms;
mod ledger;
mod loss;
mod message;
mod operation;
pub(crate) mod patch;
pub(crate) mod pattern;
mod programs;
mod query;
mod reader;
pub(crate) mod shell;
mod targets;
#[cfg(test)]
mod tests;
mod text_programs;
mod throwaway;
mod tool_acts;
pub(crate) mod tools;
pub(crate) mod well_known;

pub use act::Act;
pub use call::{Call, of_command};
pub use disk::Surroundings;
pub use effect::{Effect, Target};
pub use git::{Commit, FileState};
pub use harms::Harm;
pub use loss::{Backup, Fate, Loss, Lost, NewContent};
pub use operation::{Operation, Source};
pub use shell::{Run, UNKNOWN};
