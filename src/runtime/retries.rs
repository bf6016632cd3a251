//! Bounds retries. What is known of each session's turn is in `<state>/clawhooks/turns/`.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::generation::Generation;
use crate::base::text::digest;
use crate::model::event::{Event, Stage};
use crate::model::report::{Outcome, Report};
use crate::model::store::{Scope, Stored};
use crate::runtime::dispatch;

/// After this long without news, a session's turn is taken to be over.
const FORGET_AFTER: Duration = Duration::from_secs(24 * 3600);
const MAX_REMEMBERED: usize = 128;

/// A message may arrive while the turn of an earlier one goes on, so several are remembered, by their digests.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct TurnRecord {
    /// The message that began it, as received and as rewritten.
    messages: Vec<String>,
    run_id: Option<String>,
    tools_ran: bool,
    /// An error or a reply has shown that it is over.
    is_over: bool,
    /// A retry was granted, so the next start may be the same turn again.
    retrying: bool,
    /// The messages of earlier turns in which a tool ran, and whose end was not seen.
    earlier_with_tools: Vec<String>,
    /// The message of each retry that was granted.
    retried: Vec<String>,
}

impl Stored for TurnRecord {
    const NAME: &str = "turns";
    const KEPT_FOR: Option<Duration> = Some(FORGET_AFTER);
    const IS_DISPOSABLE: bool = true;
    const VERSION: u32 = 1;
}

/// Dispatches the event, and follows the session's turn.
pub async fn dispatch(event: &mut Event, generation: &Generation) -> Report {
    if event.stage() == Some(Stage::OnError)
        && event.context.get("canRetry") != Some(&Value::Bool(false))
    {
        return dispatch_error(event, generation).await;
    }
    let received = event.context.clone();
    let report = dispatch::run(&generation.slots, event, &generation.cx).await;
    match event.stage() {
        Some(stage) if stage == generation.turn_start && report.outcome == Outcome::Continue => {
            let forms = [received.str("content"), event.content()]
                .map(|form| digest(form.unwrap_or_default()));
            let run_id = event.context.str("runId").map(Into::into);
            update(event, generation, move |turn| {
                turn.begin(forms.into(), run_id)
            })
            .await;
        }
        // A call that is cut off has no result, but may have had its effect.
        Some(Stage::BeforeToolCall | Stage::AfterToolCall) if report.outcome != Outcome::Block => {
            update(event, generation, TurnRecord::run_tool).await;
        }
        Some(Stage::PostProcess) => {
            update(event, generation, |turn| turn.is_over = true).await;
        }
        _ => {}
    }
    report
}

/// The `on-error` hooks see `attempt` and `canRetry` in the context.
async fn dispatch_error(event: &mut Event, generation: &Generation) -> Report {
    let received = event.context.clone();
    let message = digest(event.content().unwrap_or_default());
    let asked = message.clone();
    let known = update(event, generation, move |turn| {
        turn.retries_and_tools(&asked)
    })
    .await;
    // With no record of the turn, a retry could be one too many.
    let (retries, tools_ran) = known.unwrap_or((MAX_REMEMBERED, true));
    let tools_ran = event
        .context
        .get("toolsRan")
        .and_then(Value::as_bool)
        .unwrap_or(tools_ran);
    let cx = &generation.cx;
    let is_allowed = retries < generation.max_retries.min(MAX_REMEMBERED)
        && cx.0.adapter.can_retry(event, cx.config());
    event.context.set("attempt", retries + 1);
    event.context.set("canRetry", is_allowed && !tools_ran);

    let mut report = dispatch::run(&generation.slots, event, cx).await;
    event.context = received;
    let retrying = report.outcome == Outcome::Retry;
    let counted = update(event, generation, move |turn| turn.fail(message, retrying)).await;
    if retrying && counted.is_none() {
        report.outcome = Outcome::Continue;
        report.decided_by = None;
    }
    report
}

/// `None` means that the record could not be kept, which is a warning on the event.
async fn update<T: Send + 'static>(
    event: &mut Event,
    generation: &Generation,
    change: impl FnOnce(&mut TurnRecord) -> T + Send + 'static,
) -> Option<T> {
    let store = generation.store(event);
    let work = move |event: &mut Event| store.update(Scope::Session(&event.session_key), change);
    generation.blocking_or_warn(event, work).await
}

impl TurnRecord {
    fn begin(&mut self, messages: Vec<String>, run_id: Option<String>) {
        // A run may build its prompt more than once.
        if run_id.is_some() && run_id == self.run_id {
            return;
        }
        self.run_id = run_id;
        let before = std::mem::replace(&mut self.messages, messages);
        if self.tools_ran && !self.is_over {
            remember(&mut self.earlier_with_tools, before);
        }
        if !self.retrying {
            self.retried
                .retain(|message| !self.messages.contains(message));
        }
        self.tools_ran = false;
        self.is_over = false;
        self.retrying = false;
    }

    fn run_tool(&mut self) {
        self.tools_ran = true;
        self.is_over = false;
    }

    fn fail(&mut self, message: String, retrying: bool) {
        self.is_over = true;
        self.retrying = retrying;
        if retrying {
            remember(&mut self.retried, vec![message]);
        }
    }

    /// How often the message was retried, and whether a tool ran in its turn.
    fn retries_and_tools(&self, message: &String) -> (usize, bool) {
        let retries = self
            .retried
            .iter()
            .filter(|retried| *retried == message)
            .count();
        (
            retries,
            self.tools_ran || self.earlier_with_tools.contains(message),
        )
    }
}

fn remember(list: &mut Vec<String>, messages: Vec<String>) {
    list.extend(messages);
    list.drain(..list.len().saturating_sub(MAX_REMEMBERED));
}
