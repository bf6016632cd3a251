//! A coding host behind the [`Adapter`] boundary.

use std::path::{Path, PathBuf};

use super::host::CodingHost;
use super::transcript;
use crate::base::diagnostic::Result;
use crate::base::language::{Language, Text};
use crate::model::config::Config;
use crate::model::conversation::{Reading, Session, Speaker, Visitor};
use crate::model::event::Event;
use crate::model::hook::Adapter;

impl Adapter for CodingHost {
    fn session(&self, event: &Event, _: &Config) -> Session {
        let in_subagent = event.context.contains("parentSessionKey");
        Session {
            id: event.context.str("sessionId").map(Into::into),
            speaker: if in_subagent {
                Speaker::Agent
            } else {
                Speaker::Owner
            },
            in_subagent,
            in_project: true,
            tells_people_apart: true,
            ..Session::default()
        }
    }

    fn words(&self, event: &Event) -> Option<String> {
        Some((self.unwrap)(event.content()?).words)
    }

    fn read_back(&self, event: &Event, _: &Config, visit: Visitor) -> Result<Option<Reading>> {
        transcript::read_back(&self.format, event, visit)
    }

    fn instruction_files(&self, event: &Event, _: &Config) -> Vec<PathBuf> {
        let project = Path::new(event.context.str("project").unwrap_or_default());
        let folder = event
            .context
            .str("cwd")
            .map(Path::new)
            .filter(|folder| folder.starts_with(project))
            .unwrap_or(project);
        (self.instruction_files)(
            &self.home(),
            &folder.ancestors().collect::<Vec<_>>(),
            project,
        )
    }

    fn can_ask(&self, event: &Event, _: &Config, _: &str) -> bool {
        (self.can_ask)(event)
    }

    fn own_copies(&self, language: Language) -> String {
        language.fill(
            Text::CodingHostKeeps,
            &[&self.title, &self.home().display()],
        )
    }
}
