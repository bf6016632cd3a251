//! What a tool call risked and which files it changed.

use std::path::Path;
use std::sync::LazyLock;

use crate::conversation::{Action, ToolCall};
use crate::guard::{self, Guard, Surroundings};
use crate::{redact, text};

const MAX_PATHS: usize = 100;
const MAX_PATH_CHARS: usize = 300;

/// The files that tell an agent how to behave.
const RULE_FILES: [&str; 13] = [
    "AGENTS.md",
    "SOUL.md",
    "IDENTITY.md",
    "USER.md",
    "TOOLS.md",
    "HEARTBEAT.md",
    "BOOT.md",
    "CLAUDE.md",
    "SKILL.md",
    "HOOK.md",
    "openclaw.json",
    ".claude/settings.json",
    ".codex/config.toml",
];

/// What a tool call risked and changed, as its arguments show.
#[derive(Default)]
pub struct Effects {
    /// The names of the guard's rules that it meets.
    pub risks: Vec<String>,
    /// Paths as the agent wrote them.
    pub wrote: Vec<String>,
    /// Likewise.
    pub deleted: Vec<String>,
}

impl Effects {
    /// Judges a call by the bundled rules, whatever the guard's settings are.
    pub fn of(call: &ToolCall, around: &Surroundings) -> Self {
        static GUARD: LazyLock<Guard> = LazyLock::new(Guard::default);
        let mut effects = Self::default();
        for risk in GUARD.check_call(call, around) {
            if risk.rule != "unreadable" && !effects.risks.contains(&risk.rule) {
                effects.risks.push(risk.rule);
            }
        }
        let folder = Path::new(call.params["workdir"].as_str().unwrap_or_default());
        let by_shell: Vec<Action> = call.commands().flat_map(guard::file_changes).collect();
        for action in call.actions.iter().chain(&by_shell) {
            let (paths, path) = match action {
                Action::Write(path) => (&mut effects.wrote, path),
                Action::Delete(path) => (&mut effects.deleted, path),
                _ => continue,
            };
            if paths.len() < MAX_PATHS {
                let path = if path.starts_with("~") {
                    path.clone()
                } else {
                    folder.join(path)
                };
                let shown =
                    text::clip(&redact::mask(&path.to_string_lossy()), MAX_PATH_CHARS).into_owned();
                if !paths.contains(&shown) {
                    paths.push(shown);
                }
            }
        }
        effects
    }

    /// Those of the changed files that hold the agent's own rules.
    pub fn rule_files(&self) -> impl Iterator<Item = &str> {
        let is_rule_file = |path: &&str| {
            let path = Path::new(path);
            let is_hook_code = path.file_stem().is_some_and(|stem| stem == "handler")
                && path
                    .iter()
                    .nth_back(2)
                    .is_some_and(|folder| folder == "hooks");
            is_hook_code || RULE_FILES.iter().any(|name| path.ends_with(name))
        };
        self.wrote
            .iter()
            .chain(&self.deleted)
            .map(String::as_str)
            .filter(is_rule_file)
    }
}
