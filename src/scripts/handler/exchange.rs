//! What a handler is shown, and what its edits and its return value mean.

use std::path::Path;

use serde_json::{Map, Value};

use super::reading;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::{files, text};
use crate::model::event::{Event, Stage};
use crate::model::hook::{Context, Flow};

pub const MAX_ANSWER_BYTES: usize = 16 << 20;
const BOOTSTRAP_FILES: &str = "bootstrapFiles";
const RESULT_KEYS: [&str; 9] = [
    "block",
    "blockReason",
    "reply",
    "handled",
    "text",
    "confirm",
    "retry",
    "inject",
    "prependContext",
];

/// What a handler did to the event, and what it returned.
#[derive(Default)]
pub struct Edits {
    pub changed: Map<String, Value>,
    pub removed: Vec<String>,
    /// All of the event's messages, the earlier ones included.
    pub messages: Value,
    pub result: Value,
}

/// The problem of an answer over [`MAX_ANSWER_BYTES`].
pub fn oversized() -> Diagnostic {
    let message = format!(
        "its result is too large: over the limit of {} MiB",
        MAX_ANSWER_BYTES >> 20
    );
    Diagnostic::new(message).fix("write large data to a file")
}

/// Stops something. A hook that gives no reason is named in its place.
pub fn block(hook: &str, reason: &str) -> Flow {
    Flow::Block(if reason.trim().is_empty() {
        format!("Blocked by \"{hook}\".")
    } else {
        reason.into()
    })
}

/// Whether OpenClaw's own event has `cfg` in its context. On the others a script can read it too, but
/// it is not listed, so that a hook that posts or logs the whole event does not give away the keys in it.
pub fn has_config(event: &Event) -> bool {
    event.ends_conversation()
        || [
            "agent:bootstrap",
            "gateway:startup",
            "session:patch",
            "message:preprocessed",
            "message:transcribed",
        ]
        .into_iter()
        .any(|key| event.is(key))
}

/// The event with the fields that handlers count on in OpenClaw, where the host left them out, and
/// with what its tool call does.
pub async fn completed(event: &Event, workspace: &Path, cx: &Context) -> Event {
    let mut shown = event.clone();
    reading::add_to(&mut shown, cx).await;
    let is_bootstrap = event.is("agent:bootstrap");
    if is_bootstrap && !event.context.contains(BOOTSTRAP_FILES) {
        shown.context.set(BOOTSTRAP_FILES, Value::Array(Vec::new()));
    }
    if (is_bootstrap || event.ends_conversation() || event.is("gateway:startup"))
        && !event.context.contains("workspaceDir")
    {
        shown
            .context
            .set("workspaceDir", workspace.to_string_lossy());
    }
    shown
}

/// Makes the handler's edits to the event, and gives its verdict.
pub fn apply(hook: &str, edits: Edits, event: &mut Event) -> Result<Flow> {
    for (name, value) in edits.changed {
        edit_context(hook, &name, Some(value), event)?;
    }
    for name in edits.removed {
        edit_context(hook, &name, None, event)?;
    }
    set_messages(edits.messages, event)?;
    match edits.result {
        Value::Object(result) => verdict(hook, &result, event),
        // An arrow function returns what `push` or an assignment gives, without meaning to.
        Value::Null | Value::Number(_) => Ok(Flow::Continue),
        Value::String(text) if event.content() == Some(&text) => Ok(Flow::Continue),
        other => {
            event.warn(format!(
                "returned {}, which is ignored; return an object or change `context.content`",
                kind(&other)
            ));
            Ok(Flow::Continue)
        }
    }
}

/// `None` removes the field.
fn edit_context(hook: &str, name: &str, value: Option<Value>, event: &mut Event) -> Result<()> {
    match (name, value) {
        ("content", value) if !value.as_ref().is_some_and(Value::is_string) => {
            return Err(wrong_type("`context.content`", value.as_ref(), "a string"));
        }
        (BOOTSTRAP_FILES, Some(Value::Array(entries))) => set_bootstrap_files(hook, entries, event),
        (BOOTSTRAP_FILES, value) => {
            return Err(wrong_type(
                "`context.bootstrapFiles`",
                value.as_ref(),
                "an array",
            ));
        }
        (_, Some(value)) => event.context.set(name, value),
        (_, None) => event.context.remove(name),
    }
    Ok(())
}

fn kind(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "an array",
        Value::Object(_) => "an object",
    }
}

fn wrong_type(what: &str, value: Option<&Value>, wanted: &str) -> Diagnostic {
    let problem = Diagnostic::new(format!(
        "{what} must be {wanted}, but the hook made it {}",
        value.map_or("undefined", kind)
    ));
    if value.and_then(Value::as_object).is_some_and(Map::is_empty) {
        problem.fix("if that is a promise, `await` it")
    } else {
        problem
    }
}

fn set_messages(messages: Value, event: &mut Event) -> Result<()> {
    let Value::Array(messages) = messages else {
        return Err(wrong_type("`event.messages`", Some(&messages), "an array"));
    };
    let earlier = std::mem::take(&mut event.messages);
    // Guides teach that this talks to the agent, so at the start of a fresh context it does.
    let tells_model = ["command:new", "command:reset", "session:compact:after"]
        .into_iter()
        .any(|key| event.is(key));
    let mut ignored = None;
    for message in messages {
        let Value::String(text) = message else {
            ignored = Some(kind(&message));
            continue;
        };
        if tells_model && !earlier.contains(&text) && !text.trim().is_empty() {
            event.inject(&text);
        }
        event.messages.push(text);
    }
    if let Some(kind) = ignored {
        event.warn(format!(
            "pushed {kind} to `event.messages`, which takes only strings"
        ));
    }
    Ok(())
}

fn set_bootstrap_files(hook: &str, entries: Vec<Value>, event: &mut Event) {
    let mut kept = Vec::new();
    for mut entry in entries {
        let Some(path) = entry["path"]
            .as_str()
            .filter(|path| !path.trim().is_empty())
        else {
            let name = entry["name"].as_str().map_or(String::new(), |name| {
                format!(" {}", text::quoted(&text::clip(name, 80)))
            });
            event.warn(format!(
                "refused the bootstrap file{name} from hook `{hook}`: it has no `path`"
            ));
            continue;
        };
        if !entry["content"].is_string() && !entry["content"].is_null() {
            event.warn(format!(
                "refused the bootstrap file {} from hook `{hook}`: its `content` is not a string",
                text::quoted(path)
            ));
            continue;
        }
        if !entry["name"].is_string() {
            entry["name"] = files::file_name(Path::new(path)).into();
        }
        if !entry["missing"].is_boolean() {
            entry["missing"] = entry["content"].is_null().into();
        }
        kept.push(entry);
    }
    event.context.set(BOOTSTRAP_FILES, kept);
}

/// A value of the wrong type fails the hook, because a guard must not let through what it meant to stop.
fn verdict(hook: &str, result: &Map<String, Value>, event: &mut Event) -> Result<Flow> {
    let given = |key: &str| {
        result
            .get(key)
            .filter(|value| !matches!(value, Value::Null | Value::Bool(false)))
    };
    let text_of = |key: &str| {
        let read = |value: &Value| {
            let text = value.as_str().or(value["text"].as_str()).map(str::to_owned);
            text.ok_or_else(|| wrong_type(&format!("`{key}`"), Some(value), "a string"))
        };
        given(key).map(read).transpose()
    };
    if let Some(key) = result
        .keys()
        .find(|key| !RESULT_KEYS.contains(&key.as_str()))
    {
        let fix = match text::closest(key, RESULT_KEYS) {
            _ if key == "content" => "; to rewrite, change `event.context.content`".into(),
            Some(meant) => format!("; {}", text::did_you_mean(meant)),
            None => String::new(),
        };
        event.warn(format!(
            "returned `{}`, which is ignored{fix}",
            text::clip(key, 80)
        ));
    }
    for text in [text_of("inject")?, text_of("prependContext")?]
        .into_iter()
        .flatten()
        .filter(|text| !text.is_empty())
    {
        event.inject(text);
    }
    if let Some(value) = given("block") {
        let reason = if value.is_boolean() {
            text_of("blockReason")?
        } else {
            text_of("block")?
        };
        return Ok(block(hook, &reason.unwrap_or_default()));
    }
    if let Some(question) = text_of("confirm")? {
        return Ok(Flow::Confirm(question));
    }
    if given("retry").is_some()
        && (event.context.get("canRetry") != Some(&false.into()) || given("reply").is_none())
    {
        return Ok(Flow::Retry);
    }
    Ok(
        match (
            result.get("handled").and_then(Value::as_bool),
            text_of("reply")?,
        ) {
            (Some(false), _) | (None, None) => Flow::Continue,
            (_, Some(text)) => Flow::Reply(text),
            (Some(true), None) => match text_of("text")? {
                None if event.stage() == Some(Stage::PreProcess) => block(hook, ""),
                text => Flow::Reply(text.unwrap_or_default()),
            },
        },
    )
}
