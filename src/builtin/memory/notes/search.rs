//! Searches notes for a person: by words, or by a question.

use regex::{Regex, RegexBuilder};

use super::folder::{NoteFile, read};
use super::found::SHOWN_PASSAGES;
use super::parse::Parsed;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::text;
use crate::model::config::Config;

const SHOWN_CHARS: usize = 200;

/// The notes that answer a question, or that have all of these words in any form, the best first.
///
/// If none has, those that contain them as written, even inside other words. Failing that, those with most of them.
pub fn search(
    config: &Config,
    notes: &[NoteFile],
    words: &str,
    limit: usize,
) -> Result<Vec<NoteFile>> {
    let finders = words
        .split_whitespace()
        .map(finder)
        .collect::<Result<Vec<_>>>()?;
    let (mut found, partial) = ranked(config, notes, words, &finders, limit);
    if found.is_empty() {
        found = notes
            .iter()
            .filter_map(|note| containing(note, &finders))
            .take(limit)
            .collect();
    }
    if found.is_empty() {
        found = partial;
    }
    Ok(found)
}

/// The notes that match in full, and those that match in part.
#[cfg(feature = "sqlite")]
fn ranked(
    config: &Config,
    notes: &[NoteFile],
    words: &str,
    finders: &[Regex],
    limit: usize,
) -> (Vec<NoteFile>, Vec<NoteFile>) {
    let with_matches = |(mut note, passages): super::ranked_search::Found| {
        note.matches = passages
            .iter()
            .map(|(speaker, text)| shown(speaker, text, finders))
            .collect();
        note
    };
    let (full, partial) = super::ranked_search::search(config, notes, words);
    (
        full.into_iter().take(limit).map(with_matches).collect(),
        partial.into_iter().take(limit).map(with_matches).collect(),
    )
}

/// Without SQLite there is no index.
#[cfg(not(feature = "sqlite"))]
fn ranked(
    _: &Config,
    _: &[NoteFile],
    _: &str,
    _: &[Regex],
    _: usize,
) -> (Vec<NoteFile>, Vec<NoteFile>) {
    Default::default()
}

fn finder(word: &str) -> Result<Regex> {
    RegexBuilder::new(&regex::escape(word))
        .case_insensitive(true)
        .build()
        .map_err(Diagnostic::new)
}

fn containing(note: &NoteFile, finders: &[Regex]) -> Option<NoteFile> {
    let content = read(note)
        .inspect_err(|problem| tracing::warn!("{problem}"))
        .ok()?;
    let messages = Parsed::of(&content).messages;
    let is_found = |finder: &Regex| {
        finder.is_match(&note.name)
            || finder.is_match(&content)
            || messages
                .iter()
                .any(|message| finder.is_match(&message.text))
    };
    if !finders.iter().all(is_found) {
        return None;
    }
    let matching = messages
        .iter()
        .filter(|message| finders.iter().any(|finder| finder.is_match(&message.text)));
    let mut note = note.clone();
    note.matches = matching
        .take(SHOWN_PASSAGES)
        .map(|message| shown(&message.speaker(), &message.text, finders))
        .collect();
    Some(note)
}

/// One line of plain text, which starts a little before the longest word that is found.
fn shown(speaker: &str, passage: &str, finders: &[Regex]) -> String {
    let line = passage
        .split_ascii_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    let found = finders
        .iter()
        .filter_map(|finder| finder.find(&line))
        .max_by_key(|found| found.len());
    let start = match found {
        Some(found) if line[..found.end()].chars().count() >= SHOWN_CHARS => {
            line.floor_char_boundary(found.start().saturating_sub(SHOWN_CHARS / 2))
        }
        _ => 0,
    };
    format!(
        "{speaker}: {}{}",
        if start > 0 { "…" } else { "" },
        text::one_line(&text::clip(&line[start..], SHOWN_CHARS))
    )
}
