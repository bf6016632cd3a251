//! compact-guardian: keeps the agent's rules and task through compaction.
//!
//! `delivery` hears the rules in each prompt, and has `restore` write them out for the model. At a
//! compaction or a reset, `capture` reads the rest from the transcript. The host's model may pick among the
//! rules (`reviewer`). The rules and the task themselves are in
//! [`crate::builtin::rules`] and [`crate::builtin::rules::task`].

mod capture;
mod delivery;
pub mod restore;
mod reviewer;
mod settings;
mod unread;

use std::sync::Arc;
use std::time::Duration;

use capture::MakeReview;
use reviewer::Reviewer;
pub use settings::CompactGuardianSettings;

use crate::builtin::declaration::Builtin;
use crate::builtin::off_record;
use crate::builtin::rules::place::rule_store_of;
use crate::builtin::rules::{Review, RuleStore, chat, learn};
use crate::model::event::{Event, SUMMARY_WRITTEN, Stage};
use crate::model::hook::{Context, Flow, Hook, HookError};
use crate::model::manifest::{Activation, Manifest};

pub static BUILTIN: Builtin = Builtin {
    is_recommended: true,
    needs_owner: true,
    activation: Activation::ByNameOnceAttached,
    cost: |settings| {
        let notice = "each compaction, `/new` and message that may hold a rule costs one small model call. `llmReview: false` in its entry switches that off.";
        CompactGuardianSettings::read(settings)
            .llm_review
            .then_some(notice)
    },
    ..Builtin::new(
        "compact-guardian",
        include_str!("../../../../bundled/compact-guardian/HOOK.md"),
        |settings| {
            Arc::new(CompactGuardian::new(CompactGuardianSettings::read(
                settings,
            )))
        },
    )
};

/// Keeps the agent's rules and task through compaction.
pub struct CompactGuardian {
    manifest: Manifest,
    settings: CompactGuardianSettings,
    reviewer: Reviewer,
}

impl CompactGuardian {
    /// The hook with these settings.
    pub fn new(settings: CompactGuardianSettings) -> Self {
        let mut manifest = BUILTIN.manifest();
        manifest.events.push(SUMMARY_WRITTEN.into());
        manifest.commands.push(chat::command());
        Self {
            manifest,
            settings,
            reviewer: Reviewer::default(),
        }
    }

    async fn capture(&self, event: &mut Event, cx: &Context) -> Result<(), HookError> {
        if event.is("command:reset") {
            self.reviewer.give_up(&event.session_key);
        }
        let in_summary = self.settings.llm_review
            && event.context.get("takesSummaryInstructions") == Some(&true.into());
        let make_review: Option<MakeReview> = if in_summary {
            Some(Review::for_summary)
        } else if self.settings.llm_review && learn::may_call_model(event, cx) {
            Some(Review::for_call)
        } else {
            None
        };
        let keep = Duration::from_secs((self.settings.keep_days as u64).saturating_mul(24 * 3600));
        let review = cx.blocking(event, move |event, cx| {
            if !cx.session(event).incognito
                && let Err(problem) = RuleStore::sweep_snapshots(&cx.store(event), keep)
            {
                event.warn(problem);
            }
            if event.ends_conversation() {
                return capture::at_reset(event, cx, make_review.is_some() && !in_summary);
            }
            match capture::at_compaction(event, cx, make_review)? {
                Some(review) if in_summary => {
                    reviewer::ask_in_summary(review, event, cx).map(|()| None)
                }
                review => Ok(review),
            }
        });
        if let Some(review) = review.await? {
            self.reviewer.start(review, event, cx);
        }
        Ok(())
    }
}

impl Hook for CompactGuardian {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(&self, event: &mut Event, cx: &Context) -> Result<Flow, HookError> {
        if event.session_key.is_empty() {
            return Ok(Flow::Skip("the event names no session".into()));
        }
        if event.chat_command().is_some() {
            let answer = cx.blocking(event, |event, cx| {
                // Only a list reads on in the transcript, so that a number means what the last list showed.
                if chat::asks_for_list(event, cx) {
                    capture::read_latest(&rule_store_of(event, cx), event, cx)?;
                }
                chat::answer(event, cx)
            });
            return Ok(answer.await?);
        }
        if event.stage() == Some(Stage::BeforePromptBuild) {
            let max_chars = self.settings.max_chars;
            let heard = cx.blocking(event, move |event, cx| {
                off_record::acknowledge(event, cx);
                delivery::before_prompt(event, cx, max_chars)
            });
            let heard = heard.await?;
            if self.settings.llm_review {
                self.reviewer.after_message(heard, event, cx);
            }
        } else if event.is(SUMMARY_WRITTEN) {
            cx.blocking(event, |event, cx| reviewer::read_summary(event, cx))
                .await?;
        } else {
            self.capture(event, cx).await?;
        }
        Ok(Flow::Continue)
    }
}
