//! Says what the guard makes of a command.

use std::path::Path;

use serde::Serialize;
use serde_json::json;

use super::installation::Installation;
use crate::base::diagnostic::Result;
use crate::base::language::Language;
use crate::builtin::RequireConfirmationSettings;
use crate::builtin::guard::hook::owners_rules::OwnersRules;
use crate::builtin::guard::{Guard, Keywords, Risk};
use crate::hosts::known::CODING_HOSTS;
use crate::model::effects::Call;
use crate::model::event::Event;
use crate::model::hook::Context;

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
    let project = installation
        .project
        .as_ref()
        .map(|dir| dir.to_string_lossy());
    let session = super::guardian::main_session(installation);
    let event = Event::before_tool_call(session, "exec", json!({"command": command}))
        .with("agentId", installation.agent_id.as_str())
        .with("project", project)
        .with("cwd", folder.to_string_lossy());
    let call = Call::of_command(command, &Context::new(config.clone()).surroundings(&event));
    let keywords = (!settings.keywords.is_empty()).then(|| Keywords::new(&settings.keywords));
    let broken_rules = if settings.enforces_rules {
        broken_rules(installation, &call, event)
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

/// In a project, the instruction files of both coding hosts count.
fn broken_rules(installation: &Installation, call: &Call, event: Event) -> Vec<String> {
    let plain = Context::new(installation.config.clone());
    let contexts = if installation.project.is_some() {
        CODING_HOSTS
            .iter()
            .map(|host| plain.clone().with_adapter(**host))
            .collect()
    } else {
        vec![plain]
    };
    let mut quotes = Vec::new();
    for cx in &contexts {
        let mut rules = OwnersRules::of(&event, cx);
        rules.leave_no_trace();
        quotes.extend(
            rules
                .broken_by(call, &mut event.clone())
                .iter()
                .map(|ban| rules.quote(ban, &event, Language::En).0),
        );
    }
    quotes.sort();
    quotes.dedup();
    quotes
}
