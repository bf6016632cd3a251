//! The word lists in this folder's text files.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use rust_stemmers::{Algorithm, Stemmer};

static STOP: LazyLock<HashSet<&str>> =
    LazyLock::new(|| words_in(include_str!("stop.txt")).collect());

/// The lines of a list that are neither blank nor comments.
fn entries(list: &str) -> impl Iterator<Item = &str> {
    list.lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
}

fn words_in(list: &str) -> impl Iterator<Item = &str> {
    entries(list).flat_map(str::split_whitespace)
}

/// The form under which a lower-case word is indexed: `bought` and `buying` both give `buy`.
pub fn stem(word: &str) -> String {
    static IRREGULAR: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        words_in(include_str!("irregular.txt"))
            .filter_map(|entry| entry.split_once('='))
            .collect()
    });
    if !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return word.into();
    }
    Stemmer::create(Algorithm::English)
        .stem(IRREGULAR.get(word).unwrap_or(&word))
        .into()
}

/// Whether a word, or a Chinese character, only holds a sentence together.
pub fn is_stop(word: &str) -> bool {
    STOP.contains(word)
}

/// Whether a stem is so ordinary that sharing it does not show that two texts share a subject.
pub fn is_common(stemmed: &str) -> bool {
    static COMMON: LazyLock<HashSet<String>> =
        LazyLock::new(|| words_in(include_str!("common.txt")).map(stem).collect());
    COMMON.contains(stemmed)
        || stemmed.len() == 1
        || (stemmed.len() <= 2 && stemmed.bytes().all(|byte| byte.is_ascii_digit()))
}

/// The stems that a note may use where a question uses this one.
#[cfg(feature = "sqlite")]
pub fn related(stemmed: &str) -> &'static [String] {
    static RELATED: LazyLock<HashMap<String, Vec<String>>> = LazyLock::new(|| {
        let mut related: HashMap<String, Vec<String>> = HashMap::default();
        for line in entries(include_str!("related.txt")) {
            let stems = |words: &str| words.split_whitespace().map(stem).collect::<Vec<_>>();
            let (synonyms, examples) = line.split_once('>').unwrap_or((line, ""));
            let synonyms = stems(synonyms);
            let all = [synonyms.clone(), stems(examples)].concat();
            for synonym in synonyms {
                let others = all
                    .iter()
                    .filter(|other| **other != synonym)
                    .cloned()
                    .collect::<Vec<_>>();
                related.entry(synonym).or_default().extend(others);
            }
        }
        related
    });
    RELATED.get(stemmed).map_or(&[], Vec::as_slice)
}
