//! Adds what is new in a conversation to its note, and what is not the owner's to a held one.
//!
//! A note's path is recorded before the note is written, and what a note holds counts as saved. So a save
//! that is killed at any point can be done again with no repeats.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::model::Answers;
use super::transcript::{NoteLine, Transcript};
use crate::base::diagnostic::Result;
use crate::base::files::{self, file_name, lock};
use crate::base::{redact, text};
use crate::builtin::memory::notes::{
    self, HELD_FIELD, KEPT_FOR, LastSave, MAX_NOTE_BYTES, Note, NotesFolder, PART_OF, Progress,
};
use crate::builtin::undo::{Copies, Limits, Unwanted};
use crate::model::conversation::Privacy;
use crate::model::event::{CATCH_UP, Event};
use crate::model::hook::Context;
use crate::model::store::{Forgotten, Locked, Scope};

/// The digest has room for fewer.
const MAX_FILES: usize = 200;
const SESSION_KEY: &str = "Session Key";

/// The notes as they are now, each with its file.
#[derive(Default)]
pub struct Saved {
    pub note: Option<(Note, PathBuf)>,
    pub held: Option<(Note, PathBuf)>,
}

/// Which of a conversation's two notes.
#[derive(Clone, Copy, PartialEq)]
enum NoteKind {
    Owners,
    Held,
}

struct Saver<'a> {
    event: &'a mut Event,
    cx: &'a Context,
    limit: Option<usize>,
    answers: Answers,
    record: Locked<Progress>,
}

pub struct Job<'a> {
    /// How many messages a note keeps.
    pub limit: Option<usize>,
    pub answers: Answers,
    /// For an import, the id that its progress is kept under, in place of the session key.
    pub imported_as: Option<&'a str>,
}

pub fn save(
    event: &mut Event,
    cx: &Context,
    Job {
        limit,
        answers,
        imported_as,
    }: Job,
    transcript: &mut Transcript,
) -> Result<Saved> {
    let store = cx.store(event);
    let _no_forgetting = lock::share_dir(&store.folder::<Progress>())?;
    let record =
        store.lock::<Progress>(Scope::Session(imported_as.unwrap_or(&event.session_key)))?;
    // Something may have been forgotten while the model was being asked.
    transcript.omit_forgotten(&Forgotten::load(&store, &cx.config().agent_of(event))?);
    let mut saver = Saver {
        event,
        cx,
        limit,
        answers,
        record,
    };
    saver.begin(transcript, imported_as.is_some())?;
    let saved = saver.save_both(transcript);
    if let Ok(saved) = &saved {
        saver.finish(saved, transcript);
    }
    // What was written before a failure still counts.
    saver.record.save().and(saved)
}

impl Saver<'_> {
    fn progress(&mut self) -> &mut Progress {
        self.record.value.get_or_insert_default()
    }

    fn path(&mut self, part: NoteKind) -> &mut Option<PathBuf> {
        let progress = self.progress();
        if part == NoteKind::Owners {
            &mut progress.note
        } else {
            &mut progress.held
        }
    }

    fn folder(&self, part: NoteKind) -> NotesFolder {
        let config = self.cx.config();
        let [own, held] = NotesFolder::both(
            config,
            &config.agent_of(self.event),
            &config.workspace_of(self.event),
        );
        if part == NoteKind::Owners { own } else { held }
    }

    fn begin(&mut self, transcript: &Transcript, is_import: bool) -> Result<()> {
        let began = transcript.lines.first().and_then(|line| line.time);
        let may_have_expired = began.is_some_and(|began| {
            (chrono::Utc::now() - began)
                .to_std()
                .is_ok_and(|age| age > KEPT_FOR)
        });
        if self.record.value.is_none() && may_have_expired && !is_import {
            self.find_old_notes(transcript)?;
        }
        let progress = self.progress();
        if !progress.is_of(&transcript.identity) {
            *progress = Progress {
                last_save: progress.last_save.take(),
                ..Progress::default()
            };
        }
        progress.bookmark = None;
        if progress.conversation.first.is_none() {
            progress.conversation = transcript.identity.clone();
        }
        Ok(())
    }

    /// A conversation may be resumed after its record has expired. Its notes then show how far it was saved.
    fn find_old_notes(&mut self, transcript: &Transcript) -> Result<()> {
        for part in [NoteKind::Owners, NoteKind::Held] {
            let lines = lines_of(transcript, part);
            let mut saved_lines = 0;
            for file in self.folder(part).notes(1)? {
                let Ok(Some(note)) = Note::read(&file.path) else {
                    continue;
                };
                let (Some(true), [first, .., last] | [first @ last]) = (
                    note.has_field(SESSION_KEY, &self.event.session_key),
                    &note.messages[..],
                ) else {
                    continue;
                };
                let is_same = |line: &&NoteLine, saved: &notes::Message| {
                    line.message.text == saved.text && line.message.day == saved.day
                };
                let end = lines
                    .iter()
                    .rposition(|line| is_same(line, last))
                    .map_or(0, |index| index + 1);
                if end > saved_lines && lines.iter().any(|line| is_same(line, first)) {
                    saved_lines = end;
                    *self.path(part) = Some(file.path);
                }
            }
            for line in &lines[..saved_lines] {
                *self.progress().seen.entry(line.key()).or_default() += 1;
            }
        }
        Ok(())
    }

    fn finish(&mut self, saved: &Saved, transcript: &Transcript) {
        let (time, has_ended) = (self.event.timestamp, self.event.ends_conversation());
        let bookmark = transcript.bookmark().filter(|_| self.limit.is_none());
        let progress = self.progress();
        progress.bookmark = bookmark;
        if let Some((_, path)) = saved.note.as_ref().or(saved.held.as_ref()) {
            progress.last_save = Some(LastSave {
                time,
                file: Some(path.clone()),
                problem: None,
            });
        }
        if has_ended {
            progress.conversation = transcript.identity.clone();
            progress.has_ended = true;
        }
    }

    fn save_both(&mut self, transcript: &Transcript) -> Result<Saved> {
        self.take_back(transcript)?;
        let note = self.save_part(NoteKind::Owners, transcript, None)?;
        let held = self.save_part(
            NoteKind::Held,
            transcript,
            note.as_ref().map(|(_, path)| path.as_path()),
        )?;
        if held.is_some() {
            self.event
                .note("text that is not the owner's is kept out of the workspace");
        }
        Ok(Saved { note, held })
    }

    /// Removes the messages that were put off the record after they had been saved.
    fn take_back(&mut self, transcript: &Transcript) -> Result<()> {
        let seen = &self.progress().seen;
        let withheld = transcript
            .lines
            .iter()
            .filter(|line| line.privacy == Privacy::Withheld && seen.contains_key(&line.key()));
        // After a rewind, the same words may have been said again.
        let open: HashSet<_> = transcript
            .lines
            .iter()
            .filter(|line| line.privacy == Privacy::Open && line.message.is_from_person())
            .map(NoteLine::key)
            .collect();
        let withheld: Vec<_> = withheld
            .filter(|line| !open.contains(&line.key()))
            .map(|line| &line.message)
            .collect();
        let places = self.cx.config().places();
        for part in [NoteKind::Owners, NoteKind::Held] {
            if let Some(path) = self.path(part).as_mut().filter(|_| !withheld.is_empty()) {
                let before = path.clone();
                *path = notes::take_back(places, path, &withheld)?;
                if before != *path {
                    // The agent's commands may have had the undo hook copy the note.
                    Copies::new(places, Limits::default()).forget(&Unwanted::Files(&|copied| {
                        copied.file_name() == before.file_name()
                    }))?;
                }
            }
        }
        Ok(())
    }

    /// Gives the part's newest note, unless that would be empty. A full note is continued in another.
    fn save_part(
        &mut self,
        part: NoteKind,
        transcript: &Transcript,
        owners_note: Option<&Path>,
    ) -> Result<Option<(Note, PathBuf)>> {
        let mut note = self
            .path(part)
            .as_deref()
            .map_or(Ok(None), Note::read)?
            .unwrap_or_default();
        // After a kill, another session may have taken the name that was recorded.
        if note.has_field(SESSION_KEY, &self.event.session_key) == Some(false) {
            (note, *self.path(part)) = (Note::default(), None);
        }
        let mut in_note: HashMap<String, u32> = HashMap::new();
        for message in &note.messages {
            *in_note.entry(message.to_line()).or_default() += 1;
        }
        let mut bytes: usize = in_note
            .iter()
            .map(|(line, count)| (line.len() + 1) * *count as usize)
            .sum();
        let mut counts: HashMap<String, u32> = HashMap::new();
        for line in lines_of(transcript, part) {
            let (key, written) = (line.key(), line.message.to_line());
            let count = line.said_before + 1;
            let saved = self
                .progress()
                .seen
                .get(&key)
                .max(in_note.get(&written))
                .copied()
                .unwrap_or(0);
            if count > saved && line.privacy == Privacy::Open {
                if bytes + written.len() > MAX_NOTE_BYTES && self.limit.is_none() {
                    self.write(part, &mut note, transcript, owners_note, &counts)?;
                    (note, bytes, *self.path(part)) = (Note::default(), 0, None);
                }
                bytes += written.len() + 1;
                note.messages.push(line.message.clone());
            }
            counts.insert(key, count);
        }
        note.keep_last(self.limit.unwrap_or(usize::MAX));
        Ok(self
            .write(part, &mut note, transcript, owners_note, &counts)?
            .map(|path| (note, path)))
    }

    /// Writes the note, and records the lines that are dealt with by then.
    fn write(
        &mut self,
        part: NoteKind,
        note: &mut Note,
        transcript: &Transcript,
        owners_note: Option<&Path>,
        counts: &HashMap<String, u32>,
    ) -> Result<Option<PathBuf>> {
        if note.messages.is_empty() {
            self.path(part)
                .take()
                .map_or(Ok(()), |path| files::remove(&path))?;
        } else if part == NoteKind::Held {
            self.write_header(note);
            note.set_field(HELD_FIELD.0, HELD_FIELD.1);
            if let Some(path) = owners_note {
                note.set_field(PART_OF, file_name(path));
            }
            self.write_file(
                part,
                note,
                &self.folder(part).dir,
                owners_note.map(|_| "held"),
            )?;
        } else {
            self.write_header(note);
            for (file, _) in &transcript.files[transcript.files.len().saturating_sub(MAX_FILES)..] {
                note.files.retain(|known| known != file);
                note.files.push(file.clone());
            }
            note.summary = self.answers.summary.take().or(note.summary.take());
            let name = self.answers.name.take();
            if let Err(problem) =
                self.write_file(part, note, &self.folder(part).dir, name.as_deref())
            {
                self.event.warn(format!(
                    "the note could not go into the workspace: {problem}"
                ));
                let before = self.path(part).take();
                self.write_file(
                    part,
                    note,
                    &self.folder(NoteKind::Held).dir,
                    name.as_deref(),
                )
                .inspect_err(|_| *self.path(part) = before)?;
            }
        }
        for (key, count) in counts {
            let known = self.progress().seen.entry(key.clone()).or_default();
            *known = *count.max(known);
        }
        Ok(self.path(part).clone())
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
            _ if event.is(CATCH_UP) => (
                "Reason",
                event.context.str("reason").or(Some("catching up")),
            ),
            (_, false) => ("Reason", Some("compaction")),
        };
        note.fields.retain(|(name, _)| name != "Reason");
        note.set_field(SESSION_KEY, &event.session_key);
        for (name, value) in [("Session ID", session.id.as_deref()), cause] {
            note.set_field(name, &redact::mask(value.unwrap_or("unknown")));
        }
        if session.in_group {
            note.set_field("Chat", "group");
        }
    }

    /// Replaces the part's file, or if it has none, makes one in `dir`.
    fn write_file(
        &mut self,
        part: NoteKind,
        note: &Note,
        dir: &Path,
        name: Option<&str>,
    ) -> Result<()> {
        let text = note.render();
        let (path, _lock) = match self.path(part).clone().filter(|path| path.exists()) {
            // Both events of a compaction may come with the same messages.
            Some(path) if files::holds(&path, &text) => return Ok(()),
            Some(path) => (path, None),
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
                let (path, lock) =
                    notes::free_path(dir, &format!("{}-{name}", time.format("%Y-%m-%d")))?;
                *self.path(part) = Some(path.clone());
                self.record.save()?;
                (path, Some(lock))
            }
        };
        files::write_private(&path, text.as_bytes())?;
        self.event.note(format!(
            "saved {} to {}",
            text::counted(note.messages.len(), "message"),
            path.display()
        ));
        self.event
            .raise(Event::new("audit:note_saved", "").with("note", text::digest(file_name(&path))));
        Ok(())
    }
}

fn lines_of(transcript: &Transcript, part: NoteKind) -> Vec<&NoteLine> {
    transcript
        .lines
        .iter()
        .filter(|line| line.is_owners == (part == NoteKind::Owners))
        .collect()
}
