//! What the operator adds to the rules, and exempts from them.

use super::rules::GuardRule;
use crate::base::language::{Language, Text};
use crate::model::effects::shell::program_name;

/// The operator's own rules and exemptions. `docs/guard.md` describes the patterns.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Policy {
    /// Commands and tools to ask about as well.
    pub guard_commands: Vec<String>,
    /// Paths whose deletion or change is always asked about.
    pub guard_paths: Vec<String>,
    /// Commands and tools that are never asked about.
    pub allow_commands: Vec<String>,
    /// Paths that may be deleted or overwritten.
    pub allow_paths: Vec<String>,
    /// The names of bundled rules that are off.
    pub allow_rules: Vec<String>,
}

/// One pattern of `guardCommands` or `allowCommands`, with the texts that make it a rule.
pub struct OwnPattern {
    command: String,
    reason: String,
    zh: String,
}

impl OwnPattern {
    pub fn new(pattern: &str) -> Self {
        // Rules meet the program that `sudo` starts.
        let command = pattern.trim().trim_start_matches("sudo ");
        let (programs, arguments) = command
            .split_once(char::is_whitespace)
            .unwrap_or((command, ""));
        let programs: Vec<_> = programs.split('|').map(program_name).collect();
        Self {
            command: format!("{} {arguments}", programs.join("|")),
            reason: Language::En.fill(Text::MatchesSetting, &[&pattern]),
            zh: Language::Zh.fill(Text::MatchesSetting, &[&pattern]),
        }
    }

    pub fn as_rule(&self, setting: &'static str) -> GuardRule<'_> {
        GuardRule {
            name: setting,
            reason: &self.reason,
            zh: &self.zh,
            commands: &self.command,
            ..GuardRule::default()
        }
    }
}
