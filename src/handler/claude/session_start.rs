//! When SessionStart fires, and the text that it gave.
//!
//! In Claude Code that text stays in the conversation. Here it is kept, and given with every prompt.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::inputs::is_exit;
use crate::diagnostic::Result;
use crate::event::{Event, View};
use crate::files::SessionFiles;
use crate::files::stored::Stored;
use crate::hook::Context;
use crate::{redact, text};

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);
const MAX_CHARS: usize = 60_000;

#[derive(Serialize, Deserialize)]
struct Started {
    text: String,
}

impl Stored for Started {
    const VERSION: u32 = 1;
}

/// One hook's record of one session.
#[derive(Clone)]
pub struct SessionStart {
    files: SessionFiles,
    key: String,
}

impl SessionStart {
    pub fn of(hook: &str, event: &Event, cx: &Context) -> Self {
        Self {
            files: cx.session_files(event, "session-start"),
            key: format!("{hook} {}", event.session_key),
        }
    }

    /// The `source` of the SessionStart that this event stands for, if it stands for one.
    pub fn source(&self, event: &Event) -> Option<&'static str> {
        match event.view() {
            View::AfterCompaction => Some("compact"),
            View::ConversationEnded if !is_exit(event) => Some("clear"),
            View::Prompt(_) if !self.files.has(&self.key) => Some("startup"),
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
        self.files.update(&self.key, |started| {
            *started = Some(Started { text });
            Ok(())
        })?;
        self.files.remove_stale_once(KEPT_FOR)
    }

    pub fn give(&self, event: &mut Event) -> Result<()> {
        if let Some(Started { text }) = self.files.load(&self.key)?
            && !text.is_empty()
        {
            event.inject_lasting(text);
        }
        Ok(())
    }
}
