//! Loads a generation: reads the config, finds the hooks, and gives each that runs a slot.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::generation::{Generation, RunningScript};
use super::setup::Setup;
use super::watch::Watch;
use super::{build, inventory};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files::Stamp;
use crate::model::config::{Config, Settings};
use crate::model::event::Stage;
use crate::model::hook::{Context, DynHook};
use crate::model::manifest::Manifest;
use crate::runtime::dispatch::Slot;
use crate::scripts::discover::{Found, Installed, Inventory, Scan, guards};
use crate::scripts::handler::Consent;

const DEFAULT_RETRIES: usize = 2;

pub fn load(setup: &Setup, previous: Option<&Generation>, watch: &mut Watch) -> Result<Generation> {
    let config = read_config(setup, previous, watch)?;
    let agent_id = setup
        .dry_run
        .as_ref()
        .map_or_else(|| config.default_agent(), |run| run.agent_id.clone());
    let workspace = config.workspace(&agent_id);
    let earlier = previous.map_or(&[][..], |previous| &previous.scripts);

    let mut scan = Scan::of(&config, &workspace);
    let stamps = std::mem::take(&mut scan.stamps);
    let stand_ins = std::mem::take(&mut scan.shimmed);
    keep_last_good(&mut scan, earlier, &config, &workspace);
    let inventory = inventory::complete(&config, &workspace, scan);
    watch_hooks(watch, stamps, &inventory);

    let mut loader = Loader {
        config: &config,
        watch,
        stand_ins: setup.beside_host_hooks.then_some(stand_ins),
        earlier: earlier
            .iter()
            .map(|script| {
                (
                    (script.found.handler_file(), &script.found.entry_path),
                    script,
                )
            })
            .collect(),
        has_same_variables: previous
            .is_some_and(|previous| previous.cx.config().variables() == config.variables()),
        slots: Vec::new(),
        scripts: Vec::new(),
        max_retries: None,
        problems: inventory.problems.clone(),
    };
    match &setup.dry_run {
        Some(run) => loader.add_running(inventory.find(&run.hook)?),
        None => loader.add_all(&inventory),
    }
    for hook in &setup.own_hooks {
        loader.add_own(hook);
    }
    let Loader {
        slots,
        scripts,
        max_retries,
        problems,
        ..
    } = loader;
    let mut generation = Generation {
        observers: (0..slots.len())
            .filter(|index| slots[*index].manifest().observer)
            .collect(),
        slots,
        cx: context(setup, previous, config),
        max_retries: max_retries.unwrap_or(DEFAULT_RETRIES),
        is_dry_run: setup.dry_run.is_some(),
        hears_errors: false,
        // Merely listening to inbound messages costs a gateway some features.
        turn_start: if setup.beside_host_hooks {
            Stage::BeforePromptBuild
        } else {
            Stage::PreProcess
        },
        scripts,
        problems,
    };
    generation.hears_errors = generation.hears(Stage::OnError);
    Ok(generation)
}

fn read_config(setup: &Setup, previous: Option<&Generation>, watch: &mut Watch) -> Result<Config> {
    let config = (setup.load_config)(&mut watch.config)?;
    if config.is_blank && previous.is_some_and(|previous| !previous.cx.config().is_blank) {
        let problem =
            Diagnostic::new("the file is missing or empty").in_file(config.places().config_file());
        return Err(problem.fix("put it back; to switch everything off, write {} in it"));
    }
    Ok(config)
}

fn context(setup: &Setup, previous: Option<&Generation>, config: Config) -> Context {
    if let Some(previous) = previous {
        return previous.cx.with_config(config);
    }
    let mut cx = Context::new(config);
    let services = Arc::make_mut(&mut cx.0);
    services.adapter = setup.adapter.clone();
    services.host = setup.host.clone();
    cx
}

/// An edit to a sound hook that is off changes nothing until the config does, so it is not looked for.
fn watch_hooks(watch: &mut Watch, stamps: Vec<(PathBuf, Stamp)>, inventory: &Inventory) {
    let is_idle = |hook: &&Installed| {
        !hook.standing.enabled && hook.found.problem.is_none() && !hook.found.is_partial()
    };
    let idle: HashSet<_> = inventory
        .hooks
        .iter()
        .filter(is_idle)
        .filter_map(|hook| hook.found.dir.as_ref())
        .collect();
    for (dir, stamp) in stamps {
        if !idle.contains(&dir) {
            watch.hooks.push(stamp);
        }
    }
}

/// Puts back the running version of each pinned hook, and of each hook whose edit is broken.
fn keep_last_good(scan: &mut Scan, earlier: &[RunningScript], config: &Config, workspace: &Path) {
    let positions: HashMap<_, _> = scan
        .found
        .iter()
        .enumerate()
        .map(|(index, found)| (found.dir.clone(), index))
        .collect();
    for old in earlier {
        let Some(dir) = &old.found.dir else { continue };
        let now = positions
            .get(&old.found.dir)
            .map(|index| &mut scan.found[*index]);
        let has_lost_files = now.as_ref().is_none_or(|now| now.is_partial());
        if has_lost_files && !guards::guarded_stages(&old.found, config).is_empty() {
            // It blocks now, as it will after a restart.
            continue;
        }
        let is_pinned = old.is_pinned() && dir.starts_with(workspace);
        match now {
            Some(now) if is_pinned => *now = old.found.clone(),
            None if is_pinned => scan.found.push(old.found.clone()),
            Some(now) => {
                if let Some(problem) = now.problem.take() {
                    *now = old.found.clone();
                    scan.problems.push(
                        problem
                            .reworded(|message| format!("{message}; the last good version runs")),
                    );
                }
            }
            None => {}
        }
    }
}

struct Loader<'a> {
    config: &'a Config,
    watch: &'a mut Watch,
    /// Beside a host that runs hook folders itself, the names that it leaves to us.
    stand_ins: Option<HashSet<String>>,
    earlier: HashMap<(Option<&'a Path>, &'a Vec<String>), &'a RunningScript>,
    has_same_variables: bool,
    slots: Vec<Slot>,
    scripts: Vec<RunningScript>,
    max_retries: Option<usize>,
    problems: Vec<Diagnostic>,
}

impl Loader<'_> {
    fn add_all(&mut self, inventory: &Inventory) {
        for installed in &inventory.hooks {
            if installed.standing.runs() {
                self.add_running(installed);
            } else if installed.standing.enabled {
                let consent = build::consent(&installed.found, self.config);
                self.watch
                    .config
                    .extend(consent.map(|consent| Stamp::of(consent.file())));
            }
            if let Some((stages, problem)) = installed.broken_guard(self.config) {
                self.add_broken_guard(&installed.found, &stages, problem);
            } else if installed.standing.enabled && !installed.standing.runs() {
                self.problems.extend(installed.found.problem.clone());
            }
        }
        // `enable` may be the first to tell of a workspace hook, which is not watched.
        self.watch
            .config
            .push(Stamp::of(self.config.places().own("approved")));
        // While an editor saves the config it may be blank, which says nothing about the guards.
        if !self.config.is_blank
            && let Err(problem) = inventory.remember_guards(self.config)
        {
            self.problems.push(problem);
        }
    }

    fn add_running(&mut self, installed: &Installed) {
        let found = &installed.found;
        let mut settings = found.settings(self.config);
        let mut policy = build::policy(&found.manifest, &mut settings);
        policy.may_pause = found.handler.is_some();
        policy.stages_only = found.dir.is_some()
            && self
                .stand_ins
                .as_ref()
                .is_some_and(|names| !names.contains(found.name()));
        self.max_retries = self
            .max_retries
            .max(build::max_retries(&found.manifest, &mut settings));

        let consent = build::consent(found, self.config).filter(|_| installed.standing.enabled);
        if let Some(Err(problem)) = consent.as_ref().map(Consent::grant_if_new) {
            self.problems.push(problem);
        }
        let consent_file = consent.as_ref().map(|consent| Stamp::of(consent.file()));
        self.watch.config.extend(consent_file.clone());
        let hook = self
            .unchanged_script(found)
            .unwrap_or_else(|| build::hook(found, consent, &mut settings));
        self.problems.extend(settings.problems(false));
        self.slots.push(Slot::new(hook.clone(), policy));
        if found.handler.is_some() {
            if found.problem.is_some() {
                self.watch.hooks.extend(found.handler_file().map(Stamp::of));
            }
            self.scripts.push(RunningScript {
                found: found.clone(),
                entry: found.entry(self.config).clone(),
                hook,
                consent: consent_file,
            });
        }
    }

    /// An unchanged script keeps its worker, and with it its module state.
    fn unchanged_script(&self, found: &Found) -> Option<Arc<dyn DynHook>> {
        let old = self
            .earlier
            .get(&(found.handler_file(), &found.entry_path))?;
        let has_same_settings = old.entry == *found.entry(self.config) && self.has_same_variables;
        let is_unchanged = old.found == *found
            && (old.is_pinned() || (old.consent.is_none() && has_same_settings));
        is_unchanged.then(|| old.hook.clone())
    }

    fn add_broken_guard(&mut self, found: &Found, stages: &[Stage], problem: Diagnostic) {
        let manifest = Manifest::new(found.name(), stages.iter().map(|stage| stage.key()));
        let policy = build::policy(&found.manifest, &mut found.settings(self.config));
        self.slots
            .push(Slot::new(build::broken(manifest, problem.clone()), policy));
        self.problems.push(problem);
        self.watch.retries = true;
        self.watch.hooks.extend(
            [&found.dir, &found.manifest_file]
                .into_iter()
                .flatten()
                .map(Stamp::of),
        );
    }

    fn add_own(&mut self, hook: &Arc<dyn DynHook>) {
        let manifest = hook.dyn_manifest();
        let mut settings = Settings::of_entry(self.config, manifest.key());
        if settings.flag("enabled") != Some(false) {
            self.max_retries = self
                .max_retries
                .max(build::max_retries(manifest, &mut settings));
            let mut policy = build::policy(manifest, &mut settings);
            policy.may_pause = !manifest.observer;
            self.slots.push(Slot::new(hook.clone(), policy));
        }
        self.problems.extend(settings.problems(false));
    }
}
