//! A command, as a [`Hook`].

use std::path::{Path, PathBuf};

use super::answer;
use super::line::CommandLine;
use super::runner::{Job, Runner};
use crate::model::config::Settings;
use crate::model::event::Event;
use crate::model::hook::{Context, Flow, Hook, HookError};
use crate::model::manifest::Manifest;
use crate::scripts::handler::consent::Consent;
use crate::scripts::handler::exchange;
use crate::scripts::handler::tool_filter::ToolFilter;

pub struct CommandHook {
    manifest: Manifest,
    line: CommandLine,
    /// The hook's folder or, for a stage entry, the config's.
    dir: PathBuf,
    tools: ToolFilter,
    runner: Runner,
}

impl CommandHook {
    pub fn new(
        manifest: Manifest,
        line: CommandLine,
        dir: &Path,
        consent: Option<Consent>,
        settings: &mut Settings,
    ) -> Self {
        let tools = ToolFilter::new(&manifest, settings);
        let runner = Runner::new(&manifest, consent, settings);
        Self {
            manifest,
            line,
            dir: dir.into(),
            tools,
            runner,
        }
    }
}

impl Hook for CommandHook {
    fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    async fn handle(&self, event: &mut Event, cx: &Context) -> Result<Flow, HookError> {
        if let Some(skip) = self.tools.skip(event, cx)? {
            return Ok(skip);
        }
        self.runner.check_consent().await?;
        let workspace = cx.config().workspace_of(event);
        let mut shown = exchange::completed(event, &workspace, cx).await;
        shown.context.remove("cfg");
        let mut input = serde_json::to_vec(&shown)?;
        input.push(b'\n');
        let env = vec![("CLAWHOOKS_HOOK_DIR", self.dir.clone().into())];
        let finished = self
            .runner
            .run(
                Job {
                    words: self.line.words()?,
                    dir: workspace,
                    env,
                    input,
                },
                cx,
            )
            .await?;
        if let Some(problem) = &finished.log_problem {
            event.warn(problem);
        }
        Ok(answer::apply(&self.manifest.name, &finished, event)?)
    }

    async fn shutdown(&self) {
        self.runner.shutdown().await;
    }
}
