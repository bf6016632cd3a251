//! Works out what forgetting a note, or some words, takes from the notes, and takes it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::folder::{self, NoteFile, NotesFolder};
use super::matcher::{ForgottenWords, Looseness};
use super::message::Role;
use super::note::{MAX_READ_BYTES, Note, PART_OF};
use super::parse::{Parsed, leading_day, line_end};
use super::subject::name_from_messages;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::{files, text};
use crate::model::config::Places;
use crate::model::store::{Forgotten, Scope, Store};

/// A shorter text may be found in a removed message by chance.
const MIN_QUOTE_BYTES: usize = 12;
const MAX_FOLDER_DEPTH: usize = 16;

/// What is to be forgotten.
#[derive(Debug, Default)]
pub struct Removal {
    /// The notes that lose something.
    pub notes: Vec<NoteRemoval>,
    /// It matches nothing if whole notes were named.
    words: ForgottenWords,
    dirs: Vec<PathBuf>,
}

/// What one note loses.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct NoteRemoval {
    /// Its file.
    pub path: PathBuf,
    /// Whether the file itself goes.
    pub whole: bool,
    /// The messages that go.
    pub messages: Vec<String>,
    /// Where the file is afterwards, if its name had the words.
    #[serde(rename = "renamedTo", skip_serializing_if = "Option::is_none")]
    pub renamed_to: Option<PathBuf>,
}

impl Removal {
    /// `target` is the name of a note in these folders or below them, or else words. Nothing is changed yet.
    pub fn plan(folders: &[NotesFolder], target: &str) -> Result<Self> {
        let mut notes = Vec::new();
        for folder in folders {
            notes.append(&mut folder.notes(MAX_FOLDER_DEPTH)?);
        }
        let mut removal = Self {
            dirs: folders.iter().map(|folder| folder.dir.clone()).collect(),
            ..Self::default()
        };
        let target = target.trim();
        let starts_like_name = leading_day(target).is_some()
            && target.len() > "YYYY-MM-DD".len()
            && !target.contains(' ');
        if starts_like_name
            || target.ends_with(".md")
            || notes.iter().any(|note| note.is_named(target))
        {
            removal.add_whole(folder::find(&notes, Some(target))?, &notes)?;
            return Ok(removal);
        }
        removal.words = ForgottenWords::new(target);
        if removal.words.terms.is_empty() {
            return Err(Diagnostic::new("these words are in nearly every message")
                .fix("name a note, or more telling words"));
        }
        for looseness in [Looseness::Words, Looseness::Parts, Looseness::Spread] {
            if removal.notes.is_empty() {
                removal.words.looseness = looseness;
                notes
                    .iter()
                    .try_for_each(|note| removal.add_matches(note))?;
            }
        }
        if removal.notes.is_empty() {
            removal.words.looseness = Looseness::Words;
        }
        Ok(removal)
    }

    /// Adds a note, and the held text of the same conversation.
    fn add_whole(&mut self, named: &NoteFile, notes: &[NoteFile]) -> Result<()> {
        let held = notes
            .iter()
            .filter(|note| note.held && note.agent == named.agent && !named.held);
        for note in [named].into_iter().chain(held) {
            let parsed = Parsed::of(&folder::read(note)?);
            if note.path == named.path || parsed.field(PART_OF) == Some(&named.name) {
                let messages = parsed
                    .messages
                    .into_iter()
                    .map(|message| message.text)
                    .collect();
                self.notes.push(NoteRemoval {
                    path: note.path.clone(),
                    whole: true,
                    messages,
                    renamed_to: None,
                });
            }
        }
        Ok(())
    }

    fn add_matches(&mut self, note: &NoteFile) -> Result<()> {
        let parsed = Parsed::of(&folder::read(note)?);
        let mut messages: Vec<String> = self
            .going(&parsed)
            .concat()
            .into_iter()
            .map(String::from)
            .collect();
        let whole = !messages.is_empty()
            && messages
                .iter()
                .eq(parsed.messages.iter().map(|message| &message.text));
        messages.extend(
            parsed
                .summary
                .into_iter()
                .chain(parsed.files)
                .filter(|text| self.words.has_all(text)),
        );
        if !messages.is_empty() || self.words.has_all(&subject_in(&note.path)) {
            self.notes.push(NoteRemoval {
                path: note.path.clone(),
                whole,
                messages,
                renamed_to: None,
            });
        }
        Ok(())
    }

    /// For each message, the parts that go: all of it, or of a hand-written paragraph the lines with the words.
    /// When a person's message goes, so do the replies to it.
    fn going<'t>(&self, parsed: &'t Parsed) -> Vec<Vec<&'t str>> {
        let texts: Vec<_> = parsed
            .messages
            .iter()
            .map(|message| message.text.as_str())
            .collect();
        let is_in_note =
            self.words.looseness != Looseness::Spread || self.words.has_all(&texts.join("\n"));
        let mut turn_goes = false;
        let mut going = Vec::new();
        for message in &parsed.messages {
            let is_taken = is_in_note && self.words.takes(&message.text);
            let is_written = matches!(message.role, Role::Written(_));
            if message.is_from_person() || is_written {
                turn_goes = is_taken && !is_written;
            }
            let lines: Vec<_> = message
                .text
                .lines()
                .filter(|line| is_written && is_taken && self.words.takes(line))
                .collect();
            going.push(if lines.is_empty() && (is_taken || turn_goes) {
                vec![message.text.as_str()]
            } else {
                lines
            });
        }
        going
    }

    /// Whether a text that is stored elsewhere has the words, quotes a message that goes, or names its note.
    pub(crate) fn covers(&self, text: &str) -> bool {
        let quote = text.trim().trim_matches('…');
        let is_quoted = |message: &String| {
            (quote.len() >= MIN_QUOTE_BYTES && message.contains(quote))
                || (message.len() >= MIN_QUOTE_BYTES && text.contains(message.as_str()))
        };
        let is_from = |note: &NoteRemoval| {
            note.messages.iter().any(is_quoted) || text.contains(&*note.path.to_string_lossy())
        };
        self.words.has_all(text) || self.notes.iter().any(is_from)
    }

    /// Removes it from the notes and their indexes, and keeps later saves in this scope from bringing it back.
    pub(crate) fn apply(&mut self, places: &Places, scope: Scope) -> Result<()> {
        Forgotten::add(
            &Store::new(places),
            scope,
            &self.words.terms,
            self.notes.iter().flat_map(|note| &note.messages),
        )?;
        for index in 0..self.notes.len() {
            let path = self.notes[index].path.clone();
            if self.notes[index].whole {
                files::remove(&files::real_path(&path))?;
                files::remove(&path)?;
            } else {
                self.notes[index].renamed_to = self.rewrite(&path, &self.notes[index].messages)?;
            }
        }
        self.dirs
            .iter()
            .try_for_each(|dir| folder::remove_leftovers(dir, Duration::ZERO))?;
        // Deleting the files is the one sure way to leave no bytes. That covers notes that were deleted by hand, too.
        files::list_dir(&folder::index_dir(places))?
            .iter()
            .try_for_each(|file| files::remove(file))
    }

    /// Gives the new path, if the name had to change too.
    fn rewrite(&self, path: &Path, removed: &[String]) -> Result<Option<PathBuf>> {
        let Some(bytes) = files::read_bytes(path, MAX_READ_BYTES)? else {
            return Ok(None);
        };
        let parsed = Parsed::of(&files::decode(&bytes));
        let is_ours = Note::is_ours(&parsed);
        let content = if is_ours {
            self.without_messages(parsed)
        } else {
            self.without_lines(bytes, &parsed)
        };
        files::rewrite(path, &content)?;

        let left = Parsed::of(&files::decode(&content)).messages;
        let (removed, kept) = (
            text::fold(&removed.join("\n")),
            text::fold(
                &left
                    .iter()
                    .map(|message| &*message.text)
                    .collect::<String>(),
            ),
        );
        let tells = |word: &&str| {
            let is_named = crate::base::language::words::terms(word)
                .iter()
                .any(|term| self.words.terms.contains(term) && term.chars().count() > 1);
            is_named
                || self.words.has_all(word)
                || (removed.contains(&text::fold(word)) && !kept.contains(&text::fold(word)))
        };
        let subject = subject_in(path);
        let (telling, others): (Vec<_>, Vec<_>) = subject
            .split('-')
            .filter(|word| !word.is_empty())
            .partition(tells);
        if telling.is_empty() {
            return Ok(None);
        }
        let subject = if is_ours {
            name_from_messages(&left)
        } else {
            Some(others.join("-"))
        };
        let subject = subject
            .filter(|subject| !subject.is_empty())
            .unwrap_or("note".into());
        let stem = leading_day(files::file_name(path))
            .map_or(subject.clone(), |day| format!("{day}-{subject}"));
        let (renamed, _lock) = folder::free_path(path.parent().unwrap_or(path), &stem)?;
        fs_err::rename(path, &renamed)?;
        Ok(Some(renamed))
    }

    fn without_messages(&self, parsed: Parsed) -> Vec<u8> {
        let mut messages = parsed.messages.clone();
        for (message, going) in messages
            .iter_mut()
            .zip(self.going(&parsed))
            .filter(|(_, going)| !going.is_empty())
        {
            let kept = message
                .text
                .lines()
                .filter(|line| going != [&message.text] && !going.contains(line));
            message.text = kept.collect::<Vec<_>>().join("\n");
        }
        messages.retain(|message| !message.text.is_empty());
        // The summary may say the same in other words.
        let mut note = Note {
            messages,
            summary: None,
            last_digest: Default::default(),
            ..Note::from(parsed)
        };
        note.files.retain(|file| !self.words.has_all(file));
        note.fields
            .retain(|(name, value)| name != PART_OF || !self.words.has_all(value));
        note.render().into_bytes()
    }

    /// Someone else's file keeps every other byte.
    fn without_lines(&self, mut bytes: Vec<u8>, parsed: &Parsed) -> Vec<u8> {
        let text = files::decode(&bytes);
        let line_end = line_end(&text);
        let lines: Vec<_> = text.split(char::from(line_end)).collect();
        let mut gone = HashSet::new();
        for ((message, place), going) in parsed
            .messages
            .iter()
            .zip(&parsed.places)
            .zip(self.going(parsed))
        {
            gone.extend(place.clone().filter(|number| {
                going == [&message.text] || going.contains(&lines[*number].trim_end())
            }));
        }
        if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
            bytes = text.clone().into_bytes();
        }
        let numbered = bytes.split_inclusive(|byte| *byte == line_end).enumerate();
        numbered
            .filter(|(number, _)| !gone.contains(number))
            .flat_map(|(_, line)| line)
            .copied()
            .collect()
    }
}

/// A note's name without its date and extension.
fn subject_in(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let start = if leading_day(&stem).is_some() {
        "YYYY-MM-DD".len()
    } else {
        0
    };
    stem[start..].trim_start_matches('-').into()
}
