//! Says what the guard makes of a command.

use std::path::Path;

use serde::Serialize;
use serde_json::json;

use super::installation::Installation;
use super::place::Place;
use crate::base::diagnostic::Result;
use crate::base::language::Language;
use crate::builtin::RequireConfirmationSettings;
use crate::builtin::guard::{Guard, Keywords, Risk};
use crate::builtin::rules::check::Step;
use crate::builtin::rules::enforce::{self, Breach, Judge};
use crate::model::effects::Call;

/// The result of [`explain_command`].
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Explanation {
    /// The rules that the command meets.
    pub risks: Vec<Risk>,
    /// The owner's own rules that it breaks, each quoted with where it is from.
    pub broken_rules: Vec<String>,
    /// Why the operator's keywords would ask, if they would.
    pub keyword: Option<String>,
    /// Whether the rules are switched on.
    pub rules_are_on: bool,
}

/// Judges a shell command as if it ran in `folder`, with the operator's settings. It is not run.
pub fn explain_command(
    installation: &Installation,
    command: &str,
    folder: &Path,
) -> Result<Explanation> {
    let config = &installation.config;
    let inventory = installation.inventory();
    let hook = inventory.find("require-confirmation")?;
    let settings = RequireConfirmationSettings::read(&mut hook.found.settings(config));
    let place = Place::of(installation, None, folder);
    let event = place
        .event("before_tool_call")
        .with("toolName", "exec")
        .with("params", json!({"command": command}));
    let call = Call::of_command(command, &place.cx().surroundings(&event));
    let keywords = (!settings.keywords.is_empty()).then(|| Keywords::new(&settings.keywords));
    let broken_rules = if settings.enforces_rules {
        broken_rules(&place, &call)
    } else {
        Vec::new()
    };
    Ok(Explanation {
        broken_rules,
        risks: Guard::new(settings.policy).check(&call, Language::En),
        keyword: keywords.and_then(|keywords| keywords.about_command(command)),
        rules_are_on: settings.uses_rules && hook.standing.runs(),
    })
}

/// A rule with `needs` counts as broken, since nothing has run before the command.
fn broken_rules(place: &Place, call: &Call) -> Vec<String> {
    let steps = Step::all_of(call);
    let all = place.rules(&Judge::folders_of(&steps));
    let breaches = Judge {
        all: &all,
        steps: &steps,
    }
    .breaches(Default::default);
    let quote = |breach: &Breach| {
        enforce::quote_for_person(
            breach.rule,
            &all,
            &place.event("before_tool_call"),
            place.cx(),
        )
    };
    let mut quotes: Vec<_> = breaches.iter().map(quote).collect();
    quotes.dedup();
    quotes
}
