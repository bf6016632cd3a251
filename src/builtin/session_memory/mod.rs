//! session-memory: saves the end of a conversation as a note, and hands over to the next one.

mod excerpt;
mod handoff;
pub mod notes;
mod slug;

use std::time::Duration;

use excerpt::Excerpt;

use crate::config::Settings;
use crate::event::Event;
use crate::hook::{Context, Flow, Hook, HookError, HostRequest};
use crate::manifest::Manifest;
use crate::text;

const SLUG_WAIT_MS: usize = 10_000;
const SLUG_PROMPT_CHARS: usize = 2000;

pub struct SessionMemory {
    manifest: Manifest,
    messages: usize,
    recall: bool,
    /// With `llmSlug`, how long to wait for the model.
    slug_wait: Option<Duration>,
    slug_model: Option<String>,
}

impl SessionMemory {
    pub fn new(manifest: Manifest, settings: &mut Settings) -> Self {
        // A slow model must leave time to write the note.
        let wait_ms = settings.count("timeoutMs").map_or(SLUG_WAIT_MS, |deadline| SLUG_WAIT_MS.min(deadline / 2));
        Self {
            manifest,
            messages: settings.count("messages").unwrap_or(15),
            recall: settings.flag("recall").unwrap_or(true),
            slug_wait: settings.flag("llmSlug").unwrap_or(false).then(|| Duration::from_millis(wait_ms as u64)),
            slug_model: settings.get("model", "a model's name"),
        }
    }

    async fn ask_for_slug(&self, event: &mut Event, cx: &Context, excerpt: &Excerpt) -> Option<String> {
        let wait = self.slug_wait?;
        let prompt = format!(
            "Name the topic of this conversation in two to four words, in its own language. Answer with those words alone.\n\n{}",
            text::clip(&excerpt.to_string(), SLUG_PROMPT_CHARS)
        );
        let request = HostRequest { model: self.slug_model.clone(), ..cx.request(event, prompt, wait) };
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
        let limit = self.messages;
        let excerpt = match cx.blocking(event, move |event, cx| Excerpt::read(event, cx, limit)).await? {
            None => return Ok(Flow::Skip("no note: the event leads to no transcript".into())),
            Some(excerpt) if excerpt.lines.is_empty() => {
                return Ok(Flow::Skip("no note: the conversation is empty".into()));
            }
            Some(excerpt) => excerpt,
        };
        let asked = self.ask_for_slug(event, cx, &excerpt).await;
        let recall = self.recall && !event.is("command:reset");
        cx.blocking(event, move |event, cx| {
            let path = notes::save(event, cx.config(), &excerpt, asked.or_else(|| slug::from_excerpt(&excerpt)))?;
            if recall && let Some(handoff) = handoff::compose(&excerpt, &path) {
                event.inject(handoff);
            }
            Ok(Flow::Continue)
        })
        .await
    }
}
