//! What the operator adds to the rules, and exempts from them.

use super::rules::{GuardRule, GuardRules};
use crate::language::Language;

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

pub fn rulebook(setting: &str, patterns: &[String]) -> GuardRules {
    let rule = |pattern: &String| GuardRule {
        name: setting.into(),
        reason: Language::En.fill("matches-setting", &[pattern]),
        zh: Language::Zh.fill("matches-setting", &[pattern]),
        // Rules meet the program that `sudo` starts.
        commands: pattern.trim().trim_start_matches("sudo ").into(),
        ..GuardRule::default()
    };
    GuardRules::new(patterns.iter().map(rule).collect())
}
