//! command-logger: writes commands, tool calls and the runtime's decisions to the audit log.

use std::sync::Arc;
use std::time::Duration;

use super::declaration::Builtin;
use crate::audit::{Log, Record};
use crate::event::{Event, Stage};
use crate::hook::{Context, Decision, Flow, Hook, HookError, Observation};
use crate::manifest::Manifest;
use crate::report::{Outcome, Report};

/// How long a record waits behind others while the log is locked.
const QUEUE_PATIENCE: Duration = Duration::from_secs(5);

pub(super) static BUILTIN: Builtin = Builtin {
    audit_log: Some(Log::new),
    ..Builtin::new("command-logger", include_str!("../../bundled/command-logger/HOOK.md"), |settings| {
        Arc::new(CommandLogger::new(Log::new(settings)))
    })
};

/// Keeps the audit log.
pub struct CommandLogger {
    manifest: Manifest,
    log: Arc<Log>,
    /// Records that have to wait go one at a time, so that a locked log ties up one thread.
    queue: Arc<tokio::sync::Mutex<()>>,
}

impl CommandLogger {
    /// The hook, writing to this log.
    pub fn new(log: Log) -> Self {
        let mut manifest = BUILTIN.manifest();
        manifest.observer = true;
        Self { manifest, log: Arc::new(log), queue: Arc::default() }
    }

    /// A record that has to wait is still written if the hook's deadline passes meanwhile.
    async fn write(&self, record: Record, cx: &Context) -> Result<(), HookError> {
        if let Ok(_first) = self.queue.try_lock()
            && self.log.append_if_free(&record)?
        {
            return Ok(());
        }
        let (log, queue) = (self.log.clone(), self.queue.clone());
        let written = cx.spawn_awaited(async move {
            let turn = tokio::time::timeout(QUEUE_PATIENCE, queue.lock()).await;
            let result: Result<(), HookError> = match turn {
                Ok(_turn) => tokio::task::spawn_blocking(move || log.append(&record)).await?.map_err(Into::into),
                Err(_) => Err("another process has kept the log locked for 5 seconds".into()),
            };
            result.inspect_err(|error| tracing::warn!("an audit record was not written: {error}"))
        });
        written.await?
    }
}

impl Hook for CommandLogger {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(&self, event: &mut Event, cx: &Context) -> Result<Flow, HookError> {
        let record = match event.stage() {
            Some(Stage::AfterToolCall) if cx.tool_call(event).is_some_and(|call| call.is_wrapper()) => {
                return Ok(Flow::Skip("the calls inside it have their own records".into()));
            }
            Some(Stage::AfterToolCall) => tool_call(&without_private_text(event, cx)),
            _ => Record::of(event, &event.action),
        };
        self.write(record, cx).await?;
        Ok(Flow::Continue)
    }

    async fn observe(&self, seen: Observation<'_>, cx: &Context) -> Result<(), HookError> {
        let records = match seen {
            Observation::Dispatched(event, report) => decisions(event, report, cx),
            Observation::Answered(event, decision) => vec![answer(&without_private_text(event, cx), decision)],
        };
        for record in records {
            self.write(record, cx).await?;
        }
        Ok(())
    }
}

const INCOGNITO: &str = "[incognito]";

/// Of an incognito session, the log says that something happened, and nothing of its content.
fn without_private_text(event: &Event, cx: &Context) -> Event {
    let mut event = event.clone();
    if cx.session(&event).incognito {
        event.context.remove("params");
        if event.error().is_some() {
            event.context.set("error", INCOGNITO);
        }
    }
    event
}

fn tool_call(event: &Event) -> Record {
    let error = event.error();
    Record::of(event, "tool_call")
        .with_tool(event)
        .with("outcome", if error.is_some() { "error" } else { "ok" })
        .with_text("error", event, error.as_deref())
        .with("durationMs", event.context.get("durationMs").filter(|duration| duration.is_number()).cloned())
}

/// A record for each hook that failed, and one for a block or a hold.
fn decisions(event: &Event, report: &Report, cx: &Context) -> Vec<Record> {
    let action = match report.outcome {
        Outcome::Block => Some("block"),
        Outcome::Confirm => Some("hold"),
        _ => None,
    };
    let failures: Vec<_> = report.hooks.iter().filter(|run| run.status.is_failure()).collect();
    if action.is_none() && failures.is_empty() {
        return Vec::new();
    }
    let is_incognito = cx.session(event).incognito;
    let event = &without_private_text(event, cx);
    let loggable = |text: &Option<String>| if is_incognito { Some(INCOGNITO.into()) } else { text.clone() };
    let mut records = Vec::new();
    for run in failures {
        let record = Record::of(event, "hook_failure").with("hook", &*run.name).with("event", event.key());
        let record = record.with("tool", event.context.str("toolName")).with("outcome", run.status.to_string());
        records.push(record.with_text("error", event, loggable(&run.reason).as_deref()));
    }
    if let Some(action) = action {
        let mut record = Record::of(event, action).with("stage", event.key()).with("hook", report.decided_by.clone());
        // The reason given for a message may quote it, and chat text is never logged.
        if event.stage() == Some(Stage::BeforeToolCall) {
            record = record.with_tool(event).with_text("reason", event, loggable(&report.text).as_deref());
        }
        records.push(record);
    }
    records
}

fn answer(event: &Event, decision: Decision) -> Record {
    let action = match decision {
        Decision::Confirmed => "confirm",
        Decision::Cancelled => "cancel",
        Decision::Expired => "expire",
    };
    match event.stage() {
        Some(Stage::PreProcess) => Record::of(event, action).with("stage", Stage::PreProcess.key()),
        _ => Record::of(event, action).with("stage", Stage::BeforeToolCall.key()).with_tool(event),
    }
}
