//! require-confirmation: asks before what cannot be undone, by the guard's rules and the operator's keywords.

mod own_files;
mod questions;
mod settings;

use std::sync::Arc;

pub use settings::RequireConfirmationSettings;

use crate::base::diagnostic::Diagnostic;
use crate::base::language::{Language, Phrase, Text};
use crate::builtin::declaration::Builtin;
use crate::builtin::guard::{Guard, Keywords, OwnWork, Risk};
use crate::builtin::rules::enforce::{self, Verdict};
use crate::builtin::rules::{chat, learn};
use crate::model::conversation::Speaker;
use crate::model::effects::Call;
use crate::model::effects::harms::{SUBCOMMAND_DELETE, TOOL_DELETE};
use crate::model::event::{
    AllowedAlways, ConfirmedByKeyword, Event, Explanation, Stage, StoppedBy,
};
use crate::model::hook::{Context, Flow, Hook, HookError, Observation};
use crate::model::manifest::{Activation, Manifest};

pub(crate) static BUILTIN: Builtin = Builtin {
    is_recommended: true,
    activation: Activation::ByName,
    needs_owner: true,
    cost: |settings| {
        let notice = "each new or changed instruction file costs one model call. `llmReview: false` in its entry switches that off.";
        let enforces_rules = RequireConfirmationSettings::read(settings).enforces_rules;
        (enforces_rules && settings.flag("llmReview") != Some(false)).then_some(notice)
    },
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
        if settings.enforces_rules || settings.uses_rules {
            manifest.events.push(Stage::AfterToolCall.key().into());
        }
        if settings.enforces_rules {
            manifest.events.extend(RULE_EVENTS.map(String::from));
            manifest.commands.push(chat::command());
            manifest.observer = true;
        }
        Self {
            manifest,
            checks: Arc::new(checks),
        }
    }
}

/// What it must hear to follow the owner's orders and approvals.
const RULE_EVENTS: [&str; 6] = [
    "before_prompt_build",
    "before_agent_finalize",
    "message:sent",
    "command:new",
    "command:reset",
    "session:auto-reset",
];

/// Merely listening to messages changes how a host treats them, so only keywords make it listen.
fn manifest(has_keywords: bool) -> Manifest {
    let mut manifest = BUILTIN.manifest();
    manifest.sees_final_call = true;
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
            _ if checks.enforces_rules && chat::is_asked_for(event) => {
                chat::answer(event, cx).map(Some)
            }
            Some(Stage::PreProcess) => Ok(checks.message(event, cx)),
            Some(Stage::BeforeToolCall) => Ok(checks.tool_call(event, cx)),
            Some(Stage::AfterToolCall) => checks.after_call(event, cx).map(|()| None),
            Some(Stage::BeforePromptBuild) => enforce::hear_prompt(event, cx).map(|()| None),
            Some(Stage::BeforeAgentFinalize) => {
                Ok(enforce::before_finish(event, cx)?.map(Flow::Block))
            }
            _ if event.ends_conversation() => enforce::end_conversation(event, cx).map(|()| None),
            _ => enforce::hear_agent(event, cx).map(|()| None),
        });
        Ok(flow.await?.unwrap_or(Flow::Continue))
    }

    async fn observe(&self, seen: Observation<'_>, cx: &Context) -> Result<(), HookError> {
        match seen {
            Observation::Answered(call, _) if call.attached::<AllowedAlways>().is_some() => Ok(cx
                .blocking(&mut call.clone(), |call, cx| {
                    enforce::allow_always(call, cx)
                })
                .await?),
            _ => Ok(()),
        }
    }
}

impl Checks {
    /// A guest could confirm their own message, so only the calls that it leads to are worth asking about.
    fn message(&self, event: &Event, cx: &Context) -> Option<Flow> {
        let session = cx.session(event);
        if session.has_owner && session.speaker == Speaker::Guest {
            return None;
        }
        let content = event.content()?;
        let keyword = self
            .keywords
            .as_ref()?
            .in_text(&Phrase::ForbiddenWord.replaced(content, " "))?;
        Some(Flow::Confirm(questions::about_message(content, keyword)))
    }

    fn tool_call(&self, event: &mut Event, cx: &Context) -> Option<Flow> {
        let call = cx.call(event).filter(|call| !call.tool().is_wrapper())?;
        if self.enforces_rules
            && let Some(served) = learn::serve_command(&call, event, cx)
        {
            return Some(served.in_place_of_command(event));
        }
        let verdict = if self.enforces_rules {
            enforce::judge(&call, event, cx)
        } else {
            None
        };
        if let Some(Verdict::Redirect(text)) = verdict {
            return Some(Flow::Block(text));
        }
        let language = cx.language(event);
        let risks = self.risks(&call, language, event, cx);
        let mut reasons: Vec<_> = risks.iter().map(ToString::to_string).collect();
        if event.context.contains("params") && event.context.get("params").is_none() {
            reasons.insert(0, language.say(Text::UncheckedArguments));
        }

        // A risk that only a name shows says no more than a keyword does.
        let is_only_named =
            |risk: &Risk| [TOOL_DELETE.name, SUBCOMMAND_DELETE.name].contains(&&*risk.rule);
        let concern = match &self.keywords {
            Some(keywords) if risks.iter().all(is_only_named) => keywords.concern(&call),
            _ => None,
        };
        if let Some(concern) = &concern
            && reasons.is_empty()
        {
            reasons.push(concern.sentence(language));
        }

        let mut question = language.say(Text::RunIt);
        if let Some(Verdict::Ask {
            reasons: rules,
            for_model,
            mut for_owner,
        }) = verdict
        {
            // "Always" would not cover the guard's own reasons.
            for_owner.offers_always &= reasons.is_empty();
            question = language.say(Text::RunAnyway);
            event.attach(Explanation(for_model));
            event.attach(for_owner);
            reasons.extend(rules);
        } else if let Some(keyword) = concern.as_ref().and_then(|concern| concern.keyword()) {
            event.attach(ConfirmedByKeyword(keyword.into()));
        }

        if reasons.is_empty() {
            return None;
        }
        let mut stopped_by = event.attached::<StoppedBy>().cloned().unwrap_or_default();
        stopped_by
            .names
            .extend(risks.into_iter().map(|risk| risk.rule));
        stopped_by.names.dedup();
        event.attach(stopped_by);
        let statement = format!(
            "{}\n\n{}",
            questions::shown_call(&call, language),
            reasons.join("\n")
        );
        Some(if self.refuses {
            Flow::Block(format!("{statement} {}", questions::REFUSAL))
        } else {
            Flow::Confirm(format!("{statement} {question}"))
        })
    }

    fn risks(&self, call: &Call, language: Language, event: &mut Event, cx: &Context) -> Vec<Risk> {
        let Some(guard) = &self.guard else {
            return Vec::new();
        };
        let own = if call.only_reads() {
            OwnWork::default()
        } else {
            own_files::load(event, cx)
        };
        let risks = guard.check_beside(call, &own, language);
        event.attach(own);
        if risks.is_empty() {
            own_files::before_call(call, event, cx).unwrap_or_else(|problem| event.warn(problem));
        }
        risks
    }

    fn after_call(&self, event: &mut Event, cx: &Context) -> Result<(), Diagnostic> {
        if self.guard.is_some() {
            own_files::after_call(event, cx)?;
        }
        match cx.call(event).filter(|_| self.enforces_rules) {
            Some(call) => enforce::after_call(&call, event, cx),
            None => Ok(()),
        }
    }
}
