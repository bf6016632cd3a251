//! Undoes `attach`. Notes, logs and the operator's own settings stay.

use super::attachment::Attachment;
use super::edits::{ALLOW, remove_if_empty, switches};
use super::{plugin, shims};
use crate::base::diagnostic::Result;
use crate::base::files;
use crate::hosts::openclaw::config::{Editor, PLUGIN_ENTRY, PLUGIN_ID};
use crate::hosts::openclaw::gaps::CONTROL_UI_QUEUE;
use crate::model::store::{Scope, Store};

/// Gives one line for each change.
pub fn detach(mut editor: Editor, dry_run: bool) -> Result<Vec<String>> {
    let places = editor.config().places().clone();
    let store = Store::new(&places);
    let attachment = if dry_run {
        Attachment::read(&places)
    } else {
        store.lock(Scope::Installation).map(|record| record.value)
    };
    let before = editor.config().get(&[]).clone();
    let attachment = attachment?;
    let was_attached = attachment.is_some();
    undo_edits(&mut editor, &attachment.unwrap_or_default())?;
    let has_changed = *editor.config().get(&[]) != before;
    let switched_off = if was_attached {
        super::switches::give_back(&mut editor)?
    } else {
        Vec::new()
    };

    let shims = shims::Update::to_none(&places)?;
    let has_plugin = plugin::dir(&places).exists() && plugin::refuse_if_foreign(&places).is_ok();
    let mut changes = Vec::new();
    if has_changed {
        changes.push("switch the plugin off in the config".to_owned());
    }
    for name in &switched_off {
        changes.push(format!(
            "switch {name} off again in every host, \
             since OpenClaw's own version would start, and masks no secrets"
        ));
    }
    changes.extend(shims.changes());
    if has_plugin {
        changes.push(format!("remove {}", plugin::dir(&places).display()));
    }
    if dry_run {
        return Ok(changes);
    }
    editor.refuse_if_read_only()?;
    shims.apply()?;
    editor.commit()?;
    if has_plugin {
        fs_err::remove_dir_all(plugin::dir(&places))?;
    }
    store.take::<Attachment>(Scope::Installation)?;
    files::remove(&plugin::listeners_file(&places))?;
    if was_attached {
        super::switches::forget(&store)?;
    }
    Ok(changes)
}

/// Stage settings stay under the plugin's entry: at the top level they would stop the gateway.
fn undo_edits(editor: &mut Editor, attachment: &Attachment) -> Result<()> {
    for path in switches().into_iter().chain([plugin::reload_key()]) {
        editor.remove(&path)?;
        for length in (PLUGIN_ENTRY.len()..path.len()).rev() {
            remove_if_empty(editor, &path[..length])?;
        }
    }
    // Taking out the only entry would allow every plugin.
    if editor
        .config()
        .get(&ALLOW)
        .as_array()
        .is_some_and(|ids| ids.len() > 1)
    {
        editor.set_listed(&ALLOW, PLUGIN_ID, false)?;
    }
    // OpenClaw takes a plugin that its config still names, and that is gone, for an unfinished upgrade.
    let is_listed = editor
        .config()
        .get(&ALLOW)
        .as_array()
        .is_some_and(|ids| ids.iter().any(|id| id == PLUGIN_ID));
    if is_listed || !editor.config().get(&PLUGIN_ENTRY).is_null() {
        editor.set(&[&PLUGIN_ENTRY[..], &["enabled"]].concat(), false)?;
    }
    if attachment.set_queue_mode && editor.config().get(&CONTROL_UI_QUEUE) == "followup" {
        editor.remove(&CONTROL_UI_QUEUE)?;
    }
    for section in attachment.created.iter().rev() {
        remove_if_empty(editor, &section.split('.').collect::<Vec<_>>())?;
    }
    Ok(())
}
