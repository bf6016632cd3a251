//! Writes a script hook to start from.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::installation::Installation;
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::event::{self, EVENTS, EVERY_EVENT, Event, Stage};
use crate::hosts::openclaw::samples;
use crate::manifest::Manifest;
use crate::{files, text};

const MAX_NAME_CHARS: usize = 64;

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
pub fn new_hook(installation: &Installation, name: &str, events: &[String]) -> Result<NewHook> {
    let config = &installation.config;
    let is_plain =
        name.starts_with(char::is_alphanumeric) && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    if !is_plain || name.chars().count() > MAX_NAME_CHARS {
        let fix = format!("use up to {MAX_NAME_CHARS} letters, digits, `-` and `_`, such as `daily-notes`");
        return Err(Diagnostic::new(format!("{} cannot be a hook's name", text::quoted(name))).fix(fix));
    }
    if let Some(key) = events.iter().find(|key| !event::is_known(key)) {
        return Err(event::unknown(key));
    }
    let dir = config.places().managed_hooks().join(name);
    if dir.symlink_metadata().is_ok() || installation.inventory().find(name).is_ok() {
        return Err(Diagnostic::new(format!("a hook named `{name}` already exists")).fix("choose another name"));
    }

    let manifest = Manifest::new(name, events);
    let keys = EVENTS.into_iter().chain(Stage::ALL.map(Stage::key)).map(|key| Event::new(key, ""));
    let heard: Vec<_> = keys.filter(|event| manifest.listens_to(event)).collect();
    let first_event = heard.first().ok_or_else(|| Diagnostic::new("a hook needs an event"))?.key();
    let handler = dir.join("handler.ts");
    files::write_private(&handler, handler_text(name, &heard, config).as_bytes())?;
    files::write_private(&dir.join("HOOK.md"), manifest_text(&manifest).as_bytes())?;
    Ok(NewHook { dir, handler, first_event })
}

fn manifest_text(Manifest { name, events, .. }: &Manifest) -> String {
    let metadata = json!({"openclaw": {"events": events}});
    let description = format!("Runs on {}", events.join(", ").replace(EVERY_EVENT, "every event"));
    // YAML would read a name such as `007` as a number.
    let written =
        if name.starts_with(char::is_alphabetic) && name != "null" { name.clone() } else { text::quoted(name) };
    format!("---\nname: {written}\ndescription: \"{description}\"\nmetadata: {metadata}\n---\n\n# {name}\n")
}

fn handler_text(name: &str, heard: &[Event], config: &Config) -> String {
    let samples: Vec<_> = heard.iter().map(|event| samples::context(event, config)).collect();
    let (fields, has_stage) = (field_types(&samples), heard.iter().any(|event| event.stage().is_some()));
    let (verdict, result) = if has_stage { (VERDICT, "Verdict | void") } else { ("", "void") };
    let advice: IndexMap<_, ()> = heard.iter().filter_map(advice).map(|line| (line, ())).collect();
    let advice: String = advice.keys().map(|line| format!("  // {line}\n")).collect();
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
export default async function (event: HookEvent): Promise<{result}> {{
  const key = event.action ? `${{event.type}}:${{event.action}}` : event.type;
  console.log(`${{key}} in ${{event.sessionKey}}`);
  event.messages.push(`{name} saw ${{key}}`);
{advice}}}
"
    )
}

const VERDICT: &str = "
type Verdict = { block: string } | { reply: string } | { confirm: string } | { inject: string } | { retry: true };
";

fn advice(event: &Event) -> Option<&'static str> {
    Some(match event.stage() {
        Some(Stage::PreProcess) => "Change event.context.content, or return { block }, { reply } or { confirm }.",
        Some(Stage::BeforeAgentReply) => "Return { reply: text } to answer in place of the model.",
        Some(Stage::BeforePromptBuild) => "Return { inject: text } to tell the model something.",
        Some(Stage::BeforeToolCall) => "Return { block: reason } or { confirm: question } to stop the call.",
        Some(Stage::PostProcess) => "Change event.context.content, or return { block: reason }.",
        Some(Stage::OnError) => "Return { reply: text } as a fallback, or { retry: true }.",
        _ if event.is("agent:bootstrap") => "Push to event.context.bootstrapFiles to tell the model something.",
        _ => return None,
    })
}

/// A line for each field. One that only some of the events have is optional.
fn field_types(samples: &[Map<String, Value>]) -> String {
    let fields: IndexMap<_, _> = samples.iter().flatten().collect();
    let line = |(name, value): (&String, &Value)| {
        let mark = if samples.iter().all(|sample| sample.contains_key(name)) { "" } else { "?" };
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
