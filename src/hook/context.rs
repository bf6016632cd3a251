//! What the runtime lends to a running hook.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::task::JoinSet;

use super::{DynHost, HookError, HostRequest, NoHost};
use crate::audit;
use crate::config::Config;
use crate::diagnostic::Result;
use crate::event::Event;
use crate::transcript::{self, Message, Reading};

/// The configuration and the host. Cloning it is cheap.
#[derive(Clone)]
pub struct Context(pub(crate) Arc<Services>);

pub(crate) struct Services {
    pub config: Config,
    pub host: Option<Arc<dyn DynHost>>,
    /// Set while command-logger is on.
    pub audit: Option<audit::Log>,
    pub tasks: Arc<Tasks>,
}

/// Work that goes on after its event has been answered.
#[derive(Default)]
pub(crate) struct Tasks(Mutex<JoinSet<()>>);

impl Tasks {
    pub async fn finish(&self) {
        let mut running = std::mem::take(&mut *self.0.lock().expect("not poisoned"));
        while running.join_next().await.is_some() {}
    }
}

impl Context {
    /// The configuration as of this event.
    pub fn config(&self) -> &Config {
        &self.0.config
    }

    /// Whether there is a [`Host`](crate::Host).
    pub fn has_host(&self) -> bool {
        self.0.host.is_some()
    }

    /// A request on behalf of the event's agent.
    pub fn request(&self, event: &Event, prompt: impl Into<String>, timeout: Duration) -> HostRequest {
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
        within(request.timeout_ms, self.0.host.as_ref().ok_or(NoHost)?.dyn_run_agent(request)).await
    }

    /// Has the host make one model call, within the request's time.
    pub async fn complete(&self, request: HostRequest) -> Result<String, HookError> {
        within(request.timeout_ms, self.0.host.as_ref().ok_or(NoHost)?.dyn_complete(request)).await
    }

    /// Starts work that outlives the event. [`Runtime::shutdown`](crate::Runtime::shutdown) waits for it.
    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        let mut tasks = self.0.tasks.0.lock().expect("not poisoned");
        while tasks.try_join_next().is_some() {}
        tasks.spawn(work);
    }

    /// Runs slow synchronous work on another thread, so that other sessions go on meanwhile.
    pub async fn blocking<T: Send + 'static>(
        &self,
        event: &mut Event,
        work: impl FnOnce(&mut Event, &Context) -> T + Send + 'static,
    ) -> T {
        let (mut copy, cx) = (event.clone(), self.clone());
        let finished = tokio::task::spawn_blocking(move || (work(&mut copy, &cx), copy)).await;
        let (result, edited) = finished.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()));
        *event = edited;
        result
    }

    /// Adds a record to the audit log, if command-logger is on.
    pub(crate) fn audit(&self, record: impl FnOnce() -> audit::Record) -> Result<()> {
        self.0.audit.as_ref().map_or(Ok(()), |log| log.append(&record()))
    }

    /// See [`transcript::read_back`]. Damaged entries are passed over with a warning on the event.
    pub(crate) fn read_back(
        &self,
        event: &mut Event,
        visit: impl FnMut(&Message) -> ControlFlow<()>,
    ) -> Result<Option<Reading>> {
        let reading =
            transcript::read_back(event, self.config().places().state(), &self.config().agent_of(event), visit)?;
        if let Some(Reading { damaged: damaged @ 1.., .. }) = reading {
            event.warn(format!(
                "passed over {} of the transcript that could not be read",
                crate::text::counted(damaged, "line")
            ));
        }
        Ok(reading)
    }
}

async fn within(timeout_ms: u64, answer: BoxFuture<'_, Result<String, HookError>>) -> Result<String, HookError> {
    let answer = tokio::time::timeout(Duration::from_millis(timeout_ms), answer).await;
    answer.map_err(|_| format!("the host did not answer within {timeout_ms} ms"))?
}
