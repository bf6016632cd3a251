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

// A module imports only from the groups above its own.
#[macro_use]
mod pattern;

mod diagnostic;
mod platform;
pub mod text;

mod json;

mod files;
mod json5;
pub mod redact;

mod language;

pub mod conversation;

pub mod effects;

mod event;

mod claude_protocol;
mod config;
mod manifest;
mod report;

pub mod store;

mod consent;
pub mod guard;
mod notes;
mod pending;
mod task;

mod rules;

pub mod audit;
pub mod undo;

mod forgetting;

mod hook;

mod dispatch;

pub mod builtin;

mod handler;

mod discover;

mod runtime;

pub mod hosts;
pub mod serve;

pub mod ops;
mod shortcuts;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

#[cfg(test)]
mod testing;

pub use config::{Config, Places, Settings, Zone};
pub use diagnostic::Diagnostic;
pub use event::{Event, Fields, Injection, Stage, View};
pub use hook::{
    Adapter, Context, Decision, Flow, Hook, HookError, Host, HostRequest, NoHost, Observation,
    PlainAdapter, hook_fn,
};
pub use language::Language;
pub use manifest::{ChatCommand, Manifest, Requirements};
pub use report::{HookRun, Outcome, Report, Status};
pub use runtime::{Builder, Listeners, Runtime};
