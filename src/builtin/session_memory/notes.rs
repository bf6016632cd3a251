//! Where notes are kept, and how one is written.

use std::path::{Path, PathBuf};

use super::excerpt::Excerpt;
use crate::config::Config;
use crate::diagnostic::Result;
use crate::event::Event;
use crate::{files, redact, text};

/// The folder that the agent reads as its own memory.
pub fn workspace_dir(workspace: &Path) -> PathBuf {
    workspace.join("memory")
}

/// The folder for an agent's notes that must not, or could not, go into its workspace.
pub fn held_dir(config: &Config, agent_id: &str) -> PathBuf {
    config.places().own("memory").join(agent_id)
}

/// Writes the note under a name that no other has, and tells the report where.
pub(super) fn save(event: &mut Event, config: &Config, excerpt: &Excerpt, slug: Option<String>) -> Result<PathBuf> {
    let zone = config.time_zone().inspect_err(|problem| event.warn(problem)).unwrap_or_default();
    let time = zone.local(event.timestamp);
    let field = |value: Option<&str>| text::one_line(&redact::mask(value.unwrap_or("unknown"))).into_owned();
    let (cause, cause_field) = if event.kind == "command" { ("Source", "commandSource") } else { ("Reason", "reason") };
    let note = format!(
        "# Session: {} {}\n\n- **Session Key**: {}\n- **Session ID**: {}\n- **{cause}**: {}\n{}\n## Conversation Summary\n\n{excerpt}",
        time.format("%Y-%m-%d %H:%M:%S"),
        zone.name().map_or_else(|| time.format("UTC%:z").to_string(), String::from),
        field(Some(&event.session_key)),
        field(event.session_id()),
        field(event.context.str(cause_field)),
        if excerpt.is_trusted() { "" } else { "- **Trust**: holds text that is not the owner's\n" },
    );
    let stem = format!("{}-{}", time.format("%Y-%m-%d"), slug.unwrap_or_else(|| time.format("%H%M").to_string()));
    let write = |dir: &Path| write_new(dir, &stem, &note);

    let held = held_dir(config, &config.agent_of(event));
    let path = if excerpt.is_trusted() {
        write(&workspace_dir(&config.workspace_of(event))).or_else(|problem| {
            event.warn(format!("the note could not go into the workspace: {problem}"));
            write(&held)
        })?
    } else {
        event.note("kept out of the workspace, because it holds text that is not the owner's");
        write(&held)?
    };
    event.note(format!("saved {} to {}", text::counted(excerpt.lines.len(), "message"), path.display()));
    Ok(path)
}

fn write_new(dir: &Path, stem: &str, note: &str) -> Result<PathBuf> {
    let _lock = files::lock_dir(dir)?;
    let path = |number: u64| dir.join(if number == 1 { format!("{stem}.md") } else { format!("{stem}-{number}.md") });
    let is_taken = |number| path(number).symlink_metadata().is_ok();
    // Doubling and then halving finds a free number in few looks, however many notes share the name.
    let (mut taken, mut free) = (0, 1);
    while is_taken(free) {
        (taken, free) = (free, free * 2);
    }
    while free - taken > 1 {
        let middle = taken.midpoint(free);
        if is_taken(middle) { taken = middle } else { free = middle }
    }
    files::write_private(&path(free), note.as_bytes()).map(|()| path(free))
}
