//! require-confirmation: asks before what cannot be undone, by the guard's rules and the operator's keywords.

mod made;
pub(crate) mod owners_rules;
mod questions;
mod settings;

use std::sync::Arc;

pub use settings::RequireConfirmationSettings;

use self::owners_rules::OwnersRules;
use crate::base::language::{Language, Phrase, Text};
use crate::base::text;
use crate::builtin::declaration::Builtin;
use crate::builtin::guard::{Guard, Keywords};
use crate::model::event::{Event, Stage};
use crate::model::hook::{Context, Flow, Hook, HookError};
use crate::model::manifest::Activation;
use crate::model::manifest::Manifest;

pub(crate) static BUILTIN: Builtin = Builtin {
    is_recommended: true,
    activation: Activation::ByName,
    needs_owner: true,
    by_own_setting: Some(|config, problems| {
        let has_keywords = !settings::keywords(config, problems).is_empty();
        has_keywords.then(|| manifest(true))
    }),
    ..Builtin::new(
        "require-confirmation",
        include_str!("../../../../bundled/require-confirmation/HOOK.md"),
        |settings| {
            Arc::new(RequireConfirmation::new(RequireConfirmationSettings::read(
                settings,
            )))
        },
    )
};

/// Asks before a tool call that would destroy work or take a service down.
pub struct RequireConfirmation {
    manifest: Manifest,
    checks: Arc<Checks>,
}

struct Checks {
    guard: Option<Guard>,
    keywords: Option<Keywords>,
    refuses: bool,
    enforces_rules: bool,
}

impl RequireConfirmation {
    /// The hook with these settings.
    pub fn new(settings: RequireConfirmationSettings) -> Self {
        let has_keywords = !settings.keywords.is_empty();
        let checks = Checks {
            guard: settings.uses_rules.then(|| Guard::new(settings.policy)),
            keywords: has_keywords.then(|| Keywords::new(&settings.keywords)),
            refuses: settings.refuses,
            enforces_rules: settings.enforces_rules,
        };
        let mut manifest = manifest(has_keywords);
        manifest.events.extend(
            RULE_EVENTS
                .into_iter()
                .filter(|_| settings.enforces_rules)
                .map(String::from),
        );
        Self {
            manifest,
            checks: Arc::new(checks),
        }
    }
}

/// What it must hear to follow the owner's orders and approvals.
const RULE_EVENTS: [&str; 6] = [
    "before_prompt_build",
    "after_tool_call",
    "message:sent",
    "command:new",
    "command:reset",
    "session:auto-reset",
];

/// Merely listening to messages changes how a host treats them, so only keywords make it listen.
fn manifest(has_keywords: bool) -> Manifest {
    let mut manifest = BUILTIN.manifest();
    if has_keywords {
        manifest.events.insert(0, Stage::PreProcess.key().into());
    }
    manifest
}

impl Hook for RequireConfirmation {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(&self, event: &mut Event, cx: &Context) -> Result<Flow, HookError> {
        let checks = self.checks.clone();
        let flow = cx.blocking(event, move |event, cx| match event.stage() {
            Some(Stage::PreProcess) => Ok(checks.message(event)),
            Some(Stage::BeforeToolCall) => Ok(checks.tool_call(event, cx)),
            Some(Stage::AfterToolCall) => owners_rules::after_call(event, cx).map(|()| None),
            Some(Stage::BeforePromptBuild) => {
                OwnersRules::of(event, cx).hear_prompt(event).map(|()| None)
            }
            _ if event.ends_conversation() => {
                OwnersRules::of(event, cx).end_conversation().map(|()| None)
            }
            _ => OwnersRules::of(event, cx).hear_agent(event).map(|()| None),
        });
        Ok(flow.await?.unwrap_or(Flow::Continue))
    }
}

impl Checks {
    fn message(&self, event: &Event) -> Option<Flow> {
        let content = event.content()?;
        let keyword = self
            .keywords
            .as_ref()?
            .in_text(&Phrase::ForbiddenWord.regex().replace_all(content, " "))?;
        Some(Flow::Confirm(questions::about_message(content, keyword)))
    }

    fn tool_call(&self, event: &mut Event, cx: &Context) -> Option<Flow> {
        let call = cx.tool_call(event).filter(|call| !call.is_wrapper())?;
        let language = cx.language(event);
        let mut reasons = Vec::new();
        if event.context.contains("params") && event.context.get("params").is_none() {
            reasons.push(language.say(Text::UncheckedArguments));
        }
        let mut says_more_than_name = false;
        if let Some(guard) = &self.guard {
            let risks = made::check(guard, &call, language, event, cx);
            reasons.extend(risks.iter().map(ToString::to_string));
            says_more_than_name = risks
                .iter()
                .any(|risk| !matches!(risk.rule.as_str(), "tool-delete" | "subcommand-delete"));
        }
        let is_destructive = !reasons.is_empty();
        if let Some(keywords) = self.keywords.as_ref().filter(|_| !says_more_than_name)
            && let Some(concern) = keywords.about_call(&call)
        {
            // A yes to a message with this keyword covers the call.
            let keyword = concern
                .split('"')
                .nth(1)
                .filter(|word| keywords.in_text(word).is_some());
            event.context.set("keyword", keyword);
            let in_chinese = keyword
                .filter(|_| language == Language::Zh)
                .map(|keyword| Language::Zh.fill(Text::HasKeyword, &[&keyword]));
            if reasons.is_empty() {
                reasons.push(in_chinese.unwrap_or(concern));
            }
        }
        let mut question = None;
        if let Some(rules) = self.enforces_rules.then(|| OwnersRules::of(event, cx))
            && let Some(ban) = rules.broken_by(&call, event).first()
        {
            let (quote, how_to_end) = rules.quote(ban, event, language);
            question = Some(
                format!("{}\n{how_to_end}", language.say(Text::RunAnyway))
                    .trim_end()
                    .to_owned(),
            );
            event.context.remove("keyword");
            event.context.set(
                "ruleForModel",
                format!(
                    "[clawhooks] This call is against a rule, so the user is asked first. {}",
                    text::for_model(&quote)
                ),
            );
            reasons.push(quote);
        }
        if reasons.is_empty() {
            return None;
        }
        if is_destructive && let Some(status) = event.copy() {
            reasons.push(language.say(match status {
                "kept" => Text::CopyKept,
                "too-large" => Text::CopyTooLarge,
                "no-room" => Text::CopyNoRoom,
                "failed" => Text::CopyFailed,
                "elsewhere" => Text::CopyElsewhere,
                _ => Text::CopyNone,
            }));
        }
        let statement = format!("{}\n\n{}", questions::shown_call(&call), reasons.join("\n"));
        if self.refuses {
            return Some(Flow::Block(format!("{statement} {}", questions::REFUSAL)));
        }
        let question = question.unwrap_or_else(|| language.say(Text::RunIt));
        Some(Flow::Confirm(format!("{statement} {question}")))
    }
}
