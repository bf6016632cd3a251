//! What only the agent host can do.

use std::fmt;
use std::path::PathBuf;

use futures_util::future::BoxFuture;
use serde::Serialize;

/// Any error. Its text becomes the `reason` in the report.
pub type HookError = Box<dyn std::error::Error + Send + Sync>;

/// The agent host, as hooks see it. Without one, boot-md records that it could not run, and
/// session-memory names its notes by itself.
pub trait Host: Send + Sync + 'static {
    /// Runs the agent, with its tools, on a prompt in a throwaway session. Gives its last reply.
    fn run_agent(
        &self,
        request: HostRequest,
    ) -> impl Future<Output = Result<String, HookError>> + Send;

    /// Makes one model call, without tools. Gives the model's text.
    fn complete(
        &self,
        request: HostRequest,
    ) -> impl Future<Output = Result<String, HookError>> + Send;

    /// Sends the request's text to the chat of its session. It is asked only for events that say `canNotify`.
    fn notify(&self, _request: HostRequest) -> impl Future<Output = Result<(), HookError>> + Send {
        async { Err(NoHost.into()) }
    }
}

/// A prompt, and whose it is.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct HostRequest {
    /// The text for the model, or in a notice for the person.
    pub prompt: String,
    /// The agent to act as.
    pub agent_id: String,
    /// That agent's workspace.
    pub workspace_dir: PathBuf,
    /// For an agent run, the key of its throwaway session. For a notice, that of the chat.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_key: Option<String>,
    /// For a notice to the owner, in place of a chat's key: the channel.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub channel: Option<String>,
    /// And their id on it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    /// A model to use in place of the agent's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// How long the answer is waited for.
    pub timeout_ms: u64,
}

/// The error when nothing can serve a request.
#[derive(Debug)]
pub struct NoHost;

impl fmt::Display for NoHost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("no host is connected to run it")
    }
}

impl std::error::Error for NoHost {}

/// [`Host`] in a form that can stand behind a pointer.
pub(crate) trait DynHost: Send + Sync {
    fn dyn_run_agent(&self, request: HostRequest) -> BoxFuture<'_, Result<String, HookError>>;
    fn dyn_complete(&self, request: HostRequest) -> BoxFuture<'_, Result<String, HookError>>;
    fn dyn_notify(&self, request: HostRequest) -> BoxFuture<'_, Result<(), HookError>>;
}

impl<H: Host> DynHost for H {
    fn dyn_run_agent(&self, request: HostRequest) -> BoxFuture<'_, Result<String, HookError>> {
        Box::pin(self.run_agent(request))
    }

    fn dyn_complete(&self, request: HostRequest) -> BoxFuture<'_, Result<String, HookError>> {
        Box::pin(self.complete(request))
    }

    fn dyn_notify(&self, request: HostRequest) -> BoxFuture<'_, Result<(), HookError>> {
        Box::pin(self.notify(request))
    }
}
