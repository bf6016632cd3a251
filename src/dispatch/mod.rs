//! The call loop: order, deadlines, panics and verdicts.

mod breaker;
mod queue;
mod report;

use std::cmp::Reverse;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::FutureExt;

use breaker::Breaker;
pub(crate) use queue::SessionQueue;
pub use report::{HookRun, Outcome, Report, Status};

use crate::event::{Event, Stage};
use crate::hook::{Context, DynHook, Flow};
use crate::{redact, text};

pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_REASON_CHARS: usize = 4000;

/// How one hook is run.
#[derive(Clone, Debug)]
pub(crate) struct Policy {
    pub timeout: Duration,
    pub priority: i64,
    /// A guard's failure lets the message or tool call through.
    pub fail_open: bool,
    /// Repeated failures pause the hook. Not for hooks whose every missed event is lost data.
    pub may_pause: bool,
    /// The host itself delivers every other event to this hook.
    pub stages_only: bool,
}

/// A hook, ready to be called.
pub(crate) struct Slot {
    pub hook: Arc<dyn DynHook>,
    pub policy: Policy,
    breaker: Breaker,
}

impl Slot {
    pub fn new(hook: Arc<dyn DynHook>, policy: Policy) -> Self {
        Self { hook, policy, breaker: Breaker::default() }
    }

    pub fn name(&self) -> &str {
        &self.hook.dyn_manifest().name
    }

    pub fn listens_to(&self, event: &Event) -> bool {
        self.hook.dyn_manifest().listens_to(event) && (!self.policy.stages_only || event.stage().is_some())
    }

    async fn call(&self, event: &mut Event, cx: &Context) -> Result<Flow, (Status, String)> {
        // A paused filter would have to block everything or let everything through, so filters always run.
        let is_filter = event.stage().is_some_and(|stage| stage.is_guard() || stage == Stage::PostProcess);
        let (may_pause, started) = (self.policy.may_pause && !is_filter, tokio::time::Instant::now());
        if may_pause && let Some(reason) = self.breaker.pause() {
            return Ok(Flow::Skip(reason));
        }
        let handled = AssertUnwindSafe(async { self.hook.dyn_handle(event, cx).await }).catch_unwind();
        let result = match tokio::time::timeout(self.policy.timeout, handled).await {
            Ok(Ok(Ok(flow))) => Ok(flow),
            Ok(Ok(Err(error))) => Err((Status::Failed, error.to_string())),
            Ok(Err(panic)) => {
                let message =
                    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
                Err((Status::Failed, format!("panicked: {}", message.unwrap_or("no message"))))
            }
            Err(_) => {
                Err((Status::Timeout, format!("stopped at its deadline of {} ms", self.policy.timeout.as_millis())))
            }
        };
        self.breaker.record(result.is_ok(), started);
        result
    }
}

/// Runs the hooks that listen to the event, and fills in the verdict and the runs.
pub(crate) async fn run(slots: &[Slot], event: &mut Event, cx: &Context) -> Report {
    let mut listeners: Vec<_> = slots.iter().filter(|slot| slot.listens_to(event)).collect();
    // OpenClaw calls a family's subscribers before those of the exact key.
    listeners.sort_by_key(|slot| (Reverse(slot.policy.priority), !slot.hook.dyn_manifest().listens_to_family(event)));

    let mut report = Report::default();
    for slot in listeners {
        let (mut draft, started) = (event.clone(), Instant::now());
        let result = slot.call(&mut draft, cx).await;
        let mut run = HookRun::new(slot.name(), started.elapsed(), &mut draft);
        let wish = match result {
            Ok(flow) => {
                keep_edits(event, draft, slot.name());
                run.take_flow(flow)
            }
            Err((status, reason)) => {
                (run.status, run.reason) = (status, Some(text::clip(&redact::mask(&reason), MAX_REASON_CHARS).into()));
                let blocks = event.stage().is_some_and(Stage::is_guard) && !slot.policy.fail_open;
                blocks.then(|| (Outcome::Block, Some(guard_failure(event, slot.name(), status))))
            }
        };
        if let Some((outcome, text)) = wish {
            match refusal(event, outcome) {
                Some(why) => run.warnings.push(why),
                None if report.outcome == Outcome::Continue || outcome == Outcome::Block => {
                    (report.outcome, report.text, report.decided_by) = (outcome, text, Some(slot.name().into()));
                }
                None => {}
            }
        }
        report.hooks.push(run);
        if is_final(event, report.outcome) {
            break;
        }
    }
    report
}

/// A hook edits the context and adds text. What the event is, and whose, is not for it to change.
fn keep_edits(event: &mut Event, draft: Event, hook: &str) {
    (event.context, event.messages, event.injections) = (draft.context, draft.messages, draft.injections);
    event
        .injections
        .iter_mut()
        .filter(|injection| injection.hook.is_empty())
        .for_each(|injection| injection.hook = hook.into());
}

/// Why the event does not allow this outcome, if it does not.
fn refusal(event: &Event, outcome: Outcome) -> Option<String> {
    use {Outcome::*, Stage::*};
    let is = |field, value: bool| event.context.get(field).is_some_and(|found| *found == value);
    match (event.stage(), outcome) {
        (Some(PreProcess), Confirm) if is("confirmed", true) => Some("asked again about a confirmed message".into()),
        (Some(OnError), Retry) if is("canRetry", false) => Some("asked for a retry, which is not possible here".into()),
        (Some(PreProcess), Block | Reply | Confirm)
        | (Some(BeforeAgentReply), Reply)
        | (Some(BeforeToolCall), Block | Confirm)
        | (Some(PostProcess), Block)
        | (Some(OnError), Reply | Retry) => None,
        _ => Some(format!("`{outcome}` has no effect on {}", event.key())),
    }
}

/// A later guard may still block a tool call that would be asked about, and every alert hears of an error.
fn is_final(event: &Event, outcome: Outcome) -> bool {
    !matches!(
        (event.stage(), outcome),
        (_, Outcome::Continue) | (Some(Stage::OnError), _) | (Some(Stage::BeforeToolCall), Outcome::Confirm)
    )
}

/// A crash must not read as a refusal, and its details are not for the chat.
fn guard_failure(event: &Event, hook: &str, status: Status) -> String {
    let timed_out = status == Status::Timeout;
    if event.content().is_some_and(|content| content.chars().any(text::is_han)) {
        format!("已拦截：检查“{hook}”{}，未能完成。", if timed_out { "超时" } else { "出错" })
    } else {
        format!("Blocked because the check \"{hook}\" {}.", if timed_out { "timed out" } else { "failed to run" })
    }
}

#[cfg(test)]
mod tests;
