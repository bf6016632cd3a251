//! Puts us into a host's hook settings, and takes us out again.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::entries::HookSettings;
use super::fail_closed;
use super::profile::Profile;
use crate::config::Places;
use crate::diagnostic::Result;
use crate::files;
use crate::files::stored::{Stored, digest};
use crate::runtime::Runtime;

/// The file before `attach`, so that `detach` can give back its very bytes.
#[derive(Serialize, Deserialize)]
struct Backup {
    /// `None` if there was no file.
    text: Option<String>,
    /// The digest of what we left. Once the user has edited that, `text` is out of date.
    written: String,
}

impl Stored for Backup {
    const VERSION: u32 = 1;
}

fn dir(profile: &Profile, places: &Places) -> PathBuf {
    places.own("hosts").join(profile.name)
}

fn backup_file(profile: &Profile, places: &Places) -> PathBuf {
    dir(profile, places).join("attached.json")
}

/// Whether `attach` was run for this state folder.
pub fn is_attached(profile: &Profile, places: &Places) -> bool {
    backup_file(profile, places).exists()
}

/// Gives one line for each change.
pub fn attach(profile: &'static Profile, places: &Places, dry_run: bool) -> Result<Vec<String>> {
    let _lock = if dry_run {
        None
    } else {
        Some(files::lock_dir(&dir(profile, places))?)
    };
    let settings = HookSettings::read(profile)?;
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
    if dry_run || changes.is_empty() {
        return Ok(changes);
    }
    fail_closed::note_guards(&Runtime::builder(places.clone()).build()?)?;
    let original = without_ours(&settings, profile, places)?;
    Backup {
        text: original,
        written: digest(&text),
    }
    .save(&backup_file(profile, places))?;
    files::rewrite(&settings.path, text.as_bytes())?;
    Ok(changes)
}

/// Gives one line for each change.
pub fn detach(profile: &'static Profile, places: &Places, dry_run: bool) -> Result<Vec<String>> {
    let settings = HookSettings::read(profile)?;
    let mut changes = Vec::new();
    if settings.has_ours() {
        changes.push(format!("remove our hooks from {}", settings.path.display()));
    }
    if dry_run {
        return Ok(changes);
    }
    if settings.has_ours() {
        match without_ours(&settings, profile, places)? {
            Some(text) => files::rewrite(&settings.path, text.as_bytes())?,
            None => files::remove(&settings.path)?,
        }
    }
    files::remove(&backup_file(profile, places))?;
    Ok(changes)
}

/// The file as it would be had we never attached. `None` is no file.
fn without_ours(
    settings: &HookSettings,
    profile: &Profile,
    places: &Places,
) -> Result<Option<String>> {
    if !settings.has_ours() {
        return Ok(settings.text.clone());
    }
    match Backup::load_or_set_aside(&backup_file(profile, places))? {
        Some(backup) if Some(&backup.written) == settings.text.as_ref().map(digest).as_ref() => {
            Ok(backup.text)
        }
        _ => settings.without_ours().map(Some),
    }
}
