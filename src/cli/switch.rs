//! `clawhooks enable` and `clawhooks disable`

use std::process::ExitCode;

use clap::{Args, ValueEnum};
use serde_json::json;

use super::{Global, list, output};
use crate::attach::shims;
use crate::audit::{Log, Record};
use crate::builtin::{self, COMMAND_LOGGER};
use crate::config::{Config, Editor, entry_path};
use crate::diagnostic::{Diagnostic, Result};
use crate::discover::{Found, Inventory, Selection, Source, missing};
use crate::event::Event;
use crate::manifest::Requirements;
use crate::{files, runtime};

#[derive(Args)]
pub struct Enable {
    /// The hook's name or `hookKey`
    name: String,
    /// Where several hooks share the name, use the one from here
    #[arg(long, value_name = "SOURCE")]
    from: Option<From>,
    /// Run it in a clawhooks worker, with a deadline, and not inside the gateway
    #[arg(long)]
    isolate: bool,
    /// Hand it back to the gateway
    #[arg(long, conflicts_with = "isolate")]
    no_isolate: bool,
}

impl Enable {
    pub fn named(name: String) -> Self {
        Self { name, from: None, isolate: false, no_isolate: false }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum From {
    Workspace,
    /// The managed hook or, if there is none, the bundled one
    #[value(alias = "managed", alias = "bundled")]
    Default,
}

#[derive(Args)]
pub struct Disable {
    /// The hook's name or `hookKey`
    name: String,
}

pub fn enable(global: &Global, options: &Enable) -> Result<ExitCode> {
    let mut switchboard = Switchboard::open(global)?;
    let found = switchboard.enable(options)?;
    switchboard.finish(&found, true)
}

pub fn disable(global: &Global, options: &Disable) -> Result<ExitCode> {
    let mut switchboard = Switchboard::open(global)?;
    let found = switchboard.before.find(&options.name)?.found.clone();
    switchboard.set(&found, false)?;
    switchboard.finish(&found, false)
}

/// Switches hooks in one locked edit of the config.
pub struct Switchboard<'a> {
    global: &'a Global,
    editor: Editor,
    before: Inventory,
    /// The hooks that were asked for.
    wanted: Vec<Found>,
}

impl<'a> Switchboard<'a> {
    pub fn open(global: &'a Global) -> Result<Self> {
        let editor = Editor::open(&global.places())?;
        Ok(Self { global, before: global.inventory(editor.config())?, editor, wanted: Vec::new() })
    }

    pub fn enable(&mut self, options: &Enable) -> Result<Found> {
        let holder = &self.before.find(&options.name)?.found;
        let namesakes = || {
            [holder].into_iter().chain(self.before.shadowed.iter().rev()).filter(|found| found.name() == holder.name())
        };
        let found = match options.from {
            Some(From::Workspace) => namesakes().find(|found| found.source == Source::Workspace).ok_or_else(|| {
                Diagnostic::new(format!("the workspace has no hook named `{}`", holder.name()))
                    .in_file(self.before.workspace.join("hooks"))
            })?,
            Some(From::Default) => namesakes().find(|found| found.source != Source::Workspace).unwrap_or(holder),
            None => holder,
        };
        if found.entry_path != holder.entry_path && options.from == Some(From::Workspace) {
            let problem = Diagnostic::new("its `hookKey` differs from that of the hook that it would replace");
            return Err(problem
                .in_file(found.dir.clone().unwrap_or_default())
                .fix("remove `hookKey` from its HOOK.md"));
        }
        let found = found.clone();
        refuse_if_unfit(&found, self.editor.config())?;
        self.set(&found, true)?;
        match options.from {
            Some(From::Workspace) => self.editor.set(&found.setting_path("from"), "workspace")?,
            Some(From::Default) => self.editor.remove(&found.setting_path("from"))?,
            None => {}
        }
        if options.isolate && found.dir.is_some() {
            self.editor.set(&found.setting_path("isolate"), true)?;
        } else if options.no_isolate {
            self.editor.remove(&found.setting_path("isolate"))?;
        }
        self.wanted.push(found.clone());
        Ok(found)
    }

    fn set(&mut self, found: &Found, enabled: bool) -> Result<()> {
        if found.source == Source::Config && found.name() == builtin::CONFIRMATION.name && found.handler.is_none() {
            let problem = Diagnostic::new(format!("`{}` is on while it has keywords", found.name()));
            return Err(problem.fix("edit `security.requireConfirmation` in the config"));
        }
        let was_open = Selection::of(self.editor.config()) == Selection::Open;
        self.editor.set(&found.setting_path("enabled"), enabled)?;
        let master = ["hooks", "internal", "enabled"];
        let is_variable = self.editor.source(&master)?.is_some_and(|written| written.contains("${"));
        if enabled && found.source != Source::Config && !is_variable {
            self.editor.set(&master, true)?;
        }
        // The first entry turns "every hook" into "these hooks", so the others need entries too.
        if was_open && Selection::of(self.editor.config()) != Selection::Open {
            let others =
                self.before.hooks.iter().filter(|hook| hook.verdict.enabled && hook.found.source != Source::Config);
            let keys = others.map(|hook| hook.found.manifest.key()).filter(|key| *key != found.manifest.key());
            keys.into_iter().try_for_each(|key| self.editor.set(&entry_path(key, "enabled"), true))?;
        }
        Ok(())
    }

    /// Writes the config, and gives the hooks as they are now and what else that changed.
    pub fn commit(&self) -> Result<(Inventory, Vec<String>)> {
        let config = self.editor.config();
        let after = self.global.inventory(config)?;
        if config.is_attached() {
            shims::Update::to_match(config, &runtime::inventory(config, &config.default_agent()))?.apply()?;
        }
        self.editor.commit()?;
        let approved = || self.wanted.iter().filter(|found| found.source == Source::Workspace).map(Found::name);
        for name in approved() {
            files::write_private(&runtime::approval_file(config.places(), name), name.as_bytes())?;
        }
        let mut on = newly_on(&self.before, &after);
        let unasked: Vec<_> =
            on.iter().copied().filter(|name| self.wanted.iter().all(|found| found.name() != *name)).collect();
        let note = format!("That also switched on {}, whose entries were already enabled.", unasked.join(", "));
        let notes = Vec::from_iter((!unasked.is_empty()).then_some(note));
        // Enabling a workspace hook again approves its new code, which is worth a record.
        on.extend(approved().filter(|name| !on.contains(name)).collect::<Vec<_>>());
        self.log(&after, on).map_err(|problem| Diagnostic {
            message: format!("the config was changed, but that could not be logged: {}", problem.message),
            ..problem
        })?;
        Ok((after, notes))
    }

    fn log(&self, after: &Inventory, on: Vec<&str>) -> Result<()> {
        // The logger's own switching off is the last thing that it logs.
        let is_logger = |found: &&Found| found.source == Source::Bundled && found.name() == COMMAND_LOGGER;
        let Some(logger) = after.running().chain(self.before.running()).find(is_logger) else { return Ok(()) };
        let log = Log::new(&mut logger.settings(self.editor.config()));
        let operator =
            Event::new("cli", "cli").with("commandSource", "cli").with("senderId", std::env::var("USER").ok());
        for (action, names) in [("hook_enabled", on), ("hook_disabled", newly_on(after, &self.before))] {
            names.into_iter().try_for_each(|name| log.append(&Record::of(&operator, action).with("hook", name)))?;
        }
        Ok(())
    }

    fn finish(self, found: &Found, enabled: bool) -> Result<ExitCode> {
        let config = self.editor.config();
        let (after, mut notes) = self.commit()?;
        if enabled
            && after.shadowed.iter().any(|other| other.source == Source::Workspace && other.name() == found.name())
        {
            notes.push(format!(
                "The workspace has a hook of this name too. To use that one: clawhooks enable {} --from workspace",
                found.name()
            ));
        }
        let blocked = after.hooks.iter().find(|hook| hook.found == *found).and_then(|hook| hook.verdict.blocked_reason);
        if let Some(reason) = blocked.filter(|_| enabled) {
            notes.push(format!("It cannot run yet ({reason}). `clawhooks check` says more."));
        }
        if enabled && config.is_attached() && !found.is_isolated(config) && !found.manifest.extensions.is_empty() {
            notes.push(format!(
                "The gateway cannot load it by itself. To run it in clawhooks: clawhooks enable {} --isolate",
                found.name()
            ));
        }
        if self.global.json {
            output::json(&json!({"name": found.name(), "enabled": enabled, "source": found.source, "notes": notes}));
        } else {
            output::say(format!(
                "{} {} ({}).",
                if enabled { "Enabled" } else { "Disabled" },
                found.name(),
                found.source.label()
            ));
            notes.iter().for_each(output::say);
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn newly_on<'i>(before: &Inventory, after: &'i Inventory) -> Vec<&'i str> {
    let enabled = |inventory: &Inventory| {
        inventory
            .hooks
            .iter()
            .filter(|hook| hook.verdict.enabled)
            .map(|hook| (hook.found.name().to_owned(), hook.found.dir.clone()))
            .collect()
    };
    let was_on: std::collections::HashSet<_> = enabled(before);
    let is_on = after.hooks.iter().filter(|hook| hook.verdict.enabled).map(|hook| &hook.found);
    is_on.filter(|found| !was_on.contains(&(found.name().into(), found.dir.clone()))).map(Found::name).collect()
}

fn refuse_if_unfit(found: &Found, config: &Config) -> Result<()> {
    let missing = missing(&found.manifest, config, found.entry(config));
    if missing == Requirements::default() {
        return Ok(());
    }
    let problem = Diagnostic::new(format!("`{}` is missing {}", found.name(), list::describe(&missing)));
    Err(problem.fix("provide what it requires, then enable it"))
}
