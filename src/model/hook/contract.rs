//! The `Hook` trait.

use futures_util::future::BoxFuture;

use super::context::Context;
use super::host::HookError;
use super::observation::Observation;
use crate::model::event::Event;
use crate::model::manifest::Manifest;

/// Code that runs when something happens in an agent host.
///
/// Hooks run in turn, and each sees the edits of those before it. The dispatcher looks after the
/// rest: if a hook fails, panics or passes its deadline, its edits are dropped and the report says
/// so. On a guard stage (`pre-process`, `before_tool_call`) that blocks; elsewhere the next hook runs.
///
/// Calls for different sessions may overlap. A deadline can stop a hook only where it awaits, so
/// slow synchronous work belongs in [`Context::blocking`].
///
/// ```
/// use clawhooks::{Context, Event, Flow, Hook, HookError, Manifest};
///
/// struct Footer(Manifest);
///
/// impl Hook for Footer {
///     fn manifest(&self) -> &Manifest {
///         &self.0
///     }
///
///     async fn handle(&self, event: &mut Event, _: &Context) -> Result<Flow, HookError> {
///         let reply = event.content().ok_or("no content")?;
///         event.context.set("content", format!("{reply}\n(sent by a bot)"));
///         Ok(Flow::Continue)
///     }
/// }
///
/// let hook = Footer(Manifest::new("footer", ["post-process"]));
/// ```
pub trait Hook: Send + Sync + 'static {
    /// The hook's name and the events that it listens to.
    fn manifest(&self) -> &Manifest;

    /// Handles one event. The future is dropped at the deadline.
    fn handle(
        &self,
        event: &mut Event,
        cx: &Context,
    ) -> impl Future<Output = Result<Flow, HookError>> + Send;

    /// Gets ready for an event that earlier hooks are still working on, such as by starting a process.
    /// It may be dropped at any point, and `handle` must work without it.
    fn prepare(&self, _event: &Event, _cx: &Context) -> impl Future<Output = ()> + Send {
        async {}
    }

    /// Hears what the runtime decided, whatever the event. It is called only if the manifest says `observer`.
    fn observe(
        &self,
        _seen: Observation<'_>,
        _cx: &Context,
    ) -> impl Future<Output = Result<(), HookError>> + Send {
        async { Ok(()) }
    }

    /// Finishes any work that events have left running. [`Runtime::shutdown`](crate::Runtime::shutdown) waits for it.
    fn shutdown(&self) -> impl Future<Output = ()> + Send {
        async {}
    }
}

/// What a hook wants to happen next. [`Stage`](crate::Stage) says which stage allows what; any other
/// answer is ignored, with a warning in the report.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Flow {
    /// Go on.
    Continue,
    /// There was nothing to do, for this reason. Go on.
    Skip(String),
    /// Stop the message, tool call or reply, for this reason.
    Block(String),
    /// Answer with this text, in place of the model.
    Reply(String),
    /// Ask the person this question first.
    Confirm(String),
    /// Try the failed turn again.
    Retry,
}

/// Makes a hook of a closure. A hook that needs to await implements [`Hook`] itself.
pub fn hook_fn<F>(manifest: Manifest, handle: F) -> impl Hook
where
    F: Fn(&mut Event, &Context) -> Result<Flow, HookError> + Send + Sync + 'static,
{
    FnHook { manifest, handle }
}

struct FnHook<F> {
    manifest: Manifest,
    handle: F,
}

impl<F> Hook for FnHook<F>
where
    F: Fn(&mut Event, &Context) -> Result<Flow, HookError> + Send + Sync + 'static,
{
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(&self, event: &mut Event, cx: &Context) -> Result<Flow, HookError> {
        (self.handle)(event, cx)
    }
}

/// [`Hook`] in a form that can stand behind a pointer.
pub(crate) trait DynHook: Send + Sync {
    fn dyn_manifest(&self) -> &Manifest;
    fn dyn_handle<'a>(
        &'a self,
        event: &'a mut Event,
        cx: &'a Context,
    ) -> BoxFuture<'a, Result<Flow, HookError>>;
    fn dyn_observe<'a>(
        &'a self,
        seen: Observation<'a>,
        cx: &'a Context,
    ) -> BoxFuture<'a, Result<(), HookError>>;
    fn dyn_prepare<'a>(&'a self, event: &'a Event, cx: &'a Context) -> BoxFuture<'a, ()>;
    fn dyn_shutdown(&self) -> BoxFuture<'_, ()>;
}

impl<H: Hook> DynHook for H {
    fn dyn_manifest(&self) -> &Manifest {
        self.manifest()
    }

    fn dyn_handle<'a>(
        &'a self,
        event: &'a mut Event,
        cx: &'a Context,
    ) -> BoxFuture<'a, Result<Flow, HookError>> {
        Box::pin(self.handle(event, cx))
    }

    fn dyn_observe<'a>(
        &'a self,
        seen: Observation<'a>,
        cx: &'a Context,
    ) -> BoxFuture<'a, Result<(), HookError>> {
        Box::pin(self.observe(seen, cx))
    }

    fn dyn_prepare<'a>(&'a self, event: &'a Event, cx: &'a Context) -> BoxFuture<'a, ()> {
        Box::pin(self.prepare(event, cx))
    }

    fn dyn_shutdown(&self) -> BoxFuture<'_, ()> {
        Box::pin(self.shutdown())
    }
}
