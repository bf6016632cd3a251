//! How a conversation starts, is compacted and ends, and what passes to the next one.

use std::time::Duration;

use super::exchange::Exchange;
use super::session::HostSession;
use super::{succession, transcript};
use crate::conversation::Entry;
use crate::diagnostic::Result;
use crate::files::stored::digest;

/// Claude Code writes its transcript a moment after the fact.
const TRANSCRIPT_LAG: Duration = Duration::from_millis(700);

impl Exchange<'_> {
    /// Notes a prompt. A session's first one takes over the text that the session before left.
    pub async fn begin_turn(&mut self, prompt: &str) -> Result<()> {
        let places = self.config.places();
        self.session.make_workspace(places)?;
        if self.session.has_ended {
            // It was resumed, so the account of it that waits for a successor is of no use.
            self.runtime.move_waiting_text(&self.session.key, None)?;
        }
        let is_first = self.session.last_prompt.is_none();
        self.session.change(places, |session| {
            session.last_prompt = Some(digest(prompt.trim()));
            session.has_ended = false;
            session.is_restored = false;
        })?;
        if let Some(mut before) =
            succession::take_place(&self.session, places)?.filter(|_| is_first)
        {
            if self.profile.reports_end_late {
                self.close(&mut before, false).await?;
            }
            if before.has_ended {
                self.runtime
                    .move_waiting_text(&before.key, Some(&self.session.key))?;
            }
        }
        Ok(())
    }

    pub async fn start(&mut self) -> Result<()> {
        let places = self.config.places();
        match self.input.text("source") {
            Some("compact") => self.restore().await,
            Some("clear") => self.follow_cleared().await,
            _ => {
                self.session.change(places, |_| ())?;
                self.session.remove_stale(places)
            }
        }
    }

    async fn restore(&mut self) -> Result<()> {
        // After several compactions in a row, Codex tells of them all at once.
        if self.session.is_restored {
            return Ok(());
        }
        self.wait_for_last_prompt().await;
        let trigger = self.session.compaction.clone();
        self.dispatch(
            self.event("session:compact:after")
                .with("compactionTrigger", trigger),
        )
        .await;
        self.session.given.clear();
        self.give_texts(self.event("before_prompt_build")).await?;
        self.session
            .change(self.config.places(), |session| session.is_restored = true)
    }

    async fn wait_for_last_prompt(&self) {
        let Some(wanted) = &self.session.last_prompt else {
            return;
        };
        let started = std::time::Instant::now();
        while self
            .last_words(&self.session)
            .is_none_or(|words| digest(words.trim()) != *wanted)
            && started.elapsed() < TRANSCRIPT_LAG
        {
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
    }

    /// The person's newest words in a session's transcript.
    fn last_words(&self, session: &HostSession) -> Option<String> {
        let event = session.event("message:received", self.config.places());
        transcript::newest(
            self.profile.adapter,
            &event,
            self.config,
            |entry| match entry {
                Entry::Said { by, words, .. } if by.is_person() => Some(words),
                _ => None,
            },
        )
    }

    /// The new conversation takes over the key of the one that was cleared, and so what hooks kept for it.
    async fn follow_cleared(&mut self) -> Result<()> {
        let places = self.config.places();
        let Some(mut before) = succession::take_place(&self.session, places)? else {
            return self.session.change(places, |_| ());
        };
        if self.profile.reports_end_late {
            self.close(&mut before, true).await?;
        }
        let mut key = self.session.key.clone();
        if before.has_ended {
            // If it is resumed, it needs a key of its own.
            let spare = format!("agent:{}:{}:resumed", before.agent, before.id);
            key = before.change(places, |before| std::mem::replace(&mut before.key, spare))?;
        }
        self.session.change(places, |session| session.key = key)
    }

    pub async fn end(&mut self) -> Result<()> {
        let places = self.config.places();
        let mut session = self.session.clone();
        let is_cleared = self.input.text("reason") == Some("clear");
        let is_empty = session.last_prompt.is_none() && self.last_words(&session).is_none();
        if !session.has_ended && (is_cleared || !is_empty) {
            succession::take_place(&session, places)?;
        }
        self.close(&mut session, is_cleared).await
    }

    /// Tells the hooks, once, that a conversation has ended.
    async fn close(&mut self, session: &mut HostSession, is_cleared: bool) -> Result<()> {
        let places = self.config.places();
        if session.change(places, |session| {
            std::mem::replace(&mut session.has_ended, true)
        })? {
            return Ok(());
        }
        // Another end would wipe the text that still waits from the conversation before.
        let has_other_key = !session.key.ends_with(&session.id);
        if has_other_key && session.last_prompt.is_none() {
            return Ok(());
        }
        session.make_workspace(places)?;
        let event = if is_cleared {
            session
                .event("command:new", places)
                .with("commandSource", self.profile.name)
        } else {
            session
                .event("session:auto-reset", places)
                .with("reason", "exit")
        };
        self.dispatch(event).await;
        Ok(())
    }
}
