//! Works out what forgetting a note, or some words, takes from the notes, and takes it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::folder::{self, NoteFile};
use super::forgotten::Forgotten;
use super::language::words;
use super::message::Role;
use super::note::{MAX_READ_BYTES, Note, PART_OF};
use super::parse::{Parsed, leading_day, line_end};
use crate::config::Places;
use crate::diagnostic::{Diagnostic, Result};
use crate::files;

/// A shorter text may be found in a removed message by chance.
const MIN_QUOTE_BYTES: usize = 12;

/// What is to be forgotten.
#[derive(Debug, Default, Serialize)]
pub struct Removal {
    /// The notes that lose something.
    pub notes: Vec<NoteRemoval>,
    /// Text with all of these goes. Empty if whole notes were named.
    #[serde(skip)]
    terms: Vec<String>,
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
    /// `target` is the name of one of the notes, or else words. Nothing is changed yet.
    pub fn plan(notes: &[NoteFile], target: &str) -> Result<Self> {
        let target = target.trim();
        let starts_like_name = leading_day(target).is_some()
            && target.len() > "YYYY-MM-DD".len()
            && !target.contains(' ');
        if !starts_like_name
            && !target.ends_with(".md")
            && !notes.iter().any(|note| note.is_named(target))
        {
            return Self::of_words(notes, target);
        }
        let named = folder::find(notes, Some(target))?;
        let mut paths = vec![named.path.clone()];
        for held in notes
            .iter()
            .filter(|note| note.held && note.agent == named.agent && !named.held)
        {
            if Parsed::of(&folder::read(held)?).field(PART_OF) == Some(&named.name) {
                paths.push(held.path.clone());
            }
        }
        Self::of_files(paths)
    }

    /// The removal of these whole notes.
    pub(crate) fn of_files(paths: Vec<PathBuf>) -> Result<Self> {
        let mut removal = Self::default();
        for path in paths {
            if let Some(text) = files::read_text(&path, MAX_READ_BYTES)? {
                let messages = Parsed::of(&text)
                    .messages
                    .into_iter()
                    .map(|message| message.text)
                    .collect();
                removal.notes.push(NoteRemoval {
                    path,
                    whole: true,
                    messages,
                    renamed_to: None,
                });
            }
        }
        Ok(removal)
    }

    fn of_words(notes: &[NoteFile], target: &str) -> Result<Self> {
        let mut removal = Self {
            notes: Vec::new(),
            terms: words::terms(target),
        };
        if removal.terms.is_empty() {
            return Err(Diagnostic::new("these words are in nearly every message")
                .fix("name a note, or more telling words"));
        }
        for note in notes {
            let parsed = Parsed::of(&folder::read(note)?);
            let going = parsed
                .messages
                .iter()
                .flat_map(|message| removal.going(&message.role, &message.text));
            let mut messages: Vec<String> = going.map(String::from).collect();
            let whole = !messages.is_empty()
                && messages
                    .iter()
                    .eq(parsed.messages.iter().map(|message| &message.text));
            messages.extend(
                parsed
                    .summary
                    .into_iter()
                    .chain(parsed.files)
                    .filter(|text| removal.has_words(text)),
            );
            if !messages.is_empty() || removal.has_words(&subject_in(&note.path)) {
                removal.notes.push(NoteRemoval {
                    path: note.path.clone(),
                    whole,
                    messages,
                    renamed_to: None,
                });
            }
        }
        Ok(removal)
    }

    /// The parts of a message that go: all of it, or of a hand-written paragraph the lines with the words.
    fn going<'t>(&self, role: &Role, text: &'t str) -> Vec<&'t str> {
        if !self.has_words(text) {
            return Vec::new();
        }
        let lines: Vec<_> = text.lines().filter(|line| self.has_words(line)).collect();
        if matches!(role, Role::Written(_)) && !lines.is_empty() {
            lines
        } else {
            vec![text]
        }
    }

    fn has_words(&self, text: &str) -> bool {
        let terms = words::terms(text);
        !self.terms.is_empty() && self.terms.iter().all(|term| terms.contains(term))
    }

    /// Whether a text that is stored elsewhere has the words, or quotes a message that goes.
    pub(crate) fn covers(&self, text: &str) -> bool {
        let quote = text.trim().trim_matches('…');
        let mut messages = self.notes.iter().flat_map(|note| &note.messages);
        let is_quoted = |message: &String| {
            (quote.len() >= MIN_QUOTE_BYTES && message.contains(quote))
                || (message.len() >= MIN_QUOTE_BYTES && text.contains(message.as_str()))
        };
        self.has_words(text) || messages.any(is_quoted)
    }

    /// Removes it from the notes and their indexes, for good.
    pub(crate) fn apply(&mut self, places: &Places) -> Result<()> {
        Forgotten::add(
            places,
            &self.terms,
            self.notes.iter().flat_map(|note| &note.messages),
        )?;
        for index in 0..self.notes.len() {
            let path = self.notes[index].path.clone();
            if self.notes[index].whole {
                files::remove(&path)?;
            } else {
                self.notes[index].renamed_to = self.rewrite(&path)?;
            }
        }
        // Deleting the files is the one sure way to leave no bytes. That covers notes that were deleted by hand, too.
        for file in files::list_dir(&folder::index_dir(places))? {
            files::remove(&file)?;
        }
        Ok(())
    }

    /// Gives the new path, if the name had to change too.
    fn rewrite(&self, path: &Path) -> Result<Option<PathBuf>> {
        let Some(bytes) = files::read_bytes(path, MAX_READ_BYTES)? else {
            return Ok(None);
        };
        let parsed = Parsed::of(&files::decode(&bytes));
        let content = if Note::is_ours(&parsed) {
            self.without_messages(parsed)
        } else {
            self.without_lines(bytes, &parsed)
        };

        let subject = subject_in(path);
        let is_clean = |word: &&str| {
            !words::terms(word)
                .iter()
                .any(|term| self.terms.contains(term) && term.chars().count() > 1)
        };
        let kept: Vec<_> = subject.split('-').filter(is_clean).collect();
        if kept.len() == subject.split('-').count() {
            return files::rewrite(path, &content).map(|()| None);
        }
        let day = leading_day(files::file_name(path)).map(|day| day.to_string());
        let subject = if kept.is_empty() {
            "note".into()
        } else {
            kept.join("-")
        };
        let stem = day.map_or(subject.clone(), |day| format!("{day}-{subject}"));
        let renamed = folder::write_new(path.parent().unwrap_or(path), &stem, &content)?;
        files::remove(path)?;
        Ok(Some(renamed))
    }

    fn without_messages(&self, parsed: Parsed) -> Vec<u8> {
        let mut note = Note::from(parsed);
        for message in &mut note.messages {
            let going = self.going(&message.role, &message.text);
            if !going.is_empty() {
                let kept = message
                    .text
                    .lines()
                    .filter(|line| going != [&message.text] && !going.contains(line));
                message.text = kept.collect::<Vec<_>>().join("\n");
            }
        }
        note.messages.retain(|message| !message.text.is_empty());
        note.files.retain(|file| !self.has_words(file));
        note.fields
            .retain(|(name, value)| name != PART_OF || !self.has_words(value));
        // It may say the same in other words.
        note.summary = None;
        note.render().into_bytes()
    }

    /// Someone else's file keeps every other byte.
    fn without_lines(&self, mut bytes: Vec<u8>, parsed: &Parsed) -> Vec<u8> {
        let text = files::decode(&bytes);
        let line_end = line_end(&text);
        let lines: Vec<_> = text.split(char::from(line_end)).collect();
        let mut gone = HashSet::new();
        for (message, place) in parsed.messages.iter().zip(&parsed.places) {
            let going = self.going(&message.role, &message.text);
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
