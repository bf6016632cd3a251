//! Finds the conversations that OpenClaw has stored.

use serde_json::Value;

use super::location::Location;
use crate::base::diagnostic::Result;
use crate::base::files::{self, file_name};
use crate::hosts::contract::OldConversation;
use crate::model::config::Config;
use crate::model::event::{CATCH_UP, Event};

pub fn list(config: &Config) -> Vec<Result<OldConversation>> {
    let mut found = Vec::new();
    for agent in config.agent_ids() {
        let main = format!("agent:{agent}:main");
        let location = Location::of(&Event::new(CATCH_UP, &main), config);
        let index = files::read_text(&location.index, 64 << 20)
            .ok()
            .flatten()
            .unwrap_or_default();
        let index: Value = crate::base::json::parse(&index).unwrap_or_default();
        for file in files::list_dir(location.dir()).unwrap_or_default() {
            let Some((id, _)) = file_name(&file).split_once(".jsonl").filter(|(id, rest)| {
                !id.contains('.') && (rest.is_empty() || rest.starts_with(".reset."))
            }) else {
                continue;
            };
            let key = index
                .as_object()
                .into_iter()
                .flatten()
                .find(|(_, entry)| entry["sessionId"] == id)
                .map(|(key, _)| key);
            let event = Event::new(CATCH_UP, key.unwrap_or(&main))
                .with("sessionId", id)
                .with("sessionFile", file.to_string_lossy());
            let is_current = key.is_some() && file_name(&file).ends_with(".jsonl");
            let bytes = file.metadata().map_or(0, |metadata| metadata.len());
            found.extend(conversations(
                OldConversation {
                    event,
                    id: file_name(&file).into(),
                    file,
                    bytes,
                },
                is_current,
            ));
        }
        #[cfg(feature = "sqlite")]
        for store in location.stores() {
            match super::sqlite::sessions(&store) {
                Ok(sessions) => {
                    for (index, (key, id, bytes)) in sessions.iter().enumerate() {
                        let event = Event::new(CATCH_UP, key)
                            .with("sessionId", id.as_str())
                            .with("agentId", agent.as_str());
                        let is_current =
                            sessions[index + 1..].iter().all(|(later, ..)| later != key);
                        found.extend(conversations(
                            OldConversation {
                                event,
                                id: id.clone(),
                                file: store.clone(),
                                bytes: *bytes,
                            },
                            is_current,
                        ));
                    }
                }
                Err(problem) => found.push(Err(problem)),
            }
        }
    }
    found
}

/// A transcript holds what came before its last reset, and the conversation since.
fn conversations(whole: OldConversation, is_current: bool) -> [Result<OldConversation>; 2] {
    let earlier = OldConversation {
        event: whole.event.clone().with("beforeLastReset", true),
        id: format!("{} earlier", whole.id),
        file: whole.file.clone(),
        bytes: whole.bytes,
    };
    let id = if is_current {
        whole.event.session_key.clone()
    } else {
        whole.id
    };
    [Ok(earlier), Ok(OldConversation { id, ..whole })]
}
