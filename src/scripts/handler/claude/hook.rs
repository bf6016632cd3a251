//! A `hooks.json`, as one [`Hook`].

use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::future::join_all;
use tokio::sync::Semaphore;

use super::answers::Answers;
use super::command::{self, Command, Folders};
use super::inputs::{self, Occasion};
use super::session_start::SessionStart;
use crate::model::claude_protocol::{HookEntry, HookEvent, HooksFile, Input};
use crate::model::config::Settings;
use crate::model::event::{Event, Stage};
use crate::model::hook::{Context, Flow, Hook, HookError};
use crate::model::manifest::DEFAULT_TIMEOUT;
use crate::model::manifest::Manifest;
use crate::scripts::handler::command::Runner;
use crate::scripts::handler::consent::Consent;

/// An event's commands run side by side, as in Claude Code, up to this many.
const MAX_AT_ONCE: usize = 16;

pub struct ClaudeHooks {
    manifest: Manifest,
    dir: PathBuf,
    commands: Vec<Command>,
    runner: Arc<Runner>,
}

impl ClaudeHooks {
    pub fn new(
        manifest: Manifest,
        file: &HooksFile,
        dir: &Path,
        consent: Option<Consent>,
        settings: &mut Settings,
    ) -> Self {
        let runner = Arc::new(Runner::new(&manifest, consent, settings));
        Self {
            manifest,
            dir: dir.into(),
            commands: file.entries.iter().map(Command::new).collect(),
            runner,
        }
    }

    async fn run_all(
        &self,
        occasions: &[Occasion],
        answers: &mut Answers,
        event: &mut Event,
        cx: &Context,
    ) {
        let folders = Folders {
            plugin: self.dir.clone(),
            data: cx.config().places().own("data").join(&self.manifest.name),
            project: event
                .context
                .str("project")
                .map_or_else(|| cx.config().workspace_of(event), Into::into),
        };
        let mut waited_for = Vec::new();
        for occasion in occasions {
            for entry in self.select(occasion, answers, event) {
                if entry.in_background {
                    self.start_in_background(
                        entry.clone(),
                        occasion.input.clone(),
                        folders.clone(),
                        cx,
                    );
                } else {
                    waited_for.push((occasion, entry));
                }
            }
        }
        let (room, folders) = (&Semaphore::new(MAX_AT_ONCE), &folders);
        let mut runs = Vec::new();
        for (occasion, entry) in &waited_for {
            runs.push(async move {
                let _place = room.acquire().await;
                command::run(entry, &occasion.input, folders, &self.runner, cx).await
            });
        }
        for (finished, (occasion, entry)) in join_all(runs).await.into_iter().zip(&waited_for) {
            if let Some(problem) = finished
                .as_ref()
                .ok()
                .and_then(|finished| finished.log_problem.as_ref())
            {
                event.warn(problem);
            }
            let answer = finished.and_then(|finished| command::answer(entry.event, &finished));
            answers.add(
                occasion,
                answer.map_err(|problem| command::blame(entry, problem)),
                event,
            );
        }
    }

    /// The entries to run. A command that several of them share runs once.
    fn select(
        &self,
        occasion: &Occasion,
        answers: &mut Answers,
        event: &mut Event,
    ) -> Vec<&HookEntry> {
        let mut selected: Vec<&HookEntry> = Vec::new();
        for command in &self.commands {
            let entry = &command.entry;
            let is_repeat = selected
                .iter()
                .any(|other| other.command == entry.command && other.args == entry.args);
            match command.is_for(&occasion.input, event.context.str("toolName")) {
                Ok(true) if !is_repeat => selected.push(entry),
                Ok(_) => {}
                Err(problem) => answers.add(occasion, Err(problem), event),
            }
        }
        selected
    }

    fn start_in_background(
        &self,
        mut entry: HookEntry,
        input: Input,
        folders: Folders,
        cx: &Context,
    ) {
        let (runner, context) = (self.runner.clone(), cx.clone());
        entry.timeout.get_or_insert(DEFAULT_TIMEOUT);
        cx.spawn(async move {
            let finished = command::run(&entry, &input, &folders, &runner, &context).await;
            if let Err(problem) =
                finished.and_then(|finished| command::answer(entry.event, &finished))
            {
                tracing::warn!("{}", command::blame(&entry, problem));
            }
        });
    }
}

impl Hook for ClaudeHooks {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(&self, event: &mut Event, cx: &Context) -> Result<Flow, HookError> {
        self.runner.check_consent().await?;
        let name = &self.manifest.name;
        let has_start = self
            .commands
            .iter()
            .any(|command| command.entry.event == HookEvent::SessionStart);
        let start = SessionStart::of(name, event, cx);
        let source = if has_start { start.source(event) } else { None };

        let mut answers = Answers::default();
        self.run_all(&inputs::occasions(event, cx), &mut answers, event, cx)
            .await;
        if let Some(source) = source {
            let input = inputs::input(HookEvent::SessionStart, event, cx).with("source", source);
            self.run_all(&[Occasion { input, call: None }], &mut answers, event, cx)
                .await;
            let (start, text) = (start.clone(), answers.opening.join("\n\n"));
            cx.blocking(event, move |event, _| start.keep(&text, event))
                .await?;
        }
        if has_start && event.stage() == Some(Stage::BeforePromptBuild) {
            start.give(event)?;
        }
        Ok(answers.verdict(name, event)?)
    }

    async fn shutdown(&self) {
        self.runner.shutdown().await;
    }
}
