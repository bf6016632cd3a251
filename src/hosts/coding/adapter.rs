//! A coding host behind the [`Adapter`] boundary.

use super::host::CodingHost;
use super::transcript;
use crate::config::Config;
use crate::conversation::{Reading, Session, Speaker, Visitor};
use crate::diagnostic::Result;
use crate::event::Event;
use crate::hook::Adapter;
use crate::language::Language;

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

    fn can_ask(&self, event: &Event, _: &Config, _: &str) -> bool {
        (self.can_ask)(event)
    }

    fn own_copies(&self, language: Language) -> String {
        language.fill("coding-host-keeps", &[&self.title, &self.home().display()])
    }
}
