//! Makes notes of conversations from before the hook was on.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::model::Answers;
use super::save::{self, Job};
use super::settings::SessionMemorySettings;
use super::transcript::{Extent, Transcript};
use crate::base::diagnostic::Result;
use crate::builtin::memory::notes::{Message, Note, NotesFolder};
use crate::model::config::{Config, Settings};
use crate::model::conversation::Privacy;
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::{Scope, Store, Stored};

/// It never expires, so a note that its owner has deleted stays deleted.
#[derive(Default, Serialize, Deserialize)]
struct Imported {
    /// The size that the transcript had.
    bytes: u64,
}

impl Stored for Imported {
    const NAME: &str = "notes/imported";
    const VERSION: u32 = 1;
    const IS_DISPOSABLE: bool = true;
}

pub struct Importer {
    settings: SessionMemorySettings,
    store: Store,
    /// For each agent, the messages that its notes had before the import.
    known: HashMap<String, HashSet<String>>,
}

impl Importer {
    pub fn new(config: &Config) -> Self {
        let settings =
            SessionMemorySettings::read(&mut Settings::of_entry(config, super::BUILTIN.name));
        Self {
            settings,
            store: Store::new(config.places()),
            known: HashMap::new(),
        }
    }

    pub fn is_done(&self, id: &str, bytes: u64) -> bool {
        self.store
            .get::<Imported>(Scope::Session(id))
            .is_ok_and(|imported| imported.bytes == bytes)
    }

    /// Saves the conversation with this id, and says whether it gave a note anything. [`Self::prepare`] has seen its event.
    pub fn import(&self, event: &mut Event, id: &str, bytes: u64, cx: &Context) -> Result<bool> {
        let session = cx.session(event);
        let is_wanted = !(session.incognito
            || session.in_subagent
            || session.is_scheduled
            || self.settings.excludes(&event.session_key));
        let transcript = if is_wanted {
            Transcript::read(
                event,
                cx,
                self.settings
                    .messages
                    .map_or(Extent::Whole, Extent::LastMessages),
            )?
        } else {
            None
        };
        if let Some(mut transcript) = transcript.filter(|transcript| {
            transcript
                .lines
                .iter()
                .any(|line| line.message.is_from_person())
        }) {
            let known = &self.known[&cx.config().agent_of(event)];
            for line in transcript.lines.iter_mut().filter(|line| {
                line.privacy == Privacy::Open && known.contains(&fingerprint(&line.message))
            }) {
                line.privacy = Privacy::NotesOff;
            }
            event.timestamp = transcript
                .lines
                .iter()
                .rev()
                .find_map(|line| line.time)
                .unwrap_or(event.timestamp);
            event.context.set("reason", "import");
            save::save(
                event,
                cx,
                Job {
                    limit: self.settings.messages,
                    answers: Answers::default(),
                    imported_as: Some(id),
                },
                &mut transcript,
            )?;
        }
        self.store.save(Scope::Session(id), Imported { bytes })?;
        Ok(!event.raised.is_empty())
    }

    /// Reads the notes that the event's agent has already.
    pub fn prepare(&mut self, event: &Event, config: &Config) -> Result<()> {
        let agent = config.agent_of(event);
        if !self.known.contains_key(&agent) {
            let mut known = HashSet::new();
            for folder in NotesFolder::both(config, &agent, &config.workspace_of(event)) {
                let notes = folder
                    .notes(1)?
                    .into_iter()
                    .filter_map(|file| Note::read(&file.path).ok()?);
                known.extend(
                    notes
                        .flat_map(|note| note.messages)
                        .map(|message| fingerprint(&message)),
                );
            }
            self.known.insert(agent.clone(), known);
        }
        Ok(())
    }
}

fn fingerprint(message: &Message) -> String {
    Message::fingerprint(&format!("{:?} {}", message.day, message.to_line()))
}
