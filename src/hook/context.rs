//! What the runtime lends to a running hook.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use futures_util::future::BoxFuture;
use tokio::task::JoinHandle;
use tokio_util::task::TaskTracker;

use super::adapter::{Adapter, PlainAdapter};
use super::host::{DynHost, HookError, Host, HostRequest, NoHost};
use crate::config::Config;
use crate::conversation::{Entry, Reading, Session, ToolCall};
use crate::diagnostic::Result;
use crate::event::Event;
use crate::files::{MemoryFiles, SessionFiles, deadline};
use crate::text::counted;

/// The configuration, the host and the conversation. Cloning it is cheap.
///
/// A test can make one and call a hook without a runtime:
///
/// ```
/// use clawhooks::{Config, Context, Event, Flow, Hook, Manifest, Places, hook_fn};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() {
/// let hook = hook_fn(Manifest::new("no-shell", ["before_tool_call"]), |event, cx| {
///     let is_shell = cx.tool_call(event).is_some_and(|call| call.commands().next().is_some());
///     Ok(if is_shell { Flow::Block("no shell".into()) } else { Flow::Continue })
/// });
/// let cx = Context::new(Config::new(Places::new("unused")));
/// let mut event = Event::before_tool_call("session", "exec", serde_json::json!({"command": "ls"}));
/// assert_eq!(hook.handle(&mut event, &cx).await.unwrap(), Flow::Block("no shell".into()));
/// # }
/// ```
#[derive(Clone)]
pub struct Context(pub(crate) Arc<Services>);

#[derive(Clone)]
pub(crate) struct Services {
    pub config: Config,
    pub host: Option<Arc<dyn DynHost>>,
    pub adapter: Arc<dyn Adapter>,
    /// Work that goes on after its event has been answered.
    pub tasks: TaskTracker,
    /// The state of incognito sessions.
    pub memory: MemoryFiles,
}

impl Context {
    /// A context with no host, in which events need no translation.
    pub fn new(config: Config) -> Self {
        let adapter = Arc::new(PlainAdapter);
        Self(Arc::new(Services {
            config,
            host: None,
            adapter,
            tasks: TaskTracker::new(),
            memory: MemoryFiles::default(),
        }))
    }

    /// Gives it a host.
    pub fn with_host(mut self, host: impl Host) -> Self {
        Arc::make_mut(&mut self.0).host = Some(Arc::new(host));
        self
    }

    /// Gives it a host's adapter.
    pub fn with_adapter(mut self, adapter: impl Adapter) -> Self {
        Arc::make_mut(&mut self.0).adapter = Arc::new(adapter);
        self
    }

    /// The same services under a newer config.
    pub(crate) fn with_config(&self, config: Config) -> Self {
        let Services {
            host,
            adapter,
            tasks,
            memory,
            ..
        } = &*self.0;
        let (host, adapter, tasks, memory) =
            (host.clone(), adapter.clone(), tasks.clone(), memory.clone());
        Self(Arc::new(Services {
            config,
            host,
            adapter,
            tasks,
            memory,
        }))
    }

    /// Who is behind the event, and what kind of session it is in.
    pub fn session(&self, event: &Event) -> Session {
        self.0.adapter.session(event, self.config())
    }

    /// The sender's own words in the event's `content`: no envelope, forward or quotation.
    pub fn words(&self, event: &Event) -> Option<String> {
        self.0.adapter.words(event)
    }

    /// The tool call that the event is about.
    pub fn tool_call(&self, event: &Event) -> Option<ToolCall> {
        self.0.adapter.tool_call(event)
    }

    /// Shows `visit` each entry of the event's conversation and its time, newest first, until it breaks.
    /// On a reset that is the conversation that ended. `None` means that the event leads to no transcript.
    ///
    /// It reads files, so call it inside [`blocking`](Self::blocking). Damaged entries are passed over
    /// with a warning on the event.
    pub fn read_back(
        &self,
        event: &mut Event,
        mut visit: impl FnMut(Entry, Option<DateTime<Utc>>) -> ControlFlow<()>,
    ) -> Result<Option<Reading>> {
        if let Some(entries) = &event.conversation {
            let _ = entries
                .iter()
                .rev()
                .try_for_each(|entry| visit(entry.clone(), None));
            return Ok(Some(Reading::default()));
        }
        let Some(reading) = self.0.adapter.read_back(event, self.config(), &mut visit)? else {
            return Ok(None);
        };
        if reading.damaged > 0 {
            let lines = counted(reading.damaged, "line");
            event.warn(format!(
                "passed over {lines} of the transcript that could not be read"
            ));
        }
        if let Some(warning) = &reading.warning {
            event.warn(warning);
        }
        Ok(Some(reading))
    }

    /// A place for a hook's state in the event's session: `<state>/clawhooks/<folder>/`, or memory if
    /// the session is incognito.
    pub fn session_files(&self, event: &Event, folder: &str) -> SessionFiles {
        let dir = self.config().places().own(folder);
        if self.session(event).incognito {
            SessionFiles::in_memory(dir, &self.0.memory)
        } else {
            SessionFiles::on_disk(dir)
        }
    }

    /// Like [`session_files`](Self::session_files), but in memory whatever the session.
    pub fn memory_files(&self, folder: &str) -> SessionFiles {
        SessionFiles::in_memory(self.config().places().own(folder), &self.0.memory)
    }

    /// The configuration as of this event.
    pub fn config(&self) -> &Config {
        &self.0.config
    }

    /// Whether there is a [`Host`](crate::Host).
    pub fn has_host(&self) -> bool {
        self.0.host.is_some()
    }

    /// A request on behalf of the event's agent.
    pub fn request(
        &self,
        event: &Event,
        prompt: impl Into<String>,
        timeout: Duration,
    ) -> HostRequest {
        HostRequest {
            prompt: prompt.into(),
            agent_id: self.config().agent_of(event),
            workspace_dir: self.config().workspace_of(event),
            timeout_ms: timeout.as_millis() as u64,
            ..HostRequest::default()
        }
    }

    /// Has the host run the agent, within the request's time.
    pub async fn run_agent(&self, request: HostRequest) -> Result<String, HookError> {
        within(
            request.timeout_ms,
            self.0.host.as_ref().ok_or(NoHost)?.dyn_run_agent(request),
        )
        .await
    }

    /// Has the host make one model call, within the request's time.
    pub async fn complete(&self, request: HostRequest) -> Result<String, HookError> {
        within(
            request.timeout_ms,
            self.0.host.as_ref().ok_or(NoHost)?.dyn_complete(request),
        )
        .await
    }

    /// Starts work that outlives the event. [`Runtime::shutdown`](crate::Runtime::shutdown) waits for it.
    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.0.tasks.spawn(work);
    }

    /// Like [`spawn`](Self::spawn), for work whose result the hook waits for as long as its deadline allows.
    pub fn spawn_awaited<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> JoinHandle<T> {
        self.0.tasks.spawn(work)
    }

    /// Runs slow synchronous work on another thread, so that other sessions go on meanwhile.
    /// Once the hook's deadline has passed, its writes through [`files`](crate::files) fail.
    pub async fn blocking<T: Send + 'static>(
        &self,
        event: &mut Event,
        work: impl FnOnce(&mut Event, &Context) -> T + Send + 'static,
    ) -> T {
        let (mut copy, cx) = (event.clone(), self.clone());
        let waiter = deadline::Waiter::default();
        let finished =
            tokio::task::spawn_blocking(waiter.watch(move || (work(&mut copy, &cx), copy))).await;
        let (result, edited) =
            finished.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()));
        *event = edited;
        result
    }
}

async fn within(
    timeout_ms: u64,
    answer: BoxFuture<'_, Result<String, HookError>>,
) -> Result<String, HookError> {
    let answer = tokio::time::timeout(Duration::from_millis(timeout_ms), answer).await;
    answer.map_err(|_| format!("the host did not answer within {timeout_ms} ms"))?
}
