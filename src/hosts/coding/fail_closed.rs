//! Knows whether a guard is on when nothing else works. The hosts let a call run if its hook fails.
//!
//! A marker file stands for each guarded stage, so that even the shell line in the host's settings can look.

use std::path::PathBuf;

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::{files, redact};
use crate::model::claude_protocol::{HookEvent, Output, Permission};
use crate::model::config::Places;
use crate::model::event::Stage;
use crate::runtime::Runtime;

const GUARDS: [(HookEvent, Stage); 3] = [
    (HookEvent::PreSkillShellCommand, Stage::BeforeToolCall),
    (HookEvent::PreToolUse, Stage::BeforeToolCall),
    (HookEvent::UserPromptSubmit, Stage::PreProcess),
];

fn stage(event: HookEvent) -> Option<Stage> {
    GUARDS
        .into_iter()
        .find(|(guarded, _)| *guarded == event)
        .map(|(_, stage)| stage)
}

/// The file that exists while a guard is on for this event.
pub fn marker(places: &Places, event: HookEvent) -> Option<PathBuf> {
    Some(
        places
            .own("hosts")
            .join(format!("guarded-{}", stage(event)?.key())),
    )
}

/// Brings the markers up to date. A config that has gone blank under a guard is an error.
pub fn note_guards(runtime: &Runtime) -> Result<()> {
    let config = runtime.config();
    for (event, stage) in GUARDS {
        let Some(marker) = marker(config.places(), event) else {
            continue;
        };
        match (runtime.guards(stage), marker.exists()) {
            (false, true) if config.is_blank => {
                let problem = Diagnostic::new("the file is missing or empty")
                    .in_file(config.places().config_file());
                return Err(problem.fix("put it back; to switch everything off, write {} in it"));
            }
            // The guard's own answer counts, whether or not the disk takes this.
            (true, false) => files::write_private(&marker, b"")
                .unwrap_or_else(|problem| tracing::warn!("{problem}")),
            (false, true) => files::remove(&marker)?,
            _ => {}
        }
    }
    Ok(())
}

/// The answer when we have failed: a denial if a guard is on, and otherwise a notice.
pub fn after_failure(problem: &Diagnostic, event: HookEvent, places: &Places) -> Output {
    let problem = redact::mask(&problem.to_string()).into_owned();
    let mut output = Output::default();
    if marker(places, event).is_some_and(|marker| marker.exists())
        || is_guard_mentioned(places, event)
    {
        output.permission = Some((
            Permission::Deny,
            format!("Blocked because clawhooks could not run its guards: {problem}"),
        ));
    } else {
        output.tell(&format!("clawhooks: {problem}"));
    }
    output
}

/// A guard may have been switched on since the last event, by the very edit that broke the config.
fn is_guard_mentioned(places: &Places, event: HookEvent) -> bool {
    regex!(SWITCHED_OFF = r#"require-confirmation["']?\s*:\s*\{[^{}]*?enabled["']?\s*:\s*false"#);
    let Some(stage) = stage(event) else {
        return false;
    };
    let mut words = vec![stage.key(), "requireConfirmation"];
    if stage == Stage::BeforeToolCall {
        words.push("require-confirmation");
    }
    [places.config_file().into(), places.own("guards.json")]
        .iter()
        .any(|path: &PathBuf| {
            let text = files::read_text(path, 8 << 20)
                .ok()
                .flatten()
                .unwrap_or_default();
            let text = SWITCHED_OFF.replace_all(&text, "");
            words.iter().any(|word| text.contains(word))
        })
}
