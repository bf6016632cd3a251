//! Says what the guard makes of a command.

use std::path::Path;

use serde::Serialize;

use super::installation::Installation;
use crate::builtin::RequireConfirmationSettings;
use crate::diagnostic::Result;
use crate::event::Event;
use crate::guard::{Guard, Keywords, Risk, Surroundings};

/// The result of [`explain_command`].
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Explanation {
    /// The rules that the command meets.
    pub risks: Vec<Risk>,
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
    let event = Event::new("", "")
        .with("agentId", installation.agent_id.as_str())
        .with("project", project);
    let around = Surroundings {
        folder: Some(folder.into()),
        ..Surroundings::of(&event, config)
    };
    let keywords = (!settings.keywords.is_empty()).then(|| Keywords::new(&settings.keywords));
    Ok(Explanation {
        risks: Guard::new(settings.policy).check_command(command, &around),
        keyword: keywords.and_then(|keywords| keywords.about_command(command)),
        rules_are_on: settings.uses_rules && hook.standing.runs(),
    })
}
