//! Chooses the parts of a very long turn that are scored. The rest is nearly always pasted matter.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

/// Matching case keeps the search fast, and tells "Don't touch it" from "I don't know".
static CUES: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let cues = "Never |never |NEVER |Always |always |Don't |Don’t |Do not |DO NOT |ease don|ease do not|rom now on|\
                oing forward|sk me |I prefer|y the way|btw|不要|别再|禁止|以后|今后|一律|先问|记住";
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .build(cues.split('|'))
        .expect("the cues are few")
});
/// How many bytes on each side of a cue are read, and how many cues of one turn.
const AROUND_CUE: usize = 400;
const MAX_CUES: usize = 200;

/// The first and last `edge` bytes of a text, and the surroundings of each cue between them.
pub fn regions(text: &str, edge: usize) -> Vec<Range<usize>> {
    let tail = text.len() - edge..text.len();
    let cues = CUES
        .find_iter(text)
        .filter(|cue| (edge..tail.start).contains(&cue.start()))
        .take(MAX_CUES);
    let around = cues.map(|cue| cue.start().saturating_sub(AROUND_CUE)..cue.end() + AROUND_CUE);
    let mut regions: Vec<Range<usize>> = Vec::new();
    for next in std::iter::once(0..edge).chain(around).chain([tail.clone()]) {
        let next = text.floor_char_boundary(next.start)..text.ceil_char_boundary(next.end);
        match regions.last_mut() {
            Some(last) if next.start <= last.end => last.end = last.end.max(next.end),
            _ => regions.push(next),
        }
    }
    regions
}
