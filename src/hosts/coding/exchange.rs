//! One event of the host's, while it is being answered.

use std::path::{Path, PathBuf};

use super::answer;
use super::host::CodingHost;
use super::session::HostSession;
use crate::base::diagnostic::Result;
use crate::hosts::project::Project;
use crate::model::claude_protocol::{HookEvent, Input, Output};
use crate::model::config::Config;
use crate::model::event::Event;
use crate::model::report::Report;
use crate::runtime::Runtime;

pub struct Exchange<'a> {
    pub host: &'a CodingHost,
    pub input: &'a Input,
    pub runtime: &'a Runtime,
    pub config: &'a Config,
    pub session: HostSession,
    pub output: Output,
}

impl Exchange<'_> {
    pub fn event(&self, key: &str) -> Event {
        let turn = self.input.text("turn_id").or(self.input.text("prompt_id"));
        self.session
            .event(key, self.config)
            .with("cwd", self.input.cwd.as_str())
            .with("project", self.worktree().to_string_lossy())
            .with("runId", turn)
    }

    /// The session's own, unless the agent has entered another of the same repository.
    fn worktree(&self) -> PathBuf {
        let (own, cwd) = (&self.session.project, Path::new(&self.input.cwd));
        if cwd != own {
            let entered = Project::of(cwd);
            if entered.worktree != *own && entered.repository == Project::of(own).repository {
                return entered.worktree;
            }
        }
        own.clone()
    }

    pub async fn dispatch(&mut self, event: Event) -> Report {
        let report = self.runtime.dispatch(event).await;
        answer::tell_person(&report, &mut self.output);
        // A problem with the config comes up in every process, and once for each turn is enough.
        if !self.input.hook_event_name.is_about_tool()
            && !matches!(
                self.input.hook_event_name,
                HookEvent::Stop | HookEvent::Notification
            )
        {
            for warning in &report.warnings {
                self.output.tell(&format!("clawhooks: {warning}"));
            }
        }
        report
    }

    pub async fn give_texts(&mut self, prompt: Event) {
        let report = self.dispatch(prompt.with("keepsInjections", true)).await;
        let mut given = self.session.given.clone();
        answer::tell_model(report.inject, &mut given, &mut self.output);
        self.remember(|session| session.given = given);
    }

    /// Changes the session's record. If the disk refuses, the person is told and the event goes on.
    pub fn remember(&mut self, change: impl FnOnce(&mut HostSession)) {
        let changed = self.session.change(self.config.places(), change);
        self.tell_if_failed(changed);
    }

    pub fn tell_if_failed(&mut self, result: Result<()>) {
        if let Err(problem) = result {
            self.output.tell(&format!("clawhooks: {problem}"));
        }
    }
}
