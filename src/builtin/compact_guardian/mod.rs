//! compact-guardian: keeps the agent's rules and task through compaction.
//!
//! At a compaction or a reset, `capture` reads the transcript (`steps`) into a `snapshot`, which holds
//! a `rulebook` and a `task`. The local scorer in `rules` finds the rules, the host's model may pick
//! among them (`review`), and the owner corrects them (`corrections`, `chat`). Before each prompt,
//! `delivery` has `restore` turn the snapshot into text for the model.

mod amendments;
mod answers;
mod approvals;
mod bookmark;
mod capture;
mod chat;
pub mod corrections;
mod delivery;
mod excerpt;
mod forget;
mod identifiers;
mod plans;
mod privacy;
mod requests;
pub mod restore;
mod review;
mod reviewer;
mod room;
pub mod rule;
mod rulebook;
pub mod rules;
mod settings;
pub mod snapshot;
mod speech;
mod steps;
pub mod store;
mod task;
mod task_text;

use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use serde_json::Value;

pub(crate) use forget::forget;
use reviewer::Reviewer;
pub use settings::CompactGuardianSettings;
use store::Store;

use super::declaration::Builtin;
use crate::discover::Activation;
use crate::event::{Event, Stage};
use crate::hook::{Context, Flow, Hook, HookError};
use crate::manifest::{ChatCommand, Manifest};

pub static BUILTIN: Builtin = Builtin {
    is_recommended: true,
    needs_owner: true,
    activation: Activation::ByNameOnceAttached,
    cost: |settings| {
        let notice = "each compaction costs one small model call. `llmReview: false` in its entry switches that off.";
        CompactGuardianSettings::read(settings)
            .llm_review
            .then_some(notice)
    },
    ..Builtin::new(
        "compact-guardian",
        include_str!("../../../bundled/compact-guardian/HOOK.md"),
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
    /// A reset before this time may have gone unseen.
    on_since: DateTime<Utc>,
}

impl CompactGuardian {
    /// The hook with these settings.
    pub fn new(settings: CompactGuardianSettings) -> Self {
        let mut manifest = BUILTIN.manifest();
        let description = "List, pin or drop the rules that outlast compaction".into();
        manifest.commands.push(ChatCommand {
            name: "rules".into(),
            description,
        });
        Self {
            manifest,
            settings,
            reviewer: Reviewer::default(),
            on_since: Utc::now(),
        }
    }

    async fn capture(&self, event: &mut Event, cx: &Context) -> Result<(), HookError> {
        let can_complete =
            cx.has_host() && event.context.get("canComplete") == Some(&Value::Bool(true));
        let wants_review = self.settings.llm_review && can_complete;
        let keep = Duration::from_secs((self.settings.keep_days as u64).saturating_mul(24 * 3600));
        let on_since = self.on_since;
        let review = cx.blocking(event, move |event, cx| {
            let store = Store::of(event, cx);
            let is_reset = event.ends_conversation();
            let cleaned = if is_reset {
                store.remove_unused_once(keep)
            } else {
                store.remove_unused(keep)
            };
            if let Err(problem) = cleaned {
                event.warn(problem);
            }
            if is_reset {
                return capture::at_reset(event, cx, &store).map(|()| None);
            }
            store.remove_if_ended(&event.session_key, on_since, cx)?;
            capture::at_compaction(event, cx, &store, wants_review)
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
        if let Some((_, arguments)) = event.chat_command() {
            let arguments = arguments.to_owned();
            return Ok(Flow::Reply(
                cx.blocking(event, move |event, cx| chat::answer(&arguments, event, cx))
                    .await?,
            ));
        }
        if event.stage() == Some(Stage::BeforePromptBuild) {
            if !event.is_upkeep() {
                self.reviewer.finish(&event.session_key).await;
            }
            delivery::before_prompt(event, cx, self.settings.max_chars, self.on_since).await;
        } else {
            self.capture(event, cx).await?;
        }
        Ok(Flow::Continue)
    }
}
