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
mod base;

mod model;

pub mod builtin;

mod scripts;

mod runtime;

pub mod hosts;

mod app;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use app::cli;
pub use app::ops;
pub use base::diagnostic::Diagnostic;
pub use base::language::Language;
pub use base::{redact, text};
#[doc(inline)]
pub use builtin::{audit, guard, undo};
pub use model::config::{Config, Places, Settings, Zone};
pub use model::event::{
    AllowedAlways, ConfirmedByKeyword, Event, Explanation, Fields, Injection, OwnersChoices, Stage,
    View,
};
pub use model::hook::{
    Adapter, Context, Decision, Flow, Hook, HookError, Host, HostRequest, NoHost, Observation,
    PlainAdapter, hook_fn,
};
pub use model::manifest::{ChatCommand, Manifest, Requirements};
pub use model::report::{HookRun, Outcome, Report, Status};
pub use model::{conversation, effects, store};
pub use runtime::{Builder, Listeners, Runtime, serve};
