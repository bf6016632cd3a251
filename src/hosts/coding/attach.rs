//! Puts us into a host's hook settings, and takes us out again.

use serde::{Deserialize, Serialize};

use super::entries::{HookSettings, our_command};
use super::host::CodingHost;
use super::{commands, fail_closed};
use crate::base::diagnostic::Result;
use crate::base::files;
use crate::base::text::digest;
use crate::hosts::openclaw;
use crate::model::config::Places;
use crate::model::store::{Scope, Stored};

/// The file before `attach`, so that `detach` can give back its very bytes.
#[derive(Serialize, Deserialize)]
struct Backup {
    /// `None` if there was no file.
    text: Option<String>,
    /// The digest of what we left. Once the user has edited that, `text` is out of date.
    written: String,
}

impl Stored for Backup {
    const NAME: &str = "attached";
    const VERSION: u32 = 1;
}

/// Whether `attach` was run for this state folder.
pub fn is_attached(host: &CodingHost, places: &Places) -> bool {
    host.store(places).has::<Backup>(Scope::Installation)
}

/// Gives one line for each change.
pub fn attach(host: &CodingHost, places: &Places, dry_run: bool) -> Result<Vec<String>> {
    let _lock = if dry_run {
        None
    } else {
        Some(files::lock_dir(&host.state_dir(places))?)
    };
    let mut settings = HookSettings::read(host)?;
    settings.check_syntax()?;
    if settings.other_host().is_some() {
        settings = settings.cleared()?;
    }
    let outdated = settings.outdated(places)?;
    let mut changes = Vec::new();
    for (event, entry) in &outdated {
        let verb = if settings.ours(*event).is_some() {
            "update our"
        } else {
            "append a"
        };
        let command = entry["command"]
            .as_str()
            .and_then(|command| command.split(" || ").next())
            .unwrap_or_default();
        changes.push(format!(
            "{verb} {} hook in {}: {command}",
            event.name(),
            settings.path.display()
        ));
    }
    let text = settings.with(outdated)?;
    let has_entries = changes.is_empty();
    changes.extend(commands::install(host, &our_command(places)?, dry_run)?);
    if dry_run || has_entries {
        return Ok(changes);
    }
    fail_closed::note_guards(&openclaw::runtime_builder(places.clone()).build()?)?;
    let original = without_ours(&settings, host, places)?;
    host.store(places).save(
        Scope::Installation,
        Backup {
            text: original,
            written: digest(&text),
        },
    )?;
    files::rewrite(&settings.path, text.as_bytes())?;
    Ok(changes)
}

/// Gives one line for each change.
pub fn detach(host: &CodingHost, places: &Places, dry_run: bool) -> Result<Vec<String>> {
    let settings = HookSettings::read(host)?;
    let mut changes = Vec::new();
    if settings.has_ours() {
        changes.push(format!("remove our hooks from {}", settings.path.display()));
    }
    changes.extend(commands::remove(host, dry_run)?);
    if dry_run {
        return Ok(changes);
    }
    if settings.has_ours() {
        match without_ours(&settings, host, places)? {
            Some(text) => files::rewrite(&settings.path, text.as_bytes())?,
            None => files::remove(&settings.path)?,
        }
    }
    host.store(places).take::<Backup>(Scope::Installation)?;
    Ok(changes)
}

/// The file as it would be had we never attached. `None` is no file.
fn without_ours(
    settings: &HookSettings,
    host: &CodingHost,
    places: &Places,
) -> Result<Option<String>> {
    if !settings.has_ours() {
        return Ok(settings.text.clone());
    }
    match host
        .store(places)
        .lock::<Backup>(Scope::Installation)?
        .value
    {
        Some(backup) if Some(&backup.written) == settings.text.as_ref().map(digest).as_ref() => {
            Ok(backup.text)
        }
        _ => settings.without_ours().map(Some),
    }
}
