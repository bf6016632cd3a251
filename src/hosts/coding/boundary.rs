//! A coding host behind the [`KnownHost`] boundary.

use std::io::Read;

use super::host::CodingHost;
use super::{attach, history, process};
use crate::base::diagnostic::Result;
use crate::base::language::Language;
use crate::hosts::contract::{HostChanges, KnownHost, OldConversation, PastStep};
use crate::model::config::{Config, Places};
use crate::model::hook::{Adapter, Context};

impl KnownHost for CodingHost {
    fn name(&self) -> &'static str {
        self.name
    }

    fn title(&self) -> &'static str {
        self.title
    }

    fn is_present(&self) -> bool {
        self.home().is_dir()
    }

    fn consent(&self) -> &'static str {
        "The hooks that you enable will see your prompts, tool calls and transcripts, in every project."
    }

    fn next_step(&self) -> &'static str {
        self.next_step
    }

    fn attach(&self, places: &Places, dry_run: bool) -> Result<HostChanges> {
        Ok(HostChanges {
            changes: attach::attach(self, places, dry_run)?,
            ..HostChanges::default()
        })
    }

    fn detach(&self, places: &Places, dry_run: bool) -> Result<HostChanges> {
        Ok(HostChanges {
            changes: attach::detach(self, places, dry_run)?,
            ..HostChanges::default()
        })
    }

    fn answer(&'static self, places: &Places, input: &mut dyn Read) -> Option<String> {
        Some(process::answer_one_event(self, places, input))
    }

    fn old_conversations(
        &'static self,
        config: &Config,
    ) -> (Context, Vec<Result<OldConversation>>) {
        (
            Context::new(config.clone()).with_adapter(*self),
            history::list(self, config),
        )
    }

    fn replay(
        &self,
        old: &OldConversation,
        _: &Context,
        visit: &mut dyn FnMut(PastStep),
    ) -> Result<()> {
        super::replay::replay(&self.format, &old.file, visit)
    }

    fn transcripts_notice(&self, language: Language) -> String {
        self.own_copies(language)
    }
}
