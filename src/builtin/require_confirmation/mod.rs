//! require-confirmation: asks before a message or a tool call that names a dangerous keyword goes ahead.

mod keywords;
mod shell;

use serde_json::Value;

use keywords::Keywords;

use crate::config::{CONFIRMATION_KEY, Config, Settings};
use crate::diagnostic::Diagnostic;
use crate::event::{Event, Stage};
use crate::hook::{Context, Flow, Hook, HookError};
use crate::manifest::Manifest;
use crate::text;

/// The parameters in which tools take a shell command.
const COMMAND_PARAMS: [&str; 2] = ["command", "cmd"];
/// The parameters in which OpenClaw's `process` tool types into a running shell.
const TYPED_PARAMS: [&str; 3] = ["data", "text", "literal"];
const SHOWN_CHARS: usize = 300;

pub struct RequireConfirmation {
    manifest: Manifest,
    keywords: std::sync::Arc<Keywords>,
}

/// The keywords from every place where they may be set, and what is wrong with those settings.
pub fn configured(config: &Config) -> (Vec<String>, Vec<Diagnostic>) {
    let (mut keywords, mut problems) = (Vec::new(), Vec::new());
    for (mut path, _) in config.stage_values(CONFIRMATION_KEY) {
        path.pop();
        let mut section = Settings::new(config, path.join("."), config.get(&path));
        let written = section.strings(CONFIRMATION_KEY[1]);
        keywords.extend(
            written
                .iter()
                .flat_map(|list| list.split([',', '，']))
                .map(str::trim)
                .filter(|k| !k.is_empty())
                .map(String::from),
        );
        problems.extend(section.problems(false));
    }
    (keywords, problems)
}

impl RequireConfirmation {
    pub fn new(manifest: Manifest, settings: &mut Settings) -> Self {
        Self { manifest, keywords: Keywords::new(&configured(settings.config()).0).into() }
    }
}

impl Hook for RequireConfirmation {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(&self, event: &mut Event, cx: &Context) -> Result<Flow, HookError> {
        let keywords = self.keywords.clone();
        let question = match event.stage() {
            Some(Stage::PreProcess) => about_message(&keywords, event),
            _ => cx.blocking(event, move |event, _| about_tool_call(&keywords, event)).await,
        };
        Ok(question.map_or(Flow::Continue, Flow::Confirm))
    }
}

fn about_message(keywords: &Keywords, event: &Event) -> Option<String> {
    let content = event.content().filter(|_| event.context.get("confirmed") != Some(&Value::Bool(true)))?;
    let keyword = keywords.in_text(content)?;
    let shown = text::quoted(&text::clip(&crate::redact::mask(content), SHOWN_CHARS));
    Some(if content.chars().any(text::is_han) {
        format!(
            "⚠️ 这条指令包含“{keyword}”，尚未执行：\n{shown}\n请在 5 分钟内回复“是”或“确认”（yes）以继续，回复其他内容将取消。"
        )
    } else {
        format!(
            "⚠️ This mentions \"{keyword}\", so it is on hold:\n{shown}\nReply \"yes\" within 5 minutes to go ahead. Anything else cancels it."
        )
    })
}

fn about_tool_call(keywords: &Keywords, event: &Event) -> Option<String> {
    let tool = event.context.str("toolName").unwrap_or_default();
    let params = match event.context.get("params") {
        Some(params) => params,
        None if event.context.contains("params") => {
            return Some(format!("The arguments of {} cannot be checked. Run it?", text::quoted(tool)));
        }
        None => &Value::Null,
    };
    let typed = TYPED_PARAMS.iter().filter(|_| tool == "process");
    for command in COMMAND_PARAMS.iter().chain(typed).filter_map(|name| command_line(&params[name])) {
        if let Some(concern) = keywords::concern(keywords, &command) {
            return Some(format!("{}\n\n{concern}. Run it?", text::printable(&command)));
        }
    }
    if let Some(keyword) = params["sql"].as_str().and_then(|sql| keywords.in_text(sql)) {
        let sql = text::clip(params["sql"].as_str()?, SHOWN_CHARS);
        return Some(format!("{}\n\nThis query involves \"{keyword}\". Run it?", text::printable(&sql)));
    }
    // Tools that are no shell say what they do in their name or their `action`, as in `gateway` with `restart`.
    let keyword = keywords.in_name(tool).or_else(|| keywords.in_name(params["action"].as_str()?))?;
    Some(format!(
        "{} {}\n\nThis tool call involves \"{keyword}\". Run it?",
        text::one_line(tool),
        text::one_line(&text::clip(&params.to_string(), SHOWN_CHARS))
    ))
}

/// A command given as text, or as a list of arguments.
fn command_line(value: &Value) -> Option<String> {
    let quote = |word: &Value| {
        let word = word.as_str().map_or_else(|| word.to_string(), Into::into);
        let is_plain = !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "-_./=:,+".contains(c));
        if is_plain { word } else { format!("'{}'", word.replace('\'', r"'\''")) }
    };
    value.as_str().map(Into::into).or_else(|| Some(value.as_array()?.iter().map(quote).collect::<Vec<_>>().join(" ")))
}
