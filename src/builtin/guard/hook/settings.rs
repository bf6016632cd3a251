//! The guard's settings.

use crate::base::diagnostic::Diagnostic;
use crate::base::text;
use crate::builtin::guard::{Guard, Policy};
use crate::model::config::{CONFIRMATION_KEY, Config, Settings};

/// How require-confirmation works.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RequireConfirmationSettings {
    /// Whether the bundled rules and the policy apply. Without them, only keywords do.
    pub uses_rules: bool,
    /// The operator's own rules and exemptions.
    pub policy: Policy,
    /// Whether a call that breaks one of the owner's own rules is asked about.
    pub enforces_rules: bool,
    /// Block a tool call, rather than ask about it.
    pub refuses: bool,
    /// Words to ask about, in messages and in tool calls.
    pub keywords: Vec<String>,
}

impl Default for RequireConfirmationSettings {
    fn default() -> Self {
        Self {
            uses_rules: true,
            enforces_rules: true,
            policy: Policy::default(),
            refuses: false,
            keywords: Vec::new(),
        }
    }
}

impl RequireConfirmationSettings {
    /// Reads the hook's entry, and the keywords beside it.
    pub fn read(settings: &mut Settings) -> Self {
        let keywords = keywords(settings.config(), &mut Vec::new());
        let mode = settings
            .get::<String>("mode", MODES)
            .map(|mode| mode.trim().to_lowercase());
        if !matches!(mode.as_deref(), None | Some("ask" | "refuse")) {
            settings.refuse("mode", MODES);
        }
        // The rules read this themselves, since it counts in either hook's entry.
        settings.flag("llmReview");
        // Keywords switch the hook on by themselves, and must not bring the rules along.
        let uses_rules = keywords.is_empty() || settings.flag("enabled") == Some(true);
        Self {
            uses_rules,
            enforces_rules: settings.flag("enforceRules").unwrap_or(uses_rules),
            policy: policy(settings),
            refuses: mode.as_deref() == Some("refuse"),
            keywords,
        }
    }
}

const MODES: &str = r#""ask" or "refuse""#;

fn policy(settings: &mut Settings) -> Policy {
    let policy = Policy {
        guard_commands: settings.strings("guardCommands"),
        guard_paths: settings.strings("guardPaths"),
        allow_commands: settings.strings("allowCommands"),
        allow_paths: settings.strings("allowPaths"),
        allow_rules: settings.strings("allowRules"),
    };
    for name in &policy.allow_rules {
        if Guard::rules().all(|(rule, _)| rule != name) {
            let meant = text::closest(name, Guard::rules().map(|(rule, _)| rule));
            let hint = meant.map_or("`clawhooks guard` lists them".into(), text::did_you_mean);
            settings.refuse_item("allowRules", name, &format!("the name of a rule; {hint}"));
        }
    }
    policy
}

/// The keywords from every place where they may be set. It adds what is wrong with those settings.
pub fn keywords(config: &Config, problems: &mut Vec<Diagnostic>) -> Vec<String> {
    let mut keywords = Vec::new();
    for (mut path, _) in config.stage_values(CONFIRMATION_KEY) {
        path.pop();
        let mut section = Settings::new(config, path.join("."), config.get(&path));
        for list in section.strings(CONFIRMATION_KEY[1]) {
            let words = list.split([',', '，']).map(str::trim);
            keywords.extend(words.filter(|word| !word.is_empty()).map(String::from));
        }
        problems.extend(section.problems(false));
    }
    keywords
}
