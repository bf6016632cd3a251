//! require-confirmation: asks before a message or a tool call that names a dangerous keyword goes ahead.

mod keywords;
mod shell;

use std::sync::Arc;

use keywords::Keywords;

use super::declaration::Builtin;
use crate::config::{CONFIRMATION_KEY, Config, Settings};
use crate::diagnostic::Diagnostic;
use crate::discover::Activation;
use crate::event::{Event, Stage};
use crate::hook::{Context, Flow, Hook, HookError};
use crate::manifest::Manifest;
use crate::text;

const SHOWN_CHARS: usize = 300;

pub(super) static BUILTIN: Builtin = Builtin {
    activation: Activation::OwnSetting,
    needs_owner: true,
    has_own_setting: Some(|config, problems| !configured_keywords(config, problems).is_empty()),
    ..Builtin::new("require-confirmation", include_str!("../../../bundled/require-confirmation/HOOK.md"), |settings| {
        Arc::new(RequireConfirmation::new(&configured_keywords(settings.config(), &mut Vec::new())))
    })
};

/// Asks before a message or a tool call that names a keyword goes ahead.
pub struct RequireConfirmation {
    manifest: Manifest,
    keywords: Arc<Keywords>,
}

/// The keywords from every place where they may be set, and what is wrong with those settings.
fn configured_keywords(config: &Config, problems: &mut Vec<Diagnostic>) -> Vec<String> {
    let mut keywords = Vec::new();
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
    keywords
}

impl RequireConfirmation {
    /// The hook with these keywords.
    pub fn new(keywords: &[String]) -> Self {
        Self { manifest: BUILTIN.manifest(), keywords: Keywords::new(keywords).into() }
    }
}

impl Hook for RequireConfirmation {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(&self, event: &mut Event, cx: &Context) -> Result<Flow, HookError> {
        let keywords = self.keywords.clone();
        let ask = move |event: &mut Event, cx: &Context| match event.stage() {
            Some(Stage::PreProcess) => about_message(&keywords, event),
            _ => about_tool_call(&keywords, event, cx),
        };
        let question = cx.blocking(event, ask).await;
        Ok(question.map_or(Flow::Continue, Flow::Confirm))
    }
}

fn about_message(keywords: &Keywords, event: &Event) -> Option<String> {
    let content = event.content()?;
    let keyword = keywords.in_text(content)?;
    let shown = text::quoted(&text::clip(&crate::redact::mask(content), SHOWN_CHARS));
    Some(if text::is_chinese(content) {
        format!(
            "⚠️ 这条指令包含“{keyword}”，尚未执行：\n{shown}\n请在 5 分钟内回复“是”或“确认”（yes）以继续，回复其他内容将取消。"
        )
    } else {
        format!(
            "⚠️ This mentions \"{keyword}\", so it is on hold:\n{shown}\nReply \"yes\" within 5 minutes to go ahead. Anything else cancels it."
        )
    })
}

fn about_tool_call(keywords: &Keywords, event: &Event, cx: &Context) -> Option<String> {
    let call = cx.tool_call(event).filter(|call| !call.is_wrapper())?;
    let (tool, params) = (call.name.as_str(), &call.params);
    if event.context.contains("params") && event.context.get("params").is_none() {
        return Some(format!("The arguments of {} cannot be checked. Run it?", text::quoted(tool)));
    }
    for command in call.commands() {
        if let Some(concern) = keywords::concern(keywords, command) {
            return Some(format!("{}\n\n{concern}. Run it?", text::printable(command)));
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
