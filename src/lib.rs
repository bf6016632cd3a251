//! A hook runtime for AI agents.
//!
//! A [`Runtime`] takes an [`Event`], runs the [`Hook`]s that listen to it and gives a [`Report`].
//! The hooks are the bundled native ones, people's `HOOK.md` scripts, and any that the host adds.
//!
//! ```
//! use clawhooks::{Event, Flow, Manifest, Outcome, Places, Runtime, hook_fn};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let state_dir = tempfile::tempdir()?;
//! let ping = hook_fn(Manifest::new("ping", ["before_agent_reply"]), |event, _| {
//!     Ok(if event.content() == Some("ping") { Flow::Reply("pong".into()) } else { Flow::Continue })
//! });
//! let runtime = Runtime::builder(Places::new(&state_dir)).hook(ping).build()?;
//!
//! let report = runtime.dispatch(Event::new("before_agent_reply", "agent:main:main").with("content", "ping")).await;
//! assert_eq!((report.outcome, report.text.as_deref()), (Outcome::Reply, Some("pong")));
//! runtime.shutdown().await;
//! # Ok(())
//! # }
//! ```

#![forbid(unsafe_code)]
#![warn(missing_docs)]
// Much of the crate's inside exists for the command line, which a library user may leave out.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// A module imports only from the groups above its own.
mod diagnostic;
mod platform;
mod text;

mod json;

mod event;
mod files;
mod redact;

mod config;
mod manifest;
mod transcript;

mod audit;

mod hook;

mod builtin;
mod discover;
mod dispatch;
mod script;

mod runtime;

mod attach;
mod serve;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

#[cfg(test)]
mod testing;

pub use config::{Config, Places};
pub use diagnostic::Diagnostic;
pub use dispatch::{HookRun, Outcome, Report, Status};
pub use event::{Event, Fields, Injection, Stage};
pub use hook::{Context, Flow, Hook, HookError, Host, HostRequest, hook_fn};
pub use manifest::Manifest;
pub use runtime::{Builder, Runtime};
