//! OpenClaw behind the [`KnownHost`] boundary.

use std::io::Read;

use super::adapter::OpenClaw;
use super::attach::{self, Plan};
use super::config::{Editor, is_in_use};
use super::transcript;
use crate::base::diagnostic::Result;
use crate::base::language::Language;
use crate::hosts::contract::{HostChanges, KnownHost, OldConversation};
use crate::model::config::{Config, Places};
use crate::model::hook::{Adapter, Context};
use crate::runtime;
use crate::scripts::discover::Source;

impl KnownHost for OpenClaw {
    fn name(&self) -> &'static str {
        "openclaw"
    }

    fn title(&self) -> &'static str {
        "OpenClaw"
    }

    fn is_present(&self) -> bool {
        is_in_use() || which::which("openclaw").is_ok()
    }

    fn consent(&self) -> &'static str {
        "The plugin reads conversations: it passes messages, tool calls and transcripts to the hooks that you enable."
    }

    fn next_step(&self) -> &'static str {
        "Restart the gateway (`openclaw gateway restart`)."
    }

    fn attach(&self, places: &Places, dry_run: bool) -> Result<HostChanges> {
        let plan = Plan::new(editor(places, dry_run)?)?;
        let changes = HostChanges {
            changes: plan.changes.clone(),
            notes: plan.notes.clone(),
            stopped: Vec::new(),
        };
        if !dry_run {
            plan.apply()?;
        }
        Ok(changes)
    }

    fn detach(&self, places: &Places, dry_run: bool) -> Result<HostChanges> {
        let editor = editor(places, dry_run)?;
        let mut stopped = Vec::new();
        for found in runtime::inventory(editor.config(), &editor.config().default_agent()).running()
        {
            let is_guard = found.manifest.stages().any(|stage| stage.can_block());
            if is_guard
                || (found.source != Source::Bundled && found.manifest.stages().next().is_some())
            {
                stopped.push(found.name().into());
            }
        }
        let notes = vec!["OpenClaw's own hooks take over once the gateway restarts.".into()];
        Ok(HostChanges {
            changes: attach::detach(editor, dry_run)?,
            notes,
            stopped,
        })
    }

    fn answer(&'static self, _: &Places, _: &mut dyn Read) -> Option<String> {
        None
    }

    fn old_conversations(
        &'static self,
        config: &Config,
    ) -> (Context, Vec<Result<OldConversation>>) {
        (
            Context::new(config.clone()).with_adapter(*self),
            transcript::history::list(config),
        )
    }

    fn transcripts_notice(&self, language: Language) -> String {
        self.own_copies(language)
    }
}

fn editor(places: &Places, dry_run: bool) -> Result<Editor> {
    if dry_run {
        Editor::preview(places)
    } else {
        Editor::open(places)
    }
}
