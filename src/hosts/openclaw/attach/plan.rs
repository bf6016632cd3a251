//! Works out what attaching needs, and does it.

use super::attachment::Attachment;
use super::{edits, plugin, shims, version};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files::real_path;
use crate::hosts::openclaw::config::{Editor, PLUGIN_ENTRY};
use crate::hosts::openclaw::gaps;
use crate::hosts::program::this_program;
use crate::model::config::{Config, Places, Settings};
use crate::scripts::discover::{Inventory, Source};
use crate::{builtin, runtime};

/// The changes that attaching needs. Nothing is written before `apply`.
pub struct Plan {
    /// One line for each change. With none, everything is in place already.
    pub changes: Vec<String>,
    /// What the operator should know besides.
    pub notes: Vec<String>,
    editor: Editor,
    attachment: Attachment,
    shims: shims::Update,
    original: Config,
}

impl Plan {
    pub fn new(mut editor: Editor) -> Result<Self> {
        let places = editor.config().places().clone();
        let mut notes = Vec::from_iter(version::check(editor.config())?);
        edits::refuse_if_barred(editor.config())?;
        let known = Attachment::read(&places)?;
        let mut attachment = Attachment {
            binary: this_program()?,
            ..known.clone().unwrap_or_default()
        };
        attachment.note_new_sections(editor.config(), &PLUGIN_ENTRY);

        let mut changes = Vec::new();
        if !plugin::is_current(&places, &attachment.binary) || known.as_ref() != Some(&attachment) {
            plugin::refuse_if_foreign(&places)?;
            changes.push(format!(
                "write the plugin to {}",
                plugin::dir(&places).display()
            ));
        }
        let original = editor.config().clone();
        let before = inventory(&original);
        // Such an entry would block every message.
        let mut scripts = before
            .enabled()
            .filter(|found| found.source == Source::Config)
            .filter_map(|found| found.handler_file());
        if let Some(missing) = scripts.find(|script| !script.exists()) {
            let problem = Diagnostic::new("a stage entry names this script, which is not there")
                .in_file(missing);
            return Err(
                problem.fix("put the script there, or mend or remove the entry; then attach again")
            );
        }
        changes.extend(edits::edit_config(&mut editor)?);
        let after = inventory(editor.config());
        changes.extend(edits::queue_control_ui_messages(
            &mut editor,
            &after,
            &mut attachment,
        )?);
        for hook in before
            .running()
            .filter(|hook| after.running().all(|other| other.name() != hook.name()))
        {
            notes.push(format!(
                "{} is new to this gateway, so it stays off until you enable it by name.",
                hook.name()
            ));
        }
        let shims = shims::Update::to_match(editor.config(), &after)?;
        changes.extend(shims.changes());
        notes.extend(shims.notes.iter().cloned());
        notes.extend(gaps::owner_advice(editor.config(), &after).map(|advice| advice.to_string()));
        for declared in builtin::ALL {
            if let Some(cost) =
                (declared.cost)(&mut Settings::of_entry(editor.config(), declared.name))
            {
                notes.push(format!("When {} is on, {cost}", declared.name));
            }
        }
        Ok(Self {
            changes,
            notes,
            editor,
            attachment,
            shims,
            original,
        })
    }

    /// The config goes last, because a running gateway acts on it at once. If it is read-only, the rest
    /// is then in place for the edits that the error lists.
    pub fn apply(self) -> Result<()> {
        let places = self.editor.config().places();
        super::switches::remember(&self.original)?;
        self.attachment.save(places)?;
        plugin::write(places, &self.attachment.binary)?;
        self.shims.apply()?;
        self.editor.commit()?;
        plugin::save_listeners(places)?;
        Ok(())
    }
}

/// Keeps an attached gateway in step with hooks that are being switched, and says what else that changed.
pub fn follow_switch(editor: &mut Editor) -> Result<Option<String>> {
    if !editor.config().is_attached {
        return Ok(None);
    }
    let places = editor.config().places().clone();
    let inventory = inventory(editor.config());
    let mut change = None;
    if let Some(mut attachment) = Attachment::read(&places)? {
        change = edits::queue_control_ui_messages(editor, &inventory, &mut attachment)?;
        if change.is_some() {
            attachment.save(&places)?;
        }
    }
    shims::Update::to_match(editor.config(), &inventory)?.apply()?;
    Ok(change)
}

/// Writes this release's plugin over the one that an earlier release attached, so that an upgrade needs
/// no second `attach`. The gateway loads it at its next start.
pub fn follow_upgrade(places: &Places) -> Result<()> {
    let Some(attachment) = Attachment::read(places)? else {
        return Ok(());
    };
    if real_path(&attachment.binary) != real_path(&std::env::current_exe()?) {
        return Ok(());
    }
    plugin::write(places, &attachment.binary)?;
    let config = crate::hosts::openclaw::load_config(places)?;
    shims::Update::to_match(&config, &inventory(&config))?.apply()
}

fn inventory(config: &Config) -> Inventory {
    runtime::inventory(config, &config.default_agent())
}
