//! Judges an overwrite, by `>`, by a program that copies or by a tool: does it keep most of what is there?

use std::collections::HashMap;
use std::path::Path;

use crate::base::files;
use crate::base::language::{Language, Text};
use crate::model::effects::disk::Disk;
use crate::model::effects::{NewContent, UNKNOWN};

const MAX_COMPARED_BYTES: u64 = 4 << 20;
/// A smaller file is a placeholder itself.
const MIN_CONTENT_BYTES: usize = 100;

pub fn loses_most(path: &Path, new: &NewContent, disk: &Disk) -> bool {
    if !disk.can_look() {
        return true;
    }
    let Some(old) = text_of(path) else {
        return true;
    };
    match new {
        NewContent::Text(text) => old.len() >= MIN_CONTENT_BYTES && !keeps_most(&old, text),
        NewContent::File(source) => text_of(source).is_none_or(|text| !keeps_most(&old, &text)),
    }
}

pub fn described(path: &Path, new: &NewContent, disk: &Disk, language: Language) -> String {
    let shown = disk.shown(path);
    match (path.metadata(), new) {
        (Ok(old), NewContent::Text(text)) if old.is_file() && text.contains(UNKNOWN) => {
            language.fill(Text::HasBytes, &[&shown, &old.len()])
        }
        (Ok(old), NewContent::Text(text)) if old.is_file() => {
            let bytes = language.count(Text::Bytes, text.len());
            language.fill(Text::ReplacedBytes, &[&old.len(), &shown, &bytes])
        }
        _ => shown,
    }
}

fn text_of(file: &Path) -> Option<String> {
    if !file.is_file() {
        return None;
    }
    let bytes = files::read_bytes(file, MAX_COMPARED_BYTES).ok()??;
    Some(String::from_utf8_lossy(&bytes).into())
}

/// Compares pairs of words, so that new line breaks or a new order lose nothing.
fn keeps_most(old: &str, new: &str) -> bool {
    let words = |text| {
        str::split(text, |c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
    };
    let (old_words, new_words) = (words(old), words(new));
    if old_words.len() < 2 {
        return new.contains(old.trim());
    }
    let mut available: HashMap<&[&str], usize> = HashMap::new();
    for pair in new_words.windows(2) {
        *available.entry(pair).or_default() += 1;
    }
    let mut kept = 0;
    for pair in old_words.windows(2) {
        if let Some(count) = available.get_mut(pair).filter(|count| **count > 0) {
            *count -= 1;
            kept += 1;
        }
    }
    kept * 2 >= old_words.len() - 1
}
