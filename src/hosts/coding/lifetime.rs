//! How a conversation starts, is compacted and ends, and what passes to the next one.

use std::ops::ControlFlow::{Break, Continue};
use std::time::{Duration, Instant};

use super::exchange::Exchange;
use super::session::HostSession;
use super::succession::{Recent, Standing};
use crate::base::diagnostic::Result;
use crate::base::text::{self, digest};
use crate::builtin::memory::notes::Prompts;
use crate::hosts::project::Project;
use crate::model::conversation::Entry;
use crate::model::event::CATCH_UP;
use crate::model::hook::Adapter;
use crate::model::pending::Pending;
use crate::model::store::{Scope, Store};

/// Claude Code writes its transcript a moment after the fact.
const TRANSCRIPT_LAG: Duration = Duration::from_millis(700);

impl Exchange<'_> {
    /// Notes a prompt. A session's first one takes over the text that the session before left.
    pub async fn begin_turn(&mut self, words: &str) -> Result<()> {
        let places = self.config.places();
        if self.session.has_ended {
            // It was resumed, so the handoff that waits for a successor is of no use.
            let (store, scope) = (Store::new(places), Scope::Session(&self.session.key));
            store.take::<Pending>(scope)?;
            store.take::<Prompts>(scope)?;
        }
        let is_first = self.session.last_prompt.is_none();
        let is_scripted = (self.host.is_scripted)(self.input);
        self.session.change(places, |session| {
            (session.is_scripted, session.was_resumed) = (is_scripted, false);
            session.last_prompt = Some(digest(words.trim()));
            (session.is_busy, session.has_ended, session.is_restored) = (true, false, false);
        })?;
        if is_first {
            self.open_project()?;
            if !self.session.follows_clear {
                self.follow(false).await?;
            }
        }
        Recent::note(&self.session, Standing::Open, places)
    }

    pub async fn start(&mut self) -> Result<()> {
        let source = self.input.text("source");
        if source == Some("compact") {
            self.restore().await;
            return Ok(());
        }
        if source == Some("fork") {
            let forked = self.begin_fork();
            self.tell_if_failed(forked);
        }
        self.session.change(self.config.places(), |session| {
            session.follows_clear = source == Some("clear");
            session.was_resumed = matches!(source, Some("resume" | "fork"));
        })?;
        self.open_project()?;
        if self.session.follows_clear {
            self.follow(true).await?;
        }
        self.dispatch(self.event(CATCH_UP)).await;
        Ok(())
    }

    fn open_project(&mut self) -> Result<()> {
        let (project, places) = (Project::of(&self.session.project), self.config.places());
        project.make_workspace(places)?;
        if let Some(old) = project.settle(self.config, || HostSession::all_worktrees(places))? {
            let old = text::one_line(&old.to_string_lossy()).into_owned();
            self.output.tell(&format!(
                "clawhooks: this project was in {old}. Its rules and notes have come along."
            ));
        }
        Ok(())
    }

    async fn follow(&mut self, is_after_clear: bool) -> Result<()> {
        let places = self.config.places();
        let Some(mut before) = Recent::predecessor(
            &self.session,
            is_after_clear,
            self.host.reports_end_late,
            places,
        )?
        else {
            return Ok(());
        };
        self.close(&mut before, is_after_clear).await;
        let store = Store::new(places);
        if let Some(prompts) = store.take::<Prompts>(Scope::Session(&before.key))? {
            store.save(Scope::Session(&self.session.key), prompts)?;
        }
        Pending::transfer(&store, &before.key, &self.session.key)
    }

    async fn restore(&mut self) {
        // After several compactions in a row, Codex tells of them all at once.
        if self.session.is_restored {
            return;
        }
        self.wait_for_last_prompt().await;
        let trigger = self.session.compaction.clone();
        self.dispatch(
            self.event("session:compact:after")
                .with("compactionTrigger", trigger),
        )
        .await;
        self.session.given.clear();
        self.give_texts(self.event("before_prompt_build")).await;
        self.remember(|session| session.is_restored = true);
    }

    pub async fn wait_for_last_prompt(&self) {
        let started = Instant::now();
        while self
            .session
            .last_prompt
            .as_ref()
            .is_some_and(|wanted| !self.has_said(|words| digest(words.trim()) == *wanted))
            && started.elapsed() < TRANSCRIPT_LAG
        {
            tokio::time::sleep(Duration::from_millis(25)).await;
        }
    }

    /// Whether the transcript's newest messages from the person include such words. Answers to questions are among them.
    fn has_said(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        let (mut is_found, mut left) = (false, 20);
        let _ = self.host.read_back(
            &self.event("message:received"),
            self.config,
            &mut |entry, _| {
                match entry {
                    Entry::Said { by, words, .. } if by.is_person() => {
                        (is_found, left) = (is_wanted(&words), left - 1)
                    }
                    // The prompt is a command's name and arguments, and the transcript has at most the arguments.
                    Entry::Commanded { .. } => is_found = true,
                    _ => {}
                }
                if is_found || left == 0 {
                    Break(())
                } else {
                    Continue(())
                }
            },
        );
        is_found
    }

    pub async fn end(&mut self) -> Result<()> {
        let mut session = self.session.clone();
        let is_cleared = self.input.text("reason") == Some("clear");
        let is_empty = session.last_prompt.is_none() && !self.has_said(|_| true);
        // The text that waits in an empty session is still from the conversation before.
        if !is_empty {
            Project::of(&session.project).make_workspace(self.config.places())?;
            self.close(&mut session, is_cleared).await;
        }
        if is_empty && !is_cleared && !session.follows_clear {
            return Ok(());
        }
        Recent::note(
            &session,
            if is_cleared {
                Standing::Cleared
            } else {
                Standing::Exited
            },
            self.config.places(),
        )
    }

    /// Tells the hooks, once, that a conversation has ended.
    async fn close(&mut self, session: &mut HostSession, is_cleared: bool) {
        let had_ended = session.change(self.config.places(), |session| {
            std::mem::replace(&mut session.has_ended, true)
        });
        let is_empty_predecessor = session.last_prompt.is_none() && session.id != self.session.id;
        if had_ended == Ok(true) || is_empty_predecessor {
            return;
        }
        let event = if is_cleared {
            session
                .event("command:new", self.config)
                .with("commandSource", self.host.name)
        } else {
            session
                .event("session:auto-reset", self.config)
                .with("reason", "exit")
                .with("hostReason", self.input.text("reason"))
        };
        self.dispatch(event).await;
    }
}
