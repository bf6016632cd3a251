//! Adds what is new in a conversation to its note, and what is not the owner's to a held one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::model::Answers;
use super::state::{LastSave, Progress};
use super::transcript::{Line, Transcript};
use crate::diagnostic::Result;
use crate::event::Event;
use crate::files::{self, file_name, stored};
use crate::hook::Context;
use crate::notes::{self, Forgotten, HELD_FIELD, Note, PART_OF};
use crate::{redact, text};

/// The digest has room for fewer.
const MAX_FILES: usize = 200;

pub struct Saver<'a> {
    pub event: &'a mut Event,
    pub cx: &'a Context,
    /// How many messages a note keeps.
    pub limit: Option<usize>,
    pub answers: Answers,
}

/// The notes as they are now, each with its file.
#[derive(Default)]
pub struct Saved {
    pub note: Option<(Note, PathBuf)>,
    pub held: Option<(Note, PathBuf)>,
}

impl Saver<'_> {
    pub fn save(mut self, transcript: &mut Transcript) -> Result<Saved> {
        let places = self.cx.config().places();
        Progress::files(places).update(
            &self.event.session_key.clone(),
            |progress: &mut Option<Progress>| {
                // Something may have been forgotten while the model was being asked.
                transcript.omit_forgotten(&Forgotten::load(places)?);
                let progress = progress.get_or_insert_default();
                if !progress.is_of(&transcript.identity) {
                    *progress = Progress {
                        last_save: progress.last_save.take(),
                        ..Progress::default()
                    };
                }
                let saved = self.save_both(transcript, progress);
                if let Ok(saved) = &saved
                    && let Some((_, path)) = saved.note.as_ref().or(saved.held.as_ref())
                {
                    progress.last_save = Some(LastSave {
                        time: self.event.timestamp,
                        file: Some(path.clone()),
                        problem: None,
                    });
                }
                if progress.conversation.first.is_none() || self.event.ends_conversation() {
                    progress.conversation = transcript.identity.clone();
                }
                progress.has_ended |= self.event.ends_conversation();
                // What was written before a failure still counts.
                Ok(saved)
            },
        )?
    }

    fn save_both(&mut self, transcript: &Transcript, progress: &mut Progress) -> Result<Saved> {
        let config = self.cx.config();
        let held_dir = notes::held_dir(config, &config.agent_of(self.event));
        let mut saved = Saved::default();
        self.take_back(transcript, progress)?;

        let lines: Vec<_> = transcript
            .lines
            .iter()
            .filter(|line| line.is_owners)
            .collect();
        if let Some(mut note) = self.grown(progress.note.as_deref(), &lines, &progress.seen)? {
            for (file, _) in &transcript.files[transcript.files.len().saturating_sub(MAX_FILES)..] {
                note.files.retain(|known| known != file);
                note.files.push(file.clone());
            }
            note.summary = self.answers.summary.take().or(note.summary);
            let name = self.answers.name.take();
            let workspace_dir = notes::workspace_dir(&config.workspace_of(self.event));
            let path = self
                .write(
                    &note,
                    progress.note.as_deref(),
                    &workspace_dir,
                    name.as_deref(),
                )
                .or_else(|problem| {
                    self.event.warn(format!(
                        "the note could not go into the workspace: {problem}"
                    ));
                    self.write(&note, None, &held_dir, name.as_deref())
                })?;
            progress.note = Some(path.clone());
            saved.note = Some((note, path));
        }
        mark_seen(&mut progress.seen, &lines);

        let lines: Vec<_> = transcript
            .lines
            .iter()
            .filter(|line| !line.is_owners)
            .collect();
        if let Some(mut note) = self.grown(progress.held.as_deref(), &lines, &progress.seen)? {
            note.set_field(HELD_FIELD.0, HELD_FIELD.1);
            let mut name = None;
            if let Some((_, path)) = &saved.note {
                note.set_field(PART_OF, file_name(path));
                name = Some("held");
            }
            self.event
                .note("text that is not the owner's is kept out of the workspace");
            let path = self.write(&note, progress.held.as_deref(), &held_dir, name)?;
            progress.held = Some(path.clone());
            saved.held = Some((note, path));
        }
        mark_seen(&mut progress.seen, &lines);
        Ok(saved)
    }

    /// Removes the messages that were put off the record after they had been saved.
    fn take_back(&self, transcript: &Transcript, progress: &mut Progress) -> Result<()> {
        let omitted = transcript
            .lines
            .iter()
            .filter(|line| line.is_omitted && progress.seen.contains_key(&key(line)));
        let omitted: Vec<_> = omitted.map(|line| &line.message).collect();
        if omitted.is_empty() {
            return Ok(());
        }
        for path in [&mut progress.note, &mut progress.held]
            .into_iter()
            .flatten()
        {
            *path = notes::take_back(self.cx.config().places(), path, &omitted)?;
        }
        Ok(())
    }

    /// The note at `path` with the lines that are new. `None` if it would be empty.
    fn grown(
        &mut self,
        path: Option<&Path>,
        lines: &[&Line],
        seen: &BTreeMap<String, u32>,
    ) -> Result<Option<Note>> {
        let mut note = path.map_or(Ok(None), Note::read)?.unwrap_or_default();
        let mut counts: BTreeMap<String, u32> = BTreeMap::new();
        for line in lines {
            let count = counts.entry(key(line)).or_default();
            *count += 1;
            let is_new = *count > seen.get(&key(line)).copied().unwrap_or(0);
            if is_new && !line.is_omitted {
                note.messages.push(line.message.clone());
            }
        }
        note.messages.drain(
            ..note
                .messages
                .len()
                .saturating_sub(self.limit.unwrap_or(usize::MAX)),
        );
        if note.messages.is_empty() {
            return path.map_or(Ok(()), files::remove).map(|()| None);
        }
        let dropped = note.fit();
        if dropped > 0 {
            self.event.warn(format!(
                "the note is at its size limit, so it lost {}",
                text::counted(dropped, "old message")
            ));
        }
        self.write_header(&mut note);
        Ok(Some(note))
    }

    fn write_header(&mut self, note: &mut Note) {
        let event = &mut *self.event;
        let zone = self
            .cx
            .config()
            .time_zone()
            .inspect_err(|problem| event.warn(problem))
            .unwrap_or_default();
        let time = zone.local(event.timestamp);
        let zone_name = zone
            .name()
            .map_or_else(|| time.format("UTC%:z").to_string(), String::from);
        note.title = format!("{} {zone_name}", time.format("%Y-%m-%d %H:%M:%S"));

        let session = self.cx.session(event);
        let cause = match (event.kind.as_str(), event.ends_conversation()) {
            ("command", _) => ("Source", event.context.str("commandSource")),
            (_, true) => ("Reason", event.context.str("reason")),
            (_, false) => ("Reason", Some("compaction")),
        };
        note.fields.retain(|(name, _)| name != "Reason");
        note.set_field("Session Key", &event.session_key);
        for (name, value) in [("Session ID", session.id.as_deref()), cause] {
            note.set_field(name, &redact::mask(value.unwrap_or("unknown")));
        }
        if session.in_group {
            note.set_field("Chat", "group");
        }
    }

    /// Replaces the note's file, or if it has none, makes one in `dir`.
    fn write(
        &mut self,
        note: &Note,
        path: Option<&Path>,
        dir: &Path,
        name: Option<&str>,
    ) -> Result<PathBuf> {
        let text = note.render();
        let path = match path.filter(|path| path.exists()) {
            // Both events of a compaction may come with the same messages.
            Some(path) if fs_err::read(path).is_ok_and(|old| old == text.as_bytes()) => {
                return Ok(path.into());
            }
            Some(path) => files::write_private(path, text.as_bytes()).map(|()| path.to_owned())?,
            None => {
                let time = self
                    .cx
                    .config()
                    .time_zone()
                    .unwrap_or_default()
                    .local(self.event.timestamp);
                let name = name
                    .map(String::from)
                    .or_else(|| notes::name_from_messages(&note.messages));
                let name = name.unwrap_or_else(|| time.format("%H%M").to_string());
                notes::write_new(
                    dir,
                    &format!("{}-{name}", time.format("%Y-%m-%d")),
                    text.as_bytes(),
                )?
            }
        };
        self.event.note(format!(
            "saved {} to {}",
            text::counted(note.messages.len(), "message"),
            path.display()
        ));
        self.event.raise(
            Event::new("audit:note_saved", "").with("note", stored::digest(file_name(&path))),
        );
        Ok(path)
    }
}

/// The same reply may be in both notes.
fn key(line: &Line) -> String {
    format!(
        "{}{}",
        line.fingerprint,
        if line.is_owners { "" } else { "h" }
    )
}

fn mark_seen(seen: &mut BTreeMap<String, u32>, lines: &[&Line]) {
    let mut counts: BTreeMap<String, u32> = BTreeMap::new();
    for line in lines {
        *counts.entry(key(line)).or_default() += 1;
    }
    for (key, count) in counts {
        let known = seen.entry(key).or_default();
        *known = count.max(*known);
    }
}
