//! The guardian's settings.

use crate::model::config::Settings;

/// Below this, our own framing would leave no room.
const LEAST_MAX_CHARS: usize = 1000;

/// The settings of [`CompactGuardian`](crate::builtin::CompactGuardian).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CompactGuardianSettings {
    /// The most that one prompt is given.
    pub max_chars: usize,
    /// A snapshot that is unused for this long is deleted.
    pub keep_days: usize,
    /// Whether the host's model picks the rules and writes their checks, where the host offers it.
    pub llm_review: bool,
}

impl Default for CompactGuardianSettings {
    fn default() -> Self {
        Self {
            max_chars: 4000,
            keep_days: 30,
            llm_review: true,
        }
    }
}

impl CompactGuardianSettings {
    pub(crate) fn read(settings: &mut Settings) -> Self {
        let default = Self::default();
        let mut max_chars = settings.count("maxChars").unwrap_or(default.max_chars);
        if max_chars < LEAST_MAX_CHARS {
            settings.refuse("maxChars", &format!("at least {LEAST_MAX_CHARS}"));
            max_chars = default.max_chars;
        }
        Self {
            max_chars,
            keep_days: settings.count("keepDays").unwrap_or(default.keep_days),
            llm_review: settings.flag("llmReview").unwrap_or(default.llm_review),
        }
    }
}
