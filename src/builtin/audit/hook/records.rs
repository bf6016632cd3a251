//! What is recorded of tool calls and of the runtime's decisions.

use super::{foreseen, slash};
use crate::base::{json, redact, text};
use crate::builtin::audit::impact::SAID_RULE;
use crate::builtin::audit::{Impact, Record};
use crate::builtin::undo::CopyId;
use crate::model::effects::{Act, Call, Target};
use crate::model::event::{Event, Stage, StoppedBy};
use crate::model::hook::{Context, Decision};
use crate::model::report::{Outcome, Report};

const INCOGNITO: &str = "[incognito]";
/// What another hook may report by raising `audit:ACTION`.
const RAISED_ACTIONS: [&str; 6] = [
    "pin",
    "unpin",
    "note_saved",
    "note_forgotten",
    "restore",
    "secret_hidden",
];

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

pub fn tool_call(event: &mut Event, cx: &Context) -> (Record, Impact) {
    let foreseen = foreseen::take(event, cx).inspect_err(|problem| event.warn(problem));
    let event = &without_private_text(event, cx);
    let number = |field| {
        event
            .context
            .get(field)
            .filter(|value| value.is_number())
            .cloned()
    };
    let background = event.context.str("background");
    let error = event.error();
    let outcome = match background {
        _ if event.was_skipped() => "skipped",
        _ if error.is_some() => "error",
        Some("running") => "running",
        _ => "ok",
    };
    let is_end = background == Some("ended");
    let mut record = Record::of(event, if is_end { "tool_end" } else { "tool_call" })
        .with_tool(event, cx)
        .with("outcome", outcome)
        .with("exitCode", number("exitCode"))
        .with_text("error", event, cx, error.as_deref())
        .with("durationMs", number("durationMs"))
        .with("copy", event.attached::<CopyId>().map(|id| id.0.as_str()));
    let mut impact = Impact::default();
    // A shell command may have done some of its work before it failed.
    if let Some(call) = cx.call(event)
        && !is_end
        && event.has_run()
        && (error.is_none() || call.tool().commands().next().is_some())
    {
        impact = Impact::of_ended(&call, error.is_none());
        if let Ok(Some(risks)) = foreseen {
            impact.risks = risks;
        }
    }
    let call = cx.call(event).filter(|_| event.has_run());
    record = record.with(
        "tests",
        call.as_ref().and_then(|call| tests_in(call, outcome)),
    );
    let people = call.map_or(Vec::new(), |call| people_reached_by(&call));
    for (field, list) in [
        ("risks", &impact.risks),
        ("wrote", &impact.wrote),
        ("deleted", &impact.deleted),
        ("moved", &impact.moved),
        ("to", &people),
    ] {
        if !list.is_empty() {
            record = record.with(field, list.as_slice());
        }
    }
    if !impact.acts.is_empty() {
        record = record.with("effects", serde_json::json!(impact.acts));
    }
    (record, impact)
}

/// How the call's tests ended, if it ran any. Its exit code tells that only of a command that nothing follows or hides.
fn tests_in(call: &Call, outcome: &str) -> Option<&'static str> {
    let tests = call
        .operations()
        .iter()
        .rfind(|operation| operation.does(Act::Test))?;
    Some(match outcome {
        "ok" if tests.is_proved_by_success() => "passed",
        "error" if tests.is_proved_by_success() => "failed",
        _ => "unseen",
    })
}

fn people_reached_by(call: &Call) -> Vec<String> {
    const MAX_PEOPLE: usize = 20;
    let lists = call.effects().filter_map(|effect| match &effect.target {
        Target::Name(names) if effect.act.reaches_people() => Some(names),
        _ => None,
    });
    let names = lists.flat_map(|names| names.split(',')).take(MAX_PEOPLE);
    names
        .map(|name| redact::excerpt(name.trim(), 100).to_string())
        .collect()
}

/// Adds the rules that stopped the call, and the hook's reason unless that quotes the chat.
fn with_reason(record: Record, event: &Event, reason: Option<&str>, cx: &Context) -> Record {
    let stopped = event.attached::<StoppedBy>().cloned().unwrap_or_default();
    let is_incognito = cx.session(event).incognito;
    let said = stopped
        .said_rules
        .iter()
        .map(|words| format!("{SAID_RULE}{}", rule_id(words)));
    let names: Vec<_> = stopped
        .names
        .iter()
        .map(|name| redact::mask(name).into_owned())
        .chain(said)
        .collect();
    record
        .with("outcome", stopped.is_redirect.then_some("redirected"))
        .with(
            "rules",
            (!names.is_empty() && !is_incognito).then_some(names),
        )
        .with_text(
            "reason",
            event,
            cx,
            reason.filter(|_| stopped.said_rules.is_empty()),
        )
}

pub fn rule_id(words: &str) -> String {
    text::digest(words)[..12].into()
}

/// A record for each hook that failed, and one for a block, a hold or what a hook raised.
pub fn of_report(event: &Event, report: &Report, cx: &Context) -> Vec<Record> {
    if event.kind == "audit" && RAISED_ACTIONS.contains(&event.action.as_str()) {
        return vec![Record::of(event, &event.action).with("note", event.context.str("note"))];
    }
    let action = match report.outcome {
        Outcome::Block => Some("block"),
        Outcome::Confirm => Some("hold"),
        _ => None,
    };
    let failures: Vec<_> = report
        .hooks
        .iter()
        .filter(|run| run.status.is_failure())
        .collect();
    if action.is_none() && failures.is_empty() {
        return Vec::new();
    }
    let is_incognito = cx.session(event).incognito;
    let event = &without_private_text(event, cx);
    let loggable = |text: &Option<String>| {
        if is_incognito {
            Some(INCOGNITO.into())
        } else {
            text.clone()
        }
    };
    let mut records = Vec::new();
    for run in failures {
        let record = Record::of(event, "hook_failure")
            .with("hook", &*run.name)
            .with("event", event.key());
        let record = record
            .with("tool", event.context.str("toolName"))
            .with("outcome", run.status.to_string());
        records.push(record.with_text("error", event, cx, loggable(&run.reason).as_deref()));
    }
    if let Some(action) = action {
        let mut record = Record::of(event, action)
            .with("stage", event.key())
            .with("hook", report.decided_by.clone());
        // The reason given for a message may quote it, and chat text is never logged.
        if event.stage() == Some(Stage::BeforeToolCall) {
            record = with_reason(
                record.with_tool(event, cx),
                event,
                loggable(&report.text).as_deref(),
                cx,
            );
        } else if event.stage() == Some(Stage::BeforeAgentFinalize) {
            record = with_reason(record, event, None, cx);
        }
        records.push(record);
    }
    records
}

/// A question in the chat has its `hold` record already, and its answer gets the next.
pub fn answer(event: &Event, decision: Decision, cx: &Context) -> Option<Record> {
    let event = &without_private_text(event, cx);
    let action = match decision {
        Decision::Confirmed => "confirm",
        Decision::Cancelled => "cancel",
        Decision::Expired => "expire",
        Decision::Unasked => "unasked",
        Decision::AskedInChat => return None,
    };
    let mut record = match event.stage() {
        Some(Stage::PreProcess) => Record::of(event, action).with("stage", Stage::PreProcess.key()),
        _ => Record::of(event, action)
            .with("stage", Stage::BeforeToolCall.key())
            .with_tool(event, cx),
    };
    if matches!(decision, Decision::Confirmed | Decision::Cancelled) {
        let approver = event
            .context
            .get("approverId")
            .and_then(json::id)
            .or_else(|| slash::approver(event, decision, cx));
        record = record.with("approverId", approver.unwrap_or("unknown".into()));
    }
    Some(record)
}
