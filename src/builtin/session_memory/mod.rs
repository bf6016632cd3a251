//! session-memory: saves the end of a conversation as a note, and hands over to the next one.

mod excerpt;
mod handoff;
pub mod notes;
mod slug;

use std::sync::Arc;
use std::time::Duration;

use excerpt::Excerpt;

use super::declaration::Builtin;
use crate::config::Settings;
use crate::event::Event;
use crate::hook::{Context, Flow, Hook, HookError, HostRequest};
use crate::manifest::Manifest;
use crate::text;

const SLUG_PROMPT_CHARS: usize = 2000;

pub(super) static BUILTIN: Builtin = Builtin {
    needs_owner: true,
    ..Builtin::new("session-memory", include_str!("../../../bundled/session-memory/HOOK.md"), |settings| {
        Arc::new(SessionMemory::new(SessionMemorySettings::read(settings)))
    })
};

/// Saves a conversation as a note, and hands over to the next one.
pub struct SessionMemory {
    manifest: Manifest,
    settings: SessionMemorySettings,
}

/// The settings of [`SessionMemory`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SessionMemorySettings {
    /// How many messages a note keeps.
    pub messages: usize,
    /// Whether the next conversation starts with an account of this one.
    pub recall: bool,
    /// Whether the host's model names the note.
    pub llm_slug: bool,
    /// A model to use in place of the agent's own.
    pub model: Option<String>,
    /// How long to wait for the model.
    pub model_wait: Duration,
}

impl Default for SessionMemorySettings {
    fn default() -> Self {
        Self { messages: 15, recall: true, llm_slug: false, model: None, model_wait: Duration::from_secs(10) }
    }
}

impl SessionMemorySettings {
    fn read(settings: &mut Settings) -> Self {
        let default = Self::default();
        Self {
            // A slow model must leave time to write the note.
            model_wait: settings
                .duration("timeoutMs")
                .map_or(default.model_wait, |deadline| default.model_wait.min(deadline / 2)),
            messages: settings.count("messages").unwrap_or(default.messages),
            recall: settings.flag("recall").unwrap_or(default.recall),
            llm_slug: settings.flag("llmSlug").unwrap_or(default.llm_slug),
            model: settings.get("model", "a model's name"),
        }
    }
}

impl SessionMemory {
    /// The hook with these settings.
    pub fn new(settings: SessionMemorySettings) -> Self {
        Self { manifest: BUILTIN.manifest(), settings }
    }

    async fn ask_for_slug(&self, event: &mut Event, cx: &Context, excerpt: &Excerpt) -> Option<String> {
        if !self.settings.llm_slug {
            return None;
        }
        let prompt = format!(
            "Name the topic of this conversation in two to four words, in its own language. Answer with those words alone.\n\n{}",
            text::clip(&excerpt.to_string(), SLUG_PROMPT_CHARS)
        );
        let request =
            HostRequest { model: self.settings.model.clone(), ..cx.request(event, prompt, self.settings.model_wait) };
        let answer =
            cx.complete(request).await.inspect_err(|error| event.warn(format!("the note was named locally: {error}")));
        slug::from_answer(&answer.ok()?)
    }
}

impl Hook for SessionMemory {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(&self, event: &mut Event, cx: &Context) -> Result<Flow, HookError> {
        if cx.session(event).incognito {
            return Ok(Flow::Skip("no note: the session is incognito".into()));
        }
        let limit = self.settings.messages;
        let excerpt = match cx.blocking(event, move |event, cx| Excerpt::read(event, cx, limit)).await? {
            None => return Ok(Flow::Skip("no note: the event leads to no transcript".into())),
            Some(excerpt) if excerpt.lines.is_empty() => {
                return Ok(Flow::Skip("no note: the conversation is empty".into()));
            }
            Some(excerpt) => excerpt,
        };
        let asked = self.ask_for_slug(event, cx, &excerpt).await;
        let recall = self.settings.recall && !event.is("command:reset");
        cx.blocking(event, move |event, cx| {
            let path = notes::save(event, cx.config(), &excerpt, asked.or_else(|| slug::from_excerpt(&excerpt)))?;
            if recall && let Some(handoff) = handoff::compose(&excerpt, &path) {
                event.inject_personal(handoff);
            }
            Ok(Flow::Continue)
        })
        .await
    }
}
