//! session-memory's settings.

use std::time::Duration;

use glob::{MatchOptions, Pattern};

use crate::model::config::Settings;

/// The settings of [`SessionMemory`](super::SessionMemory).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SessionMemorySettings {
    /// How many of the newest messages a note keeps. `None` keeps all.
    pub messages: Option<usize>,
    /// Whether the model is given the handoff, and passages of earlier notes.
    pub recall: bool,
    /// Patterns of session keys that get no note, such as `*:group:*`.
    pub exclude: Vec<String>,
    /// Whether the host's model names the note.
    pub llm_slug: bool,
    /// Whether the host's model adds a summary.
    pub llm_summary: bool,
    /// A model to use in place of the agent's own.
    pub model: Option<String>,
    /// How long to wait for the model, or for a first index of many notes.
    pub wait: Duration,
}

impl Default for SessionMemorySettings {
    fn default() -> Self {
        Self {
            messages: None,
            recall: true,
            exclude: Vec::new(),
            llm_slug: false,
            llm_summary: false,
            model: None,
            wait: Duration::from_secs(10),
        }
    }
}

impl SessionMemorySettings {
    pub(super) fn read(settings: &mut Settings) -> Self {
        let default = Self::default();
        let exclude = settings.strings("exclude");
        if exclude.iter().any(|pattern| Pattern::new(pattern).is_err()) {
            settings.refuse(
                "exclude",
                r#"patterns such as "*:group:*"; until then, no session gets a note"#,
            );
        }
        Self {
            // A slow model must leave time to write the note.
            wait: settings
                .duration("timeoutMs")
                .map_or(default.wait, |deadline| default.wait.min(deadline / 2)),
            messages: settings.count("messages"),
            recall: settings.flag("recall").unwrap_or(default.recall),
            exclude,
            llm_slug: settings.flag("llmSlug").unwrap_or(default.llm_slug),
            llm_summary: settings.flag("llmSummary").unwrap_or(default.llm_summary),
            model: settings.get("model", "a model's name"),
        }
    }

    /// A pattern that cannot be read excludes everything, since it was meant to keep something private.
    pub(super) fn excludes(&self, session_key: &str) -> bool {
        let options = MatchOptions {
            case_sensitive: false,
            ..MatchOptions::new()
        };
        self.exclude.iter().any(|pattern| {
            Pattern::new(pattern).map_or(true, |pattern| pattern.matches_with(session_key, options))
        })
    }
}
