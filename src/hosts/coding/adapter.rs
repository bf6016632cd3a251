//! A coding host behind the [`Adapter`] boundary.

use std::path::{Path, PathBuf};

use super::host::{CodingHost, Site};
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
            is_scripted: event.context.get("isScripted") == Some(&true.into()),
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
        (self.instructions.at_start)(&site_of(self, event))
    }

    fn instruction_files_in(&self, folder: &Path, event: &Event) -> Vec<PathBuf> {
        (self.instructions.in_subfolder)(folder, &site_of(self, event))
    }

    fn imports_in(&self, content: &str, file: &Path) -> Vec<PathBuf> {
        (self.instructions.imports)(content, file)
    }

    fn command_prefix(&self) -> &str {
        self.commands.prefix
    }

    fn can_ask(&self, event: &Event, config: &Config, _: &str) -> bool {
        !self.session(event, config).is_scripted && (self.can_ask)(event)
    }

    fn own_copies(&self, language: Language) -> String {
        language.fill(
            Text::CodingHostKeeps,
            &[&self.title, &self.home().display()],
        )
    }
}

fn site_of<'a>(host: &CodingHost, event: &'a Event) -> Site<'a> {
    let project = Path::new(event.context.str("project").unwrap_or_default());
    // The agent may have entered another worktree since.
    let start = event
        .context
        .str("startDir")
        .map(Path::new)
        .filter(|start| start.starts_with(project));
    Site {
        home: host.home(),
        project,
        start: start.unwrap_or(project),
    }
}
