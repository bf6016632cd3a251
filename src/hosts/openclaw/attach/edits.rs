//! The changes that attaching makes in the config.

use serde_json::Value;

use super::attachment::Attachment;
use crate::base::diagnostic::Result;
use crate::hosts::openclaw::config::{Editor, PLUGIN_CONFIG, PLUGIN_ENTRY, PLUGIN_ID};
use crate::hosts::openclaw::gaps::{self, CONTROL_UI_QUEUE};
use crate::model::config::{Config, stage_keys};
use crate::scripts::discover::Inventory;

pub const ALLOW: [&str; 2] = ["plugins", "allow"];

pub fn refuse_if_barred(config: &Config) -> Result<()> {
    if config.get(&["plugins", "enabled"]) == false {
        return Err(config
            .problem(
                "plugins.enabled",
                "is false, so the gateway would not load the plugin",
            )
            .fix("set it to true"));
    }
    if is_listed(config.get(&["plugins", "deny"])) {
        return Err(config
            .problem("plugins.deny", "lists clawhooks")
            .fix("take it off that list"));
    }
    Ok(())
}

fn is_listed(list: &Value) -> bool {
    list.as_array()
        .is_some_and(|ids| ids.iter().any(|id| id == PLUGIN_ID))
}

/// An allowlist that is absent or empty allows every plugin.
pub fn is_barred_by_allowlist(config: &Config) -> bool {
    config
        .get(&ALLOW)
        .as_array()
        .is_some_and(|ids| !ids.is_empty())
        && !is_listed(config.get(&ALLOW))
}

pub fn switches() -> [Vec<&'static str>; 2] {
    [
        [&PLUGIN_ENTRY[..], &["enabled"]].concat(),
        [&PLUGIN_ENTRY[..], &["hooks", "allowConversationAccess"]].concat(),
    ]
}

pub fn edit_config(editor: &mut Editor) -> Result<Vec<String>> {
    let mut changes = Vec::new();
    for path in switches() {
        if editor.config().get(&path) != true {
            editor.set(&path, true)?;
            changes.push(format!("set {} to true", path.join(".")));
        }
    }
    if is_barred_by_allowlist(editor.config()) {
        editor.set_listed(&ALLOW, PLUGIN_ID, true)?;
        changes.push("add clawhooks to plugins.allow".into());
    }
    for key in stage_keys() {
        let (value, target) = (
            editor.config().get(&key).clone(),
            [&PLUGIN_CONFIG[..], &key].concat(),
        );
        let Some(source) = editor.source(&key)? else {
            continue;
        };
        let by_hand = |editor: &Editor, why| {
            editor
                .config()
                .problem(&key.join("."), why)
                .fix(format!("keep it only in {}", target.join(".")))
        };
        if ![&Value::Null, &value].contains(&editor.config().get(&target)) {
            return Err(by_hand(editor, "is set in two places"));
        }
        editor.set_source(&target, &source)?;
        if *editor.config().get(&target) != value {
            return Err(by_hand(editor, "is spread over included files"));
        }
        editor.remove(&key)?;
        remove_if_empty(editor, &key[..1])?;
        changes.push(format!(
            "move {}, which the gateway refuses, to {}",
            key.join("."),
            target.join(".")
        ));
    }
    Ok(changes)
}

pub fn remove_if_empty(editor: &mut Editor, path: &[&str]) -> Result<()> {
    // An empty section may still be an include, or hold a comment.
    let is_empty = editor.source(path)?.is_some_and(|source| {
        source
            .chars()
            .all(|c| c.is_whitespace() || "{},".contains(c))
    });
    if is_empty {
        editor.remove(path)
    } else {
        Ok(())
    }
}

/// A message that is steered into a run passes no `pre-process` hook. One that waits for the run's end does.
pub fn queue_control_ui_messages(
    editor: &mut Editor,
    inventory: &Inventory,
    attachment: &mut Attachment,
) -> Result<Option<String>> {
    let is_operators_choice = !editor.config().get(&CONTROL_UI_QUEUE).is_null();
    if is_operators_choice || !gaps::steering_skips_a_filter(editor.config(), inventory) {
        return Ok(None);
    }
    attachment.note_new_sections(editor.config(), &CONTROL_UI_QUEUE);
    attachment.set_queue_mode = true;
    editor.set(&CONTROL_UI_QUEUE, "followup")?;
    let setting = CONTROL_UI_QUEUE.join(".");
    Ok(Some(format!(
        "set {setting} to \"followup\", so that a Control UI message sent during a run is filtered too"
    )))
}
