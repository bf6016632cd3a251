//! The call loop: order, edits and outcomes.

mod breaker;
mod queue;
mod slot;

use std::cmp::Reverse;
use std::convert::Infallible;
use std::time::Instant;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
pub use queue::{QueueTicket, SessionQueue};
pub use slot::{Policy, Slot};

use crate::base::language::{Language, Text};
use crate::base::{redact, text};
use crate::model::event::{Event, Stage};
use crate::model::hook::{Context, Flow};
use crate::model::report::{HookRun, Outcome, Report, Status};

const PREPARED_AT_ONCE: usize = 3;
const MAX_REASON_CHARS: usize = 4000;

/// Runs the hooks that listen to the event, and fills in the outcome and the runs.
pub async fn run<'a>(
    slots: impl IntoIterator<Item = &'a Slot>,
    event: &mut Event,
    cx: &Context,
) -> Report {
    let mut listeners: Vec<_> = slots
        .into_iter()
        .filter(|slot| slot.listens_to(event))
        .collect();
    // As in OpenClaw, a family's subscribers come before those of the exact key.
    listeners.sort_by_key(|slot| {
        (
            slot.manifest().sees_final_call && event.stage() == Some(Stage::BeforeToolCall),
            Reverse(slot.policy.priority),
            !slot.manifest().listens_to_family(event),
        )
    });

    // Where a hook can stop the event, those after it may never be needed.
    if listeners.len() < 2 || event.stage().is_some_and(Stage::can_block) {
        return run_in_turn(&listeners, event, cx).await;
    }
    let received = event.clone();
    tokio::select! {
        biased;
        report = run_in_turn(&listeners, event, cx) => report,
        never = prepare(&listeners[1..], &received, cx) => match never {},
    }
}

/// Lets the later hooks start their processes, a few at a time, while the earlier ones run.
async fn prepare(slots: &[&Slot], event: &Event, cx: &Context) -> Infallible {
    let mut running = FuturesUnordered::new();
    for slot in slots {
        if running.len() >= PREPARED_AT_ONCE {
            running.next().await;
        }
        running.push(slot.prepare(event, cx));
    }
    while running.next().await.is_some() {}
    std::future::pending().await
}

async fn run_in_turn(listeners: &[&Slot], event: &mut Event, cx: &Context) -> Report {
    let mut report = Report::default();
    for slot in listeners {
        let (mut run, flow) = run_one(slot, event, cx).await;
        if let Some((outcome, text)) = outcome_of(flow, event) {
            if let Some(why) = refusal(event, outcome) {
                run.warnings.push(why);
            } else if let Some(earlier) = report
                .text
                .as_mut()
                .filter(|_| event.stage() == Some(Stage::BeforeAgentFinalize))
            {
                *earlier += &format!("\n\n{}", text.unwrap_or_default());
            } else if report.outcome == Outcome::Continue || outcome == Outcome::Block {
                report.outcome = outcome;
                report.text = text;
                report.decided_by = Some(slot.name().into());
            }
        }
        report.hooks.push(run);
        if is_final(event, report.outcome) {
            break;
        }
    }
    report
}

/// The hook works on a copy of the event, so that the edits of one that fails can be dropped.
async fn run_one(slot: &Slot, event: &mut Event, cx: &Context) -> (HookRun, Flow) {
    let mut draft = event.clone();
    let started = Instant::now();
    let result = slot.call(&mut draft, cx).await;
    let mut run = HookRun {
        name: slot.name().into(),
        status: Status::Ok,
        duration_ms: started.elapsed().as_micros() as f64 / 1000.0,
        reason: None,
        notes: std::mem::take(&mut draft.notes),
        warnings: std::mem::take(&mut draft.warnings),
    };
    match result {
        Ok(flow) => {
            keep_edits(event, draft, slot.name());
            if let Flow::Skip(reason) = &flow {
                run.status = Status::Skipped;
                run.reason = Some(reason.clone());
            }
            (run, flow)
        }
        Err(failure) => {
            run.status = failure.status;
            run.reason = Some(text::clip(&redact::mask(&failure.reason), MAX_REASON_CHARS).into());
            let flow = if slot.guards(event) {
                Flow::Block(guard_failure(event, slot.name(), failure.status))
            } else {
                Flow::Continue
            };
            (run, flow)
        }
    }
}

/// A hook edits the context and adds text. What the event is, and whose, is not for it to change.
fn keep_edits(event: &mut Event, draft: Event, hook: &str) {
    event.raised = draft.raised;
    event.attachments = draft.attachments;
    event.context = draft.context;
    event.messages = draft.messages;
    event.injections = draft.injections;
    for injection in &mut event.injections {
        if injection.hook.is_empty() {
            injection.hook = hook.into();
        }
    }
}

fn outcome_of(flow: Flow, event: &Event) -> Option<(Outcome, Option<String>)> {
    match flow {
        Flow::Continue | Flow::Skip(_) => None,
        Flow::Confirm(_) if event.confirmed => None,
        Flow::Confirm(question) => Some((Outcome::Confirm, Some(question))),
        Flow::Block(reason) => Some((Outcome::Block, Some(reason))),
        Flow::Reply(text) => Some((Outcome::Reply, Some(text))),
        Flow::Retry => Some((Outcome::Retry, None)),
    }
}

/// Why the event does not allow this outcome, if it does not.
fn refusal(event: &Event, outcome: Outcome) -> Option<String> {
    use Outcome::*;
    use Stage::*;
    let forbids_retry = || {
        event
            .context
            .get("canRetry")
            .is_some_and(|can| *can == false)
    };
    match (event.stage(), outcome) {
        (Some(OnError), Retry) if forbids_retry() => {
            Some("asked for a retry, which is not possible here".into())
        }
        (Some(PreProcess), Block | Reply | Confirm)
        | (Some(BeforeAgentReply), Reply)
        | (Some(BeforeToolCall), Block | Confirm)
        | (Some(BeforeAgentFinalize | PostProcess), Block)
        | (Some(OnError), Reply | Retry) => None,
        _ => Some(format!("`{outcome}` has no effect on {}", event.key())),
    }
}

/// A later guard may still block a tool call that would be asked about, every alert hears of an error, and an
/// agent that is sent back gets all the reasons at once.
fn is_final(event: &Event, outcome: Outcome) -> bool {
    !matches!(
        (event.stage(), outcome),
        (_, Outcome::Continue)
            | (Some(Stage::OnError | Stage::BeforeAgentFinalize), _)
            | (Some(Stage::BeforeToolCall), Outcome::Confirm)
    )
}

/// A crash must not read as a refusal, and its details are not for the chat.
fn guard_failure(event: &Event, hook: &str, status: Status) -> String {
    let name = if status == Status::Timeout {
        Text::CheckTimedOut
    } else {
        Text::CheckFailed
    };
    Language::of(event.content().unwrap_or_default()).fill(name, &[&hook])
}

#[cfg(test)]
mod tests;
