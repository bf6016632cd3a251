//! Switches hooks on and off, in one locked edit of the config.

use std::collections::HashSet;

use super::installation::Installation;
use super::journal;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::hosts::openclaw::config::Editor;
use crate::hosts::openclaw::{attach, gateway_hooks};
use crate::model::config::{Config, Places, entry_path};
use crate::runtime;
use crate::scripts::discover::{Found, Inventory, Selection, Source, missing};

/// A hook to switch on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Enable {
    /// Its name or `hookKey`.
    pub name: String,
    /// Where several hooks share the name, the one to use.
    pub from: Option<Origin>,
    /// Whether it runs in our workers rather than in the gateway. Unset, a hook that was off does if it can.
    pub isolate: Option<bool>,
}

impl Enable {
    /// The hook that holds this name.
    pub fn named(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            from: None,
            isolate: None,
        }
    }
}

/// Which of several hooks with one name is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The workspace's.
    Workspace,
    /// The managed one or, if there is none, the bundled one.
    Default,
}

/// What a switch did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Switched {
    /// The name and the source of each hook that was asked for.
    pub hooks: Vec<(String, Source)>,
    /// What else the operator should know.
    pub notes: Vec<String>,
}

/// Switches hooks on: all of them or, after an error, none.
pub fn enable(places: &Places, agent: Option<&str>, hooks: &[Enable]) -> Result<Switched> {
    let mut switchboard = Switchboard::open(places, agent)?;
    for hook in hooks {
        switchboard.enable(hook)?;
    }
    let after = switchboard.commit()?;
    for found in &switchboard.enabled {
        switchboard
            .notes
            .extend(remarks(found, &after, switchboard.editor.config()));
    }
    let hooks = switchboard
        .enabled
        .iter()
        .map(|found| (found.name().into(), found.source))
        .collect();
    Ok(Switched {
        hooks,
        notes: switchboard.notes,
    })
}

/// Switches a hook off.
pub fn disable(places: &Places, agent: Option<&str>, name: &str) -> Result<Switched> {
    let mut switchboard = Switchboard::open(places, agent)?;
    let found = switchboard.before.find(name)?.found.clone();
    switchboard.set(&found, false)?;
    switchboard.commit()?;
    if let Some(clean_up) = found.builtin().and_then(|builtin| builtin.when_disabled) {
        switchboard
            .notes
            .extend(clean_up(switchboard.editor.config())?);
    }
    Ok(Switched {
        hooks: vec![(found.name().into(), found.source)],
        notes: switchboard.notes,
    })
}

struct Switchboard {
    editor: Editor,
    agent_id: String,
    original: Config,
    before: Inventory,
    /// The hooks that were asked for.
    enabled: Vec<Found>,
    notes: Vec<String>,
}

impl Switchboard {
    fn open(places: &Places, agent: Option<&str>) -> Result<Self> {
        let editor = Editor::open(places)?;
        let installation = Installation::new(editor.config().clone(), agent)?;
        let before = installation.inventory();
        Ok(Self {
            editor,
            agent_id: installation.agent_id,
            original: installation.config,
            before,
            enabled: Vec::new(),
            notes: Vec::new(),
        })
    }

    fn enable(&mut self, request: &Enable) -> Result<()> {
        let found = choose(&self.before, request)?.clone();
        let missing = missing(
            &found.manifest,
            self.editor.config(),
            found.entry(self.editor.config()),
        );
        if !missing.is_empty() {
            let problem = Diagnostic::new(format!("`{}` is missing {missing}", found.name()));
            return Err(problem.fix("provide what it requires, then enable it"));
        }
        self.set(&found, true)?;
        match request.from {
            Some(Origin::Workspace) => self.editor.set(&found.setting_path("from"), "workspace")?,
            Some(Origin::Default) => self.editor.remove(&found.setting_path("from"))?,
            None => {}
        }
        if let Some(isolate) = request
            .isolate
            .filter(|_| found.dir.is_some())
            .or_else(|| self.isolates_by_default(&found))
        {
            self.editor.set(&found.setting_path("isolate"), isolate)?;
        }
        self.enabled.push(found);
        Ok(())
    }

    /// A hook that was running, or whose place the operator has chosen, stays where it is.
    fn isolates_by_default(&mut self, found: &Found) -> Option<bool> {
        let config = self.editor.config();
        let is_settled = found.flag(config, "isolate").is_some()
            || self.before.running().any(|running| running == found);
        if is_settled || !gateway_hooks::is_left_to_gateway(found, config) {
            return None;
        }
        let Some(need) = gateway_hooks::needs_from_gateway(found) else {
            return Some(true);
        };
        self.notes.push(format!(
            "{} uses {need}, so OpenClaw's gateway runs it, with no deadline.",
            found.name()
        ));
        None
    }

    fn set(&mut self, found: &Found, enabled: bool) -> Result<()> {
        if !enabled && found.source == Source::Config && found.builtin().is_some() {
            self.notes.push(
                "Its keywords are off too. To keep only those, remove `enabled` from its entry."
                    .into(),
            );
        }
        let was_open = Selection::of(self.editor.config()) == Selection::Open;
        self.editor.set(&found.setting_path("enabled"), enabled)?;
        let master = ["hooks", "internal", "enabled"];
        let is_variable = self
            .editor
            .source(&master)?
            .is_some_and(|written| written.contains("${"));
        if enabled && found.source != Source::Config && !is_variable {
            self.editor.set(&master, true)?;
        }
        // The first entry turns "every hook" into "these hooks", so the others need entries too.
        if was_open && Selection::of(self.editor.config()) != Selection::Open {
            for other in self.before.enabled() {
                if other.source != Source::Config && other.manifest.key() != found.manifest.key() {
                    self.editor
                        .set(&entry_path(other.manifest.key(), "enabled"), true)?;
                }
            }
        }
        Ok(())
    }

    /// Writes the config, and gives the hooks as they are now.
    fn commit(&mut self) -> Result<Inventory> {
        if let Some(change) = attach::follow_switch(&mut self.editor)? {
            self.notes.push(format!("That also had to {change}."));
        }
        let config = self.editor.config();
        let consented: Vec<_> = self
            .enabled
            .iter()
            .filter(|found| found.source == Source::Workspace)
            .collect();
        self.editor.refuse_if_read_only()?;
        for consent in consented
            .iter()
            .filter_map(|found| runtime::consent(found, config))
        {
            consent.grant()?;
        }
        self.editor.commit()?;
        attach::switches::remember(&self.original)?;
        let after = runtime::inventory(config, &self.agent_id);
        if self.agent_id == config.default_agent() {
            after.remember_guards(config)?;
        }

        let mut switched_on = newly_on(&self.before, &after);
        let mut unasked = switched_on.clone();
        unasked.retain(|name| self.enabled.iter().all(|found| found.name() != *name));
        if !unasked.is_empty() {
            self.notes.push(format!(
                "That also switched on {}, whose entries were already enabled.",
                unasked.join(", ")
            ));
        }
        // Enabling a workspace hook again approves its new code, which is worth a record.
        for found in consented {
            if !switched_on.contains(&found.name()) {
                switched_on.push(found.name());
            }
        }
        self.log(&after, switched_on).map_err(|problem| {
            problem.reworded(|message| {
                format!("the config was changed, but that could not be logged: {message}")
            })
        })?;
        Ok(after)
    }

    fn log(&self, after: &Inventory, switched_on: Vec<&str>) -> Result<()> {
        // The logger's own switching off is the last thing that it logs.
        let config = self.editor.config();
        let Some(log) =
            journal::open(config, after).or_else(|| journal::open(config, &self.before))
        else {
            return Ok(());
        };
        for (action, names) in [
            ("hook_enabled", switched_on),
            ("hook_disabled", newly_on(after, &self.before)),
        ] {
            for name in names {
                log.append(&journal::record(action).with("hook", name))?;
            }
        }
        Ok(())
    }
}

fn choose<'a>(inventory: &'a Inventory, request: &Enable) -> Result<&'a Found> {
    let holder = &inventory.find(&request.name)?.found;
    let mut namesakes = [holder]
        .into_iter()
        .chain(inventory.shadowed.iter().rev())
        .filter(|found| found.name() == holder.name());
    match request.from {
        None => Ok(holder),
        Some(Origin::Default) => Ok(namesakes
            .find(|found| found.source != Source::Workspace)
            .unwrap_or(holder)),
        Some(Origin::Workspace) => {
            let Some(found) = namesakes.find(|found| found.source == Source::Workspace) else {
                let problem = Diagnostic::new(format!(
                    "the workspace has no hook named `{}`",
                    holder.name()
                ));
                return Err(problem.in_file(inventory.workspace.join("hooks")));
            };
            if found.entry_path != holder.entry_path {
                let problem = Diagnostic::new(
                    "its `hookKey` differs from that of the hook that it would replace",
                );
                return Err(problem
                    .in_file(found.dir.clone().unwrap_or_default())
                    .fix("remove `hookKey` from its HOOK.md"));
            }
            Ok(found)
        }
    }
}

/// What may surprise the operator about a hook that they have just enabled.
fn remarks(found: &Found, after: &Inventory, config: &Config) -> Vec<String> {
    let name = found.name();
    let mut notes = Vec::new();
    if after
        .shadowed
        .iter()
        .any(|other| other.source == Source::Workspace && other.name() == name)
    {
        notes.push(format!(
            "The workspace has a hook of this name too. \
             To run both, give that one another `name` in its HOOK.md, and enable it. \
             To use it in place of this one: clawhooks enable {name} --from workspace"
        ));
    }
    notes.extend(super::check::displaced(found).map(|note| note.to_string()));
    if let Some(reason) = after
        .hooks
        .iter()
        .find(|hook| hook.found == *found)
        .and_then(|hook| hook.standing.blocked_reason)
    {
        notes.push(format!(
            "It cannot run yet ({reason}). `clawhooks check` says more."
        ));
    }
    if config.is_attached
        && gateway_hooks::is_left_to_gateway(found, config)
        && !found.manifest.extensions.is_empty()
    {
        notes.push(format!(
            "The gateway cannot load it by itself. To run it in clawhooks: clawhooks enable {name} --isolate"
        ));
    }
    notes
}

fn newly_on<'a>(before: &Inventory, after: &'a Inventory) -> Vec<&'a str> {
    let was_on: HashSet<_> = before
        .enabled()
        .map(|found| (found.name(), &found.dir))
        .collect();
    after
        .enabled()
        .filter(|found| !was_on.contains(&(found.name(), &found.dir)))
        .map(Found::name)
        .collect()
}
