//! The trait that every hook implements, and all that a hook may use.

mod adapter;
mod context;
mod contract;
mod host;
mod observation;

pub use adapter::{Adapter, PlainAdapter};
pub use context::Context;
pub(crate) use context::Services;
pub(crate) use contract::DynHook;
pub use contract::{Flow, Hook, hook_fn};
pub(crate) use host::DynHost;
pub use host::{HookError, Host, HostRequest, NoHost};
pub use observation::{Decision, Observation};
