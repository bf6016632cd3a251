//! One hook with its deadline, and the catching of its panics.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;

use super::breaker::Breaker;
use crate::model::event::{Event, Stage, is_our_own};
use crate::model::hook::{Context, DynHook, Flow, HookError, Observation};
use crate::model::manifest::Manifest;
use crate::model::report::Status;

/// How one hook is run.
#[derive(Clone, Debug)]
pub struct Policy {
    pub timeout: Duration,
    pub priority: i64,
    /// Whether its failure lets a message or tool call through. Unset, that depends on the stage.
    pub fail_open: Option<bool>,
    /// Repeated failures pause the hook. Not for hooks whose every missed event is lost data.
    pub may_pause: bool,
    /// The host itself delivers every other event to this hook.
    pub stages_only: bool,
}

/// A hook, ready to be called.
pub struct Slot {
    pub hook: Arc<dyn DynHook>,
    pub policy: Policy,
    breaker: Breaker,
}

pub struct Failure {
    pub status: Status,
    pub reason: String,
}

impl Slot {
    pub fn new(hook: Arc<dyn DynHook>, policy: Policy) -> Self {
        Self {
            hook,
            policy,
            breaker: Breaker::default(),
        }
    }

    pub fn manifest(&self) -> &Manifest {
        self.hook.dyn_manifest()
    }

    pub fn name(&self) -> &str {
        &self.manifest().name
    }

    pub fn listens_to(&self, event: &Event) -> bool {
        self.manifest().listens_to(event) && (!self.policy.stages_only || is_our_own(&event.key()))
    }

    /// Whether its failure blocks this event. A hook that only answers a chat command guards nothing.
    pub fn guards(&self, event: &Event) -> bool {
        self.manifest().stages().any(|stage| {
            Some(stage) == event.stage() && stage.blocks_on_failure(self.policy.fail_open)
        })
    }

    pub(super) async fn call(&self, event: &mut Event, cx: &Context) -> Result<Flow, Failure> {
        // A paused filter would have to block everything or let everything through, so filters always run.
        let may_pause = self.policy.may_pause && !event.stage().is_some_and(Stage::can_block);
        if may_pause && let Some(reason) = self.breaker.pause() {
            return Ok(Flow::Skip(reason));
        }
        let started = tokio::time::Instant::now();
        let result = self
            .contain(async { self.hook.dyn_handle(event, cx).await })
            .await;
        self.breaker.record(result.is_ok(), started);
        result
    }

    /// A failure here is left for the call itself to meet and report.
    pub(super) async fn prepare(&self, event: &Event, cx: &Context) {
        if self.breaker.pause().is_none() {
            let prepared = async {
                self.hook.dyn_prepare(event, cx).await;
                Ok(())
            };
            let _ = self.contain(prepared).await;
        }
    }

    pub async fn observe(&self, seen: Observation<'_>, cx: &Context) -> Result<(), Failure> {
        self.contain(async { self.hook.dyn_observe(seen, cx).await })
            .await
    }

    async fn contain<T>(
        &self,
        work: impl Future<Output = Result<T, HookError>>,
    ) -> Result<T, Failure> {
        match tokio::time::timeout(self.policy.timeout, AssertUnwindSafe(work).catch_unwind()).await
        {
            Ok(Ok(Ok(value))) => Ok(value),
            Ok(Ok(Err(error))) => Err(Failure {
                status: Status::Failed,
                reason: error.to_string(),
            }),
            Ok(Err(panic)) => {
                let message = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref::<&str>().copied());
                Err(Failure {
                    status: Status::Failed,
                    reason: format!("panicked: {}", message.unwrap_or("no message")),
                })
            }
            Err(_) => {
                let reason = format!(
                    "stopped at its deadline of {} ms",
                    self.policy.timeout.as_millis()
                );
                Err(Failure {
                    status: Status::Timeout,
                    reason,
                })
            }
        }
    }
}
