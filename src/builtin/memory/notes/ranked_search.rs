//! Searches the indexes of several folders, and groups the passages by note.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use indexmap::IndexMap;

use super::folder::NoteFile;
use super::found::{SHOWN_PASSAGES, SearchHit};
use super::recall::Index;
use crate::model::config::Config;

/// A note, with the speaker and text of the passages that match best.
pub type Found = (NoteFile, Vec<(String, String)>);

/// Of the answers to a question, those with less than this share of the best score are left out.
const MIN_SHARE: f32 = 0.4;

/// The notes that match in full, and those that have at least two thirds of the words.
pub fn search(config: &Config, notes: &[NoteFile], words: &str) -> (Vec<Found>, Vec<Found>) {
    let today = config
        .time_zone()
        .unwrap_or_default()
        .local(chrono::Utc::now())
        .date_naive();
    let mut hits = Vec::new();
    for dir in notes
        .iter()
        .filter_map(|note| note.path.parent())
        .collect::<BTreeSet<_>>()
    {
        let mut index = Index::new(config.places(), dir, Duration::MAX);
        let found = index.search(words, None, today).or_else(|_| {
            index = Index::in_memory(dir);
            index.search(words, None, today)
        });
        match found {
            Ok(found) => hits.extend(found.into_iter().map(|hit| (dir.join(&hit.note), hit))),
            Err(problem) => index.problems.push(problem),
        }
        for problem in index.problems {
            tracing::warn!("{problem}");
        }
    }
    hits.sort_by(|a, b| b.1.score.total_cmp(&a.1.score));
    let best = hits.first().map_or(0.0, |(_, hit)| hit.score);
    let mut by_note: IndexMap<_, Vec<SearchHit>> = IndexMap::new();
    for (path, hit) in hits
        .into_iter()
        .filter(|(_, hit)| !hit.answers_question || hit.score >= best * MIN_SHARE)
    {
        by_note.entry(path.into_os_string()).or_default().push(hit);
    }

    let notes: HashMap<_, _> = notes
        .iter()
        .map(|note| (note.path.as_os_str(), note))
        .collect();
    let mut full = Vec::new();
    let mut partial = Vec::new();
    for (path, hits) in by_note {
        let Some(note) = notes.get(&*path).copied().cloned() else {
            continue;
        };
        let passages = hits
            .iter()
            .take(SHOWN_PASSAGES)
            .map(|hit| (hit.role.clone(), hit.text.clone()))
            .collect();
        let wanted = hits[0].has_words.len();
        let found = (0..wanted)
            .filter(|word| hits.iter().any(|hit| hit.has_words[*word]))
            .count();
        if found == wanted || hits[0].answers_question {
            full.push((note, passages));
        } else if found * 3 >= wanted * 2 {
            partial.push((note, passages));
        }
    }
    (full, partial)
}
