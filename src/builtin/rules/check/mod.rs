//! The check: a rule in a form that a call can be held against. `docs/rules.md` describes its keys.

mod acts;
mod describe;
mod form;
mod globs;
mod matching;
mod parse;
mod subject;
mod territory;
#[cfg(test)]
mod tests;
mod text_pattern;

pub use acts::{ActName, Group};
pub use form::{Check, Conditions, Then};
pub use globs::Bases;
pub use subject::{File, Step, Subject};
pub use territory::{Reach, Territory};
pub use text_pattern::TextPattern;
