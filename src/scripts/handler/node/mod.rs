//! Runs people's JavaScript and TypeScript hooks in Node workers.
//!
//! An event passes through `hook`, `pool` (which worker, with which code), `worker` and `calls`.
//! The code itself is read by `program`, found by `resolve` and compiled by `source`.

mod approved;
mod calls;
mod executable;
mod file;
mod hook;
mod idle;
mod inspect;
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

pub(super) use approved::read_code;
pub use executable::verify;
pub(super) use hook::ScriptHook;
pub use inspect::inspect;
