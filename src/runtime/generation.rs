//! One loading of the config and the hooks. An event runs wholly in the generation that it met.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::load;
use crate::audit;
use crate::builtin::{Builtin, COMMAND_LOGGER};
use crate::config::{Config, Places, Settings};
use crate::diagnostic::{Diagnostic, Result};
use crate::discover::{Found, Scan, Source};
use crate::dispatch::{DEFAULT_TIMEOUT, Policy, Slot};
use crate::event::Stage;
use crate::files::{Stamp, stored};
use crate::hook::{Context, DynHook, DynHost, Services, Tasks, hook_fn};
use crate::manifest::Manifest;
use crate::script::ScriptHook;

const DEFAULT_RETRIES: usize = 2;

/// What stays the same from one generation to the next.
pub struct Recipe {
    pub places: Places,
    pub host: Option<Arc<dyn DynHost>>,
    pub own_hooks: Vec<Arc<dyn DynHook>>,
    pub tasks: Arc<Tasks>,
    pub inside_gateway: bool,
    pub trial: Option<Trial>,
}

/// A run of one hook, enabled or not, of which the runtime itself keeps nothing.
pub struct Trial {
    pub hook: String,
    pub agent_id: String,
}

impl Recipe {
    pub fn new(places: Places) -> Self {
        Self { places, host: None, own_hooks: Vec::new(), tasks: Arc::default(), inside_gateway: false, trial: None }
    }
}

/// The paths whose change calls for a new generation.
#[derive(Default)]
pub struct Watch(Vec<Stamp>);

impl Watch {
    pub fn is_current(&self) -> bool {
        self.0.iter().all(Stamp::is_current)
    }

    /// Goes on watching what `earlier` did, after a load that did not get that far.
    pub fn keep(&mut self, earlier: &Self) {
        let renewed: Vec<_> = earlier.0.iter().map(Stamp::renewed).filter(|stamp| !self.0.contains(stamp)).collect();
        self.0.extend(renewed);
    }
}

pub struct Generation {
    pub slots: Vec<Slot>,
    pub cx: Context,
    pub max_retries: usize,
    loaded: Vec<Loaded>,
    problems: Vec<Diagnostic>,
}

/// A running hook and what it was made from.
struct Loaded {
    found: Found,
    entry: Value,
    hook: Arc<dyn DynHook>,
    approval: Option<Stamp>,
}

impl Loaded {
    /// The agent can edit a workspace hook, so it stays as it was until the operator enables it again.
    fn is_pinned(&self) -> bool {
        self.approval.as_ref().is_some_and(Stamp::is_current)
    }
}

/// The file that `enable` rewrites to say that a workspace hook's present code is wanted.
pub fn approval_file(places: &Places, hook: &str) -> PathBuf {
    places.own("approved").join(stored::digest(hook))
}

impl Generation {
    pub fn load(recipe: &Recipe, previous: Option<&Self>, watch: &mut Watch) -> Result<Self> {
        let config = Config::load_watching(&recipe.places, &mut watch.0)?;
        let old_config = previous.map(|previous| previous.cx.config());
        if config.is_blank() && old_config.is_some_and(|old| !old.is_blank()) {
            let problem = Diagnostic::new("the file is missing or empty").in_file(recipe.places.config_file());
            return Err(problem.fix("put it back; to switch everything off, write {} in it"));
        }
        let has_same_variables = old_config.is_some_and(|old| old.variables() == config.variables());
        let agent = recipe.trial.as_ref().map_or_else(|| config.default_agent(), |trial| trial.agent_id.clone());
        let workspace = config.workspace(&agent);
        let earlier = previous.map_or(&[][..], |previous| &previous.loaded);
        let mut scan = Scan::of(&config, &workspace);
        let (stamps, shimmed) = (std::mem::take(&mut scan.stamps), std::mem::take(&mut scan.shimmed));
        keep_last_good(&mut scan, earlier, &workspace);
        let inventory = load::complete(&config, &workspace, scan);

        let mut problems = inventory.problems.clone();
        let (mut slots, mut loaded, mut audit, mut max_retries) = (Vec::new(), Vec::new(), None, None);
        let mut idle_dirs = HashSet::new();
        let earlier: HashMap<_, _> =
            earlier.iter().map(|loaded| ((&loaded.found.handler, &loaded.found.entry_path), loaded)).collect();
        let chosen = recipe.trial.as_ref().map(|trial| inventory.find(&trial.hook)).transpose()?;
        for installed in chosen.map_or(&inventory.hooks[..], std::slice::from_ref) {
            let found = &installed.found;
            let approval = (found.source == Source::Workspace && installed.verdict.enabled)
                .then(|| Stamp::of(approval_file(&recipe.places, found.name())));
            watch.0.extend(approval.clone());
            if !installed.verdict.runs() && chosen.is_none() {
                problems.extend(found.problem.clone().filter(|_| installed.verdict.enabled));
                idle_dirs.extend(
                    found
                        .dir
                        .as_ref()
                        .filter(|_| !installed.verdict.enabled && found.problem.is_none() && !found.is_partial()),
                );
                continue;
            }
            let mut settings = found.settings(&config);
            let mut policy = read_policy(&found.manifest, &mut settings);
            policy.may_pause = found.handler.is_some();
            policy.stages_only = recipe.inside_gateway && found.dir.is_some() && !shimmed.contains(found.name());
            max_retries = max_retries.max(read_retries(&found.manifest, &mut settings));
            audit = audit.or_else(|| open_audit_log(found, &mut settings));

            // An unchanged hook keeps its worker, and with it its module state.
            let entry = found.entry(&config).clone();
            let is_unchanged = |old: &&&Loaded| {
                old.found == *found
                    && (old.is_pinned() || (old.approval.is_none() && old.entry == entry && has_same_variables))
            };
            let kept = earlier
                .get(&(&found.handler, &found.entry_path))
                .filter(is_unchanged)
                .filter(|_| found.handler.is_some());
            let hook = kept.map_or_else(|| build(found, &mut settings), |old| old.hook.clone());
            problems.extend(settings.problems(false));
            slots.push(Slot::new(hook.clone(), policy));
            loaded.push(Loaded { found: found.clone(), entry, hook, approval });
        }
        for hook in &recipe.own_hooks {
            let mut settings = Settings::of_entry(&config, hook.dyn_manifest().key());
            if settings.flag("enabled") != Some(false) {
                max_retries = max_retries.max(read_retries(hook.dyn_manifest(), &mut settings));
                slots.push(Slot::new(hook.clone(), read_policy(hook.dyn_manifest(), &mut settings)));
            }
            problems.extend(settings.problems(false));
        }
        // An edit to a hook that is off changes nothing until the config does, so it need not be looked for.
        watch.0.extend(stamps.into_iter().filter(|(dir, _)| !idle_dirs.contains(dir)).map(|(_, stamp)| stamp));
        let missing_scripts = loaded.iter().filter(|loaded| loaded.found.problem.is_some());
        watch.0.extend(missing_scripts.filter_map(|loaded| loaded.found.handler.as_ref().map(Stamp::of)));

        let cx = Context(Arc::new(Services { config, host: recipe.host.clone(), audit, tasks: recipe.tasks.clone() }));
        Ok(Self { slots, cx, max_retries: max_retries.unwrap_or(DEFAULT_RETRIES), loaded, problems })
    }

    pub fn hears(&self, stage: Stage) -> bool {
        self.slots.iter().any(|slot| slot.hook.dyn_manifest().events.iter().any(|key| key == stage.key()))
    }

    /// Logs, and gives, the problems that are new since `previous`.
    pub fn log_problems(&self, previous: Option<&Self>) -> Vec<String> {
        let fresh = self
            .problems
            .iter()
            .filter(|problem| !previous.is_some_and(|previous| previous.problems.contains(problem)));
        fresh.map(ToString::to_string).inspect(|problem| tracing::warn!("{problem}")).collect()
    }
}

/// Puts back the running version of each pinned hook, and of each hook whose edit is broken.
fn keep_last_good(scan: &mut Scan, earlier: &[Loaded], workspace: &std::path::Path) {
    let positions: HashMap<_, _> =
        scan.found.iter().enumerate().map(|(index, found)| (found.dir.clone(), index)).collect();
    for old in earlier.iter().filter(|old| old.found.dir.is_some()) {
        let is_pinned = old.is_pinned() && old.found.dir.as_ref().is_some_and(|dir| dir.starts_with(workspace));
        match positions.get(&old.found.dir).map(|index| &mut scan.found[*index]) {
            Some(now) if is_pinned => *now = old.found.clone(),
            None if is_pinned => scan.found.push(old.found.clone()),
            Some(now) if now.problem.is_some() => {
                let problem = std::mem::replace(now, old.found.clone()).problem;
                scan.problems.extend(problem.map(|problem| Diagnostic {
                    message: format!("{}; the last good version runs", problem.message),
                    ..problem
                }));
            }
            _ => {}
        }
    }
}

fn read_policy(manifest: &Manifest, settings: &mut Settings) -> Policy {
    // Discovery acts on these three; reading them here checks their values.
    let _ = (settings.flag("enabled"), settings.flag("isolate"), settings.get::<String>("from", r#""workspace""#));
    Policy {
        timeout: settings.count("timeoutMs").map_or(DEFAULT_TIMEOUT, |ms| Duration::from_millis(ms as u64)),
        priority: settings.get("priority", "a whole number").unwrap_or(manifest.priority),
        fail_open: settings.flag("failOpen").unwrap_or(false),
        may_pause: true,
        stages_only: false,
    }
}

fn read_retries(manifest: &Manifest, settings: &mut Settings) -> Option<usize> {
    manifest
        .events
        .iter()
        .any(|key| key == Stage::OnError.key())
        .then(|| settings.get("maxRetries", "a whole number"))?
}

fn open_audit_log(found: &Found, settings: &mut Settings) -> Option<audit::Log> {
    (found.source == Source::Bundled && found.name() == COMMAND_LOGGER).then(|| audit::Log::new(settings))
}

fn build(found: &Found, settings: &mut Settings) -> Arc<dyn DynHook> {
    let manifest = found.manifest.clone();
    match (&found.problem, &found.handler, Builtin::named(found.name())) {
        (None, Some(handler), _) => {
            Arc::new(ScriptHook::new(manifest, handler, found.source == Source::Workspace, settings))
        }
        (None, None, Some(builtin)) => (builtin.build)(manifest, settings),
        (problem, ..) => {
            let problem = problem.clone().unwrap_or_default();
            Arc::new(hook_fn(manifest, move |_, _| Err(problem.clone().into())))
        }
    }
}

/// Each of a hook's settings that is wrong or does nothing. No code of the hook runs.
pub fn settings_problems(found: &Found, config: &Config) -> Vec<Diagnostic> {
    let mut settings = found.settings(config);
    read_policy(&found.manifest, &mut settings);
    read_retries(&found.manifest, &mut settings);
    open_audit_log(found, &mut settings);
    build(found, &mut settings);
    // A script may read any setting of its own from `context.cfg`.
    settings.problems(found.handler.is_none() && found.problem.is_none())
}
