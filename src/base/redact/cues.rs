//! Spares compiling a pattern that cannot match. Compiling is most of what masking costs a short-lived process.

use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use regex::Regex;

use crate::base::pattern;

/// The cue `*` is a run of so many letters, digits, `_` and `-`.
const LONG_RUN: usize = 24;

/// A pattern with its cues: texts in lower case, parted by `|`, of which every match has one.
pub struct Cued {
    cues: &'static str,
    pub source: String,
    regex: OnceLock<Regex>,
}

impl Cued {
    pub fn new(cues: &'static str, source: String) -> Self {
        Self {
            cues,
            source,
            regex: OnceLock::new(),
        }
    }

    pub fn for_text(&self, lower: &str) -> Option<&Regex> {
        has_cue(lower, self.cues).then(|| {
            self.regex
                .get_or_init(|| pattern::compile(&format!("(?-u){}", self.source)))
        })
    }
}

fn has_cue(lower: &str, cues: &str) -> bool {
    let has_long_run = || {
        lower
            .as_bytes()
            .split(|byte| !byte.is_ascii_alphanumeric() && !b"_-".contains(byte))
            .any(|run| run.len() >= LONG_RUN)
    };
    cues.split('|').any(|cue| {
        if cue == "*" {
            has_long_run()
        } else {
            lower.contains(cue)
        }
    })
}

/// Whether a pattern with these cues, and with Chinese words too, may match.
pub fn may_match(text: &str, cues: &str) -> bool {
    is_busy(text) || !text.is_ascii() || has_cue(&text.to_ascii_lowercase(), cues)
}

/// Whether this process has had so much text, this included, that compiled patterns are quicker than cues.
pub fn is_busy(text: &str) -> bool {
    const ENOUGH_BYTES: usize = 256 << 10;
    /// What a look costs besides its text.
    const BYTES_PER_LOOK: usize = 100;
    static SEEN: AtomicUsize = AtomicUsize::new(0);
    let bytes = text.len() + BYTES_PER_LOOK;
    SEEN.load(Relaxed) > ENOUGH_BYTES || SEEN.fetch_add(bytes, Relaxed) + bytes > ENOUGH_BYTES
}
