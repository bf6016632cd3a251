//! Runs people's JavaScript and TypeScript hooks in Node workers.
//!
//! An event passes through `hook`, `pool` (which worker, with which code), `worker` and `calls`.
//! The code itself is read by `program`, found by `resolve` and compiled by `source`.

mod calls;
mod consent;
mod exchange;
mod file;
mod hook;
mod inspect;
mod launch;
pub mod log;
pub mod node;
mod packages;
mod pin;
mod pool;
mod program;
mod protocol;
mod resolve;
mod shared;
mod source;
mod supervisor;
mod trace;
mod worker;

pub use consent::Consent;
pub use hook::ScriptHook;
pub use inspect::inspect;
