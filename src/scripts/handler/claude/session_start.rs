//! When SessionStart fires, and the text that it gave.
//!
//! In Claude Code that text stays in the conversation. Here it is kept, and given with every prompt.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::inputs::is_exit;
use crate::base::diagnostic::Result;
use crate::base::{redact, text};
use crate::model::event::{Event, View};
use crate::model::hook::Context;
use crate::model::store::{Scope, Store, Stored};

const MAX_CHARS: usize = 60_000;

#[derive(Serialize, Deserialize)]
struct Started {
    text: String,
}

impl Stored for Started {
    const NAME: &str = "session-start";
    const KEPT_FOR: Option<Duration> = Some(Duration::from_secs(30 * 24 * 3600));
    const VERSION: u32 = 1;
}

/// One hook's record of one session.
#[derive(Clone)]
pub struct SessionStart {
    store: Store,
    key: String,
}

impl SessionStart {
    pub fn of(hook: &str, event: &Event, cx: &Context) -> Self {
        Self {
            store: cx.store(event),
            key: format!("{hook} {}", event.session_key),
        }
    }

    /// The `source` of the SessionStart that this event stands for, if it stands for one.
    pub fn source(&self, event: &Event) -> Option<&'static str> {
        match event.view() {
            View::AfterCompaction => Some("compact"),
            View::ConversationEnded if !is_exit(event) => Some("clear"),
            View::Prompt(_) if event.context.get("wasResumed") == Some(&true.into()) => {
                Some("resume")
            }
            View::Prompt(_) if !self.store.has::<Started>(Scope::Session(&self.key)) => {
                Some("startup")
            }
            _ => None,
        }
    }

    pub fn keep(&self, given: &str, event: &mut Event) -> Result<()> {
        let masked = redact::mask(given);
        let text = text::clip(&masked, MAX_CHARS).into_owned();
        if text != masked {
            event.warn(format!(
                "its SessionStart text was cut to {MAX_CHARS} characters"
            ));
        }
        if !text.is_empty() {
            event.note(format!(
                "the model gets with each prompt: {}",
                text::clip(&text, 200)
            ));
        }
        self.store.save(Scope::Session(&self.key), Started { text })
    }

    pub fn give(&self, event: &mut Event) -> Result<()> {
        if let Some(Started { text }) = self.store.load(Scope::Session(&self.key))?
            && !text.is_empty()
        {
            event.inject_lasting(text);
        }
        Ok(())
    }
}
