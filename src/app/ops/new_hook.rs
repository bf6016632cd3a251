//! Writes a script hook to start from.

use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value, json};

use super::installation::Installation;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::{files, text};
use crate::hosts::openclaw::samples;
use crate::model::config::Config;
use crate::model::event::{self, EVENTS, EVERY_EVENT, Event, Stage};
use crate::model::manifest::Manifest;

const MAX_NAME_CHARS: usize = 64;

/// The language of a new hook's handler.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum ScriptLanguage {
    /// TypeScript
    #[default]
    Ts,
    /// JavaScript
    Js,
    /// Python
    #[cfg_attr(feature = "cli", value(alias = "py"))]
    Python,
    /// A shell script
    Sh,
}

/// A hook that has been written.
#[derive(Debug)]
#[non_exhaustive]
pub struct NewHook {
    /// Its folder.
    pub dir: PathBuf,
    /// Its script.
    pub handler: PathBuf,
    /// The key of an event to try it with.
    pub first_event: String,
}

/// Writes a managed hook that listens to these events. It is not switched on.
pub fn new_hook(
    installation: &Installation,
    name: &str,
    events: &[String],
    language: ScriptLanguage,
) -> Result<NewHook> {
    let config = &installation.config;
    let is_plain = name.starts_with(char::is_alphanumeric)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "-_".contains(c));
    if !is_plain || name.chars().count() > MAX_NAME_CHARS {
        let fix = format!(
            "use up to {MAX_NAME_CHARS} letters, digits, `-` and `_`, such as `daily-notes`"
        );
        return Err(
            Diagnostic::new(format!("{} cannot be a hook's name", text::quoted(name))).fix(fix),
        );
    }
    if let Some(key) = events.iter().find(|key| !event::is_known(key)) {
        return Err(event::unknown(key));
    }
    let dir = config.places().managed_hooks().join(name);
    if dir.symlink_metadata().is_ok() || installation.inventory().find(name).is_ok() {
        return Err(
            Diagnostic::new(format!("a hook named `{name}` already exists"))
                .fix("choose another name"),
        );
    }

    let manifest = Manifest::new(name, events);
    let keys = EVENTS
        .into_iter()
        .chain(Stage::ALL.map(Stage::key))
        .map(|key| Event::new(key, ""));
    let heard: Vec<_> = keys.filter(|event| manifest.listens_to(event)).collect();
    let first_event = heard
        .first()
        .ok_or_else(|| Diagnostic::new("a hook needs an event"))?
        .key();
    let (file, code) = match language {
        ScriptLanguage::Ts => ("handler.ts", typescript(name, &heard, config)),
        ScriptLanguage::Js => (
            "handler.js",
            format!(
                "export default async function (event) {}",
                function_body(name, &heard)
            ),
        ),
        ScriptLanguage::Python => (
            "handler.py",
            PYTHON
                .replace("ADVICE\n", &comments("#", &heard))
                .replace("NAME", name),
        ),
        ScriptLanguage::Sh => (
            "handler.sh",
            SHELL
                .replace("ADVICE\n", &comments("#", &heard))
                .replace("NAME", name),
        ),
    };
    let handler = dir.join(file);
    files::write_private(&handler, code.as_bytes())?;
    files::write_private(&dir.join("HOOK.md"), manifest_text(&manifest).as_bytes())?;
    Ok(NewHook {
        dir,
        handler,
        first_event,
    })
}

fn manifest_text(Manifest { name, events, .. }: &Manifest) -> String {
    let metadata = json!({"openclaw": {"events": events}});
    let description = format!(
        "Runs on {}",
        events.join(", ").replace(EVERY_EVENT, "every event")
    );
    // YAML would read a name such as `007` as a number.
    let written = if name.starts_with(char::is_alphabetic) && name != "null" {
        name.clone()
    } else {
        text::quoted(name)
    };
    format!(
        "---\nname: {written}\ndescription: \"{description}\"\nmetadata: {metadata}\n---\n\n# {name}\n"
    )
}

fn typescript(name: &str, heard: &[Event], config: &Config) -> String {
    let samples: Vec<_> = heard
        .iter()
        .map(|event| samples::context(event, config))
        .collect();
    let (fields, has_stage) = (
        field_types(&samples),
        heard.iter().any(|event| event.stage().is_some()),
    );
    let (verdict, result) = if has_stage {
        (VERDICT, "Verdict | void")
    } else {
        ("", "void")
    };
    let body = function_body(name, heard);
    format!(
        "type HookEvent = {{
  type: string;
  action: string;
  sessionKey: string;
  timestamp: Date;
  /** Text for the person. */
  messages: string[];
  context: {{
{fields}    /** The whole of openclaw.json. */
    cfg?: Record<string, any>;
    [field: string]: unknown;
  }};
}};
{verdict}
export default async function (event: HookEvent): Promise<{result}> {body}"
    )
}

fn function_body(name: &str, heard: &[Event]) -> String {
    let advice = comments("  //", heard);
    format!(
        "{{
  const key = event.action ? `${{event.type}}:${{event.action}}` : event.type;
  console.log(`${{key}} in ${{event.sessionKey}}`);
  event.messages.push(`{name} saw ${{key}}`);
{advice}}}
"
    )
}

fn comments(mark: &str, heard: &[Event]) -> String {
    let lines: IndexSet<_> = heard.iter().filter_map(advice).collect();
    lines
        .iter()
        .map(|line| format!("{mark} {line}\n"))
        .collect()
}

const PYTHON: &str = r#"import json
import sys

event = json.load(sys.stdin)
key = f"{event['type']}:{event['action']}" if event["action"] else event["type"]
print(f"{key} in {event['sessionKey']}", file=sys.stderr)  # Standard error is the log.

# The answer is one JSON object on standard output. Its "context" has the fields to change.
ADVICE
print(json.dumps({"messages": [f"NAME saw {key}"]}))
"#;

const SHELL: &str = r#"#!/bin/sh
# The event is one line of JSON. `jq -r .context.content` reads a field of it.
event=$(cat)
echo "got ${#event} characters" >&2 # Standard error is the log.

# The answer is plain text, or one JSON object whose "context" has the fields to change.
# `exit 2` blocks, with standard error as the reason.
ADVICE
echo "NAME saw an event"
"#;

const VERDICT: &str = "
type Verdict = { block: string } | { reply: string } | { confirm: string } | { inject: string } | { retry: true };
";

fn advice(event: &Event) -> Option<&'static str> {
    Some(match event.stage() {
        Some(Stage::PreProcess) => {
            "Change event.context.content, or return { block }, { reply } or { confirm }."
        }
        Some(Stage::BeforeAgentReply) => "Return { reply: text } to answer in place of the model.",
        Some(Stage::BeforePromptBuild) => "Return { inject: text } to tell the model something.",
        Some(Stage::BeforeToolCall) => {
            "Return { block: reason } or { confirm: question } to stop the call."
        }
        Some(Stage::AfterToolCall) => {
            "Return { inject: text } to tell the model something with the result."
        }
        Some(Stage::BeforeAgentFinalize) => {
            "Return { block: reason } to send the agent back to work, unless event.context.isRepeat."
        }
        Some(Stage::PostProcess) => "Change event.context.content, or return { block: reason }.",
        Some(Stage::OnError) => "Return { reply: text } as a fallback, or { retry: true }.",
        _ if event.is("agent:bootstrap") => {
            "Push to event.context.bootstrapFiles to tell the model something."
        }
        _ => return None,
    })
}

/// A line for each field. One that only some of the events have is optional.
fn field_types(samples: &[Map<String, Value>]) -> String {
    let fields: IndexMap<_, _> = samples.iter().flatten().collect();
    let line = |(name, value): (&String, &Value)| {
        let mark = if samples.iter().all(|sample| sample.contains_key(name)) {
            ""
        } else {
            "?"
        };
        format!("    {name}{mark}: {};\n", type_of(value))
    };
    fields.into_iter().map(line).collect()
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        // The only list in any context is `bootstrapFiles`.
        Value::Array(_) => "{ name: string; path: string; content?: string; missing: boolean }[]",
        Value::Object(_) | Value::Null => "Record<string, any>",
    }
}
