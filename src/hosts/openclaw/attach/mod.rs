//! Joins clawhooks to an OpenClaw gateway, and parts them again.

mod plugin;
pub mod presence;
pub mod shims;
mod version;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use plugin::{build, reload, save_listeners};

use crate::config::{Config, Editor, PLUGIN_CONFIG, PLUGIN_ENTRY, Places, stage_keys};
use crate::diagnostic::{Diagnostic, Result};
use crate::discover::Selection;
use crate::files::{self, stored::Stored};
use crate::runtime;

const ID: &str = "clawhooks";
const ALLOW: [&str; 2] = ["plugins", "allow"];

/// What `attach` did: `<state>/clawhooks/attachment.json`.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attachment {
    /// The program that the plugin starts.
    pub binary: PathBuf,
    /// The sections of the config that were not there before, dotted.
    created: Vec<String>,
}

impl Stored for Attachment {
    const VERSION: u32 = 1;
}

impl Attachment {
    fn path(places: &Places) -> PathBuf {
        places.own("attachment.json")
    }

    pub fn read(places: &Places) -> Result<Option<Self>> {
        Self::load(&Self::path(places))
    }
}

/// The changes that attaching needs. Nothing is written before `apply`.
pub struct Plan {
    /// One line for each change. With none, everything is in place already.
    pub changes: Vec<String>,
    /// What the operator should know besides.
    pub notes: Vec<String>,
    editor: Editor,
    attachment: Attachment,
    shims: shims::Update,
}

impl Plan {
    pub fn new(mut editor: Editor) -> Result<Self> {
        let places = editor.config().places().clone();
        let mut notes = Vec::from_iter(version::check(editor.config())?);
        refuse_if_barred(editor.config())?;
        let known = Attachment::read(&places)?;
        let mut attachment = Attachment {
            binary: std::env::current_exe()?,
            created: known.as_ref().map(|known| known.created.clone()).unwrap_or_default(),
        };
        let absent =
            [&PLUGIN_ENTRY[..1], &PLUGIN_ENTRY[..2]].into_iter().filter(|path| editor.config().get(path).is_null());
        attachment.created.extend(
            absent
                .map(|path| path.join("."))
                .filter(|path| known.as_ref().is_none_or(|known| !known.created.contains(path))),
        );

        let mut changes = Vec::new();
        if !plugin::is_current(&places, &attachment.binary) || known.as_ref() != Some(&attachment) {
            plugin::refuse_if_foreign(&places)?;
            changes.push(format!("write the plugin to {}", plugin::dir(&places).display()));
        }
        let was_on = |config: &Config| runtime::inventory(config, &config.default_agent()).running().count();
        let running_before = was_on(editor.config());
        changes.extend(edit_config(&mut editor)?);
        let inventory = runtime::inventory(editor.config(), &editor.config().default_agent());
        if inventory.running().count() < running_before && Selection::of(editor.config()) == Selection::Open {
            notes.push("compact-guardian is new to this gateway, so it stays off until you enable it by name.".into());
        }
        let shims = shims::Update::to_match(editor.config(), &inventory)?;
        changes.extend(shims.changes());
        notes.extend(shims.notes.iter().cloned());
        Ok(Self { changes, notes, editor, attachment, shims })
    }

    /// The config goes last, because a running gateway acts on it at once.
    pub fn apply(self) -> Result<()> {
        let places = self.editor.config().places();
        self.attachment.save(&Attachment::path(places))?;
        plugin::write(places, &self.attachment.binary)?;
        self.shims.apply()?;
        self.editor.commit()?;
        save_listeners(places).map(drop)
    }
}

fn refuse_if_barred(config: &Config) -> Result<()> {
    if config.get(&["plugins", "enabled"]) == false {
        return Err(config
            .problem("plugins.enabled", "is false, so the gateway would not load the plugin")
            .fix("set it to true"));
    }
    if is_listed(config.get(&["plugins", "deny"])) {
        return Err(config.problem("plugins.deny", "lists clawhooks").fix("take it off that list"));
    }
    Ok(())
}

fn is_listed(list: &Value) -> bool {
    list.as_array().is_some_and(|ids| ids.iter().any(|id| id == ID))
}

/// An allowlist that is absent or empty allows every plugin.
fn is_barred_by_allowlist(config: &Config) -> bool {
    config.get(&ALLOW).as_array().is_some_and(|ids| !ids.is_empty()) && !is_listed(config.get(&ALLOW))
}

fn switches() -> [Vec<&'static str>; 2] {
    [[&PLUGIN_ENTRY[..], &["enabled"]].concat(), [&PLUGIN_ENTRY[..], &["hooks", "allowConversationAccess"]].concat()]
}

fn edit_config(editor: &mut Editor) -> Result<Vec<String>> {
    let mut changes = Vec::new();
    for path in switches() {
        if editor.config().get(&path) != true {
            editor.set(&path, true)?;
            changes.push(format!("set {} to true", path.join(".")));
        }
    }
    if is_barred_by_allowlist(editor.config()) {
        editor.set_listed(&ALLOW, ID, true)?;
        changes.push("add clawhooks to plugins.allow".into());
    }
    for key in stage_keys() {
        let (value, target) = (editor.config().get(&key).clone(), [&PLUGIN_CONFIG[..], &key].concat());
        let Some(source) = editor.source(&key)? else { continue };
        let by_hand = |editor: &Editor, why| {
            editor.config().problem(&key.join("."), why).fix(format!("keep it only in {}", target.join(".")))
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
        changes.push(format!("move {}, which the gateway refuses, to {}", key.join("."), target.join(".")));
    }
    Ok(changes)
}

fn remove_if_empty(editor: &mut Editor, path: &[&str]) -> Result<()> {
    // An empty section may still be an include, or hold a comment.
    let is_empty =
        editor.source(path)?.is_some_and(|source| source.chars().all(|c| c.is_whitespace() || "{},".contains(c)));
    if is_empty { editor.remove(path) } else { Ok(()) }
}

/// Undoes `attach`, and says what it did. Notes, logs and the operator's own settings stay.
pub fn detach(mut editor: Editor, dry_run: bool) -> Result<Vec<String>> {
    let places = editor.config().places().clone();
    let attachment = Attachment::load_or_set_aside(&Attachment::path(&places)).unwrap_or_default();
    let before = editor.config().clone();
    // Stage settings stay under the plugin's entry: at the top level they would stop the gateway.
    for path in switches().into_iter().chain([plugin::reload_key()]) {
        editor.remove(&path)?;
        (PLUGIN_ENTRY.len()..path.len()).rev().try_for_each(|length| remove_if_empty(&mut editor, &path[..length]))?;
    }
    // Taking out the only entry would allow every plugin.
    if editor.config().get(&ALLOW).as_array().is_some_and(|ids| ids.len() > 1) {
        editor.set_listed(&ALLOW, ID, false)?;
    }
    for section in attachment.created.iter().rev() {
        remove_if_empty(&mut editor, &section.split('.').collect::<Vec<_>>())?;
    }

    let shims = shims::Update::to_none(&places)?;
    let has_plugin = plugin::dir(&places).exists() && plugin::refuse_if_foreign(&places).is_ok();
    let mut changes = Vec::from_iter(
        (editor.config().get(&[]) != before.get(&[])).then(|| "switch the plugin off in the config".to_owned()),
    );
    changes.extend(shims.changes());
    changes.extend(has_plugin.then(|| format!("remove {}", plugin::dir(&places).display())));
    if !dry_run {
        shims.apply()?;
        editor.commit()?;
        if has_plugin {
            fs_err::remove_dir_all(plugin::dir(&places))?;
        }
        [Attachment::path(&places), plugin::listeners_file(&places)].iter().try_for_each(|file| files::remove(file))?;
    }
    Ok(changes)
}

/// What stands between an attached gateway and working hooks.
pub fn problems(config: &Config, attachment: &Attachment) -> Result<Vec<Diagnostic>> {
    let (places, again) = (config.places(), "run `clawhooks attach`, then restart the gateway");
    let mut problems = Vec::from_iter(refuse_if_barred(config).err());
    let binary = attachment.binary.display();
    let mut found = |message: String| problems.push(Diagnostic::new(message).fix(again));
    if !attachment.binary.is_file() {
        found(format!("the binary has moved: the plugin starts {binary}, which is gone"));
    } else if files::real_path(&attachment.binary) != files::real_path(&std::env::current_exe()?) {
        found(format!("the plugin starts {binary}, which is not this binary"));
    }
    if !plugin::is_current(places, &attachment.binary) {
        found(format!("the plugin in {} is from an older build, or was changed", plugin::dir(places).display()));
    }
    for path in switches().into_iter().filter(|path| config.get(path) != true) {
        found(format!("`{}` is not true", path.join(".")));
    }
    if is_barred_by_allowlist(config) {
        found("`plugins.allow` does not list clawhooks".into());
    }
    for key in stage_keys().filter(|key| !config.get(key).is_null()) {
        found(format!("`{}` stops the gateway from starting", key.join(".")));
    }
    for change in shims::Update::to_match(config, &runtime::inventory(config, &config.default_agent()))?.changes() {
        found(format!("the shims are out of date: attach would {change}"));
    }
    Ok(problems)
}
