//! `clawhooks new`

use std::process::ExitCode;

use clap::Args;
use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::{Global, output, sample};
use crate::config::Config;
use crate::diagnostic::{Diagnostic, Result};
use crate::event::{self, EVENTS, EVERY_EVENT, Event, Stage};
use crate::manifest::Manifest;
use crate::{files, text};

const MAX_NAME_CHARS: usize = 64;

#[derive(Args)]
pub struct Options {
    /// The hook's name, which is also its folder's
    name: String,
    /// The event to listen to; repeat it for several
    #[arg(long = "event", value_name = "KEY", value_delimiter = ',', default_value = "command:new")]
    events: Vec<String>,
}

pub fn run(global: &Global, Options { name, events }: &Options) -> Result<ExitCode> {
    let config = global.config()?;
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
    if dir.symlink_metadata().is_ok() || global.inventory(&config)?.find(name).is_ok() {
        return Err(Diagnostic::new(format!("a hook named `{name}` already exists")).fix("choose another name"));
    }

    let manifest = Manifest::new(name, events);
    let keys = EVENTS.into_iter().chain(Stage::ALL.map(Stage::key)).map(|key| Event::new(key, ""));
    let heard: Vec<_> = keys.filter(|event| manifest.listens_to(event)).collect();
    let (handler, first) = (dir.join("handler.ts"), heard[0].key());
    files::write_private(&handler, handler_text(name, &heard, &config).as_bytes())?;
    files::write_private(&dir.join("HOOK.md"), manifest_text(&manifest).as_bytes())?;
    if global.json {
        output::json(
            &json!({"name": name, "events": events, "baseDir": dir.to_string_lossy(), "handlerPath": handler.to_string_lossy()}),
        );
    } else {
        output::say(format!("Wrote {} and HOOK.md beside it.", handler.display()));
        output::say(format!(
            "Try it:       clawhooks emit {first} --hook {name}\nSwitch it on: clawhooks enable {name}"
        ));
    }
    Ok(ExitCode::SUCCESS)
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
    let samples: Vec<_> = heard.iter().map(|event| sample::context(event, config)).collect();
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
