//! Finds the installed hooks, and decides which of them run.

mod eligibility;
mod scan;
mod selection;
pub mod shim;
mod stages;

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

pub use eligibility::{config_is_truthy, missing};
pub use scan::{Scan, looks_like_hook};
pub use selection::{OTHER_WORKSPACE, Selection, Verdict};
pub use stages::stage_scripts;

use crate::config::{Config, Settings};
use crate::diagnostic::{Diagnostic, Result};
use crate::manifest::Manifest;
use crate::text;

/// Where a hook comes from, in OpenClaw's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Source {
    #[serde(rename = "openclaw-bundled")]
    Bundled,
    /// `<state>/hooks/` or one of `load.extraDirs`.
    #[serde(rename = "openclaw-managed")]
    Managed,
    #[serde(rename = "openclaw-workspace")]
    Workspace,
    /// A stage script or `requireConfirmation`, which exist by being in the config.
    #[serde(rename = "clawhooks-config")]
    Config,
}

impl Source {
    pub fn label(self) -> &'static str {
        match self {
            Self::Bundled => "bundled",
            Self::Managed => "managed",
            Self::Workspace => "workspace",
            Self::Config => "config",
        }
    }
}

/// A hook that is installed, whether or not it can run.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub manifest: Manifest,
    pub source: Source,
    /// The hook's own folder, if it has one.
    pub dir: Option<PathBuf>,
    pub manifest_file: Option<PathBuf>,
    /// The script. A native hook has none.
    pub handler: Option<PathBuf>,
    /// The path of its settings in the config; a number indexes a list.
    pub entry_path: Vec<String>,
    /// Why it cannot be loaded.
    pub problem: Option<Diagnostic>,
}

impl Found {
    /// A hook with no files, whose settings are in `hooks.internal.entries`.
    pub fn new(manifest: Manifest, source: Source) -> Self {
        let entry_path = ["hooks", "internal", "entries", manifest.key()].map(Into::into).into();
        Self { manifest, source, dir: None, manifest_file: None, handler: None, entry_path, problem: None }
    }

    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    /// Its raw settings, or `null`.
    pub fn entry<'a>(&self, config: &'a Config) -> &'a Value {
        let step = |value: &'a Value, key: &String| value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?));
        self.entry_path.iter().try_fold(config.get(&[]), step).unwrap_or(&Value::Null)
    }

    pub fn settings<'a>(&self, config: &'a Config) -> Settings<'a> {
        Settings::new(config, self.entry_path.join("."), self.entry(config))
    }

    /// The config path of one of its settings.
    pub fn setting_path<'a>(&'a self, setting: &'a str) -> Vec<&'a str> {
        self.entry_path.iter().map(String::as_str).chain([setting]).collect()
    }

    /// Whether it is a folder that lacks the `HOOK.md` or the handler without which OpenClaw ignores it.
    pub fn is_partial(&self) -> bool {
        self.dir.is_some() && (self.manifest_file.is_none() || self.handler.is_none())
    }

    /// Whether the operator moved this folder's hook out of the gateway and into our workers.
    pub fn is_isolated(&self, config: &Config) -> bool {
        let entry = self.entry(config);
        self.dir.is_some()
            && (entry["isolate"] == true || (self.source == Source::Workspace && prefers_workspace(entry)))
    }
}

/// Whether `enable --from workspace` was used for this entry.
fn prefers_workspace(entry: &Value) -> bool {
    entry["from"] == "workspace"
}

/// A hook that holds its name, with the decision on it.
#[derive(Clone, Debug)]
pub struct Installed {
    pub found: Found,
    pub verdict: Verdict,
}

/// All hooks, as both the reports and dispatch see them.
#[derive(Debug)]
pub struct Inventory {
    pub workspace: PathBuf,
    /// In OpenClaw's order.
    pub hooks: Vec<Installed>,
    /// Hooks whose name another one holds.
    pub shadowed: Vec<Found>,
    /// Folders and settings that gave no hook, but were meant to.
    pub problems: Vec<Diagnostic>,
}

impl Inventory {
    /// Settles name clashes among `found`, which is in rising precedence, and judges each winner.
    pub fn new(config: &Config, workspace: &Path, found: Vec<Found>, problems: Vec<Diagnostic>) -> Self {
        let (mut winners, mut shadowed) = (indexmap::IndexMap::<String, Found>::new(), Vec::new());
        let (configured, discovered): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|found| found.source == Source::Config);
        for challenger in discovered {
            match winners.get_mut(challenger.name()) {
                Some(holder) if outranks(config, &challenger, holder) => {
                    shadowed.push(std::mem::replace(holder, challenger))
                }
                Some(_) => shadowed.push(challenger),
                None => drop(winners.insert(challenger.name().into(), challenger)),
            }
        }
        let found: Vec<_> = winners.into_values().chain(configured).collect();
        let is_loaded = workspace == config.workspace(&config.default_agent());
        let verdicts = Selection::of(config).judge(config, &found, is_loaded);
        let hooks = found.into_iter().zip(verdicts).map(|(found, verdict)| Installed { found, verdict }).collect();
        Self { workspace: workspace.into(), hooks, shadowed, problems }
    }

    /// The hooks that run.
    pub fn running(&self) -> impl Iterator<Item = &Found> {
        self.hooks.iter().filter(|hook| hook.verdict.runs()).map(|hook| &hook.found)
    }

    /// The one hook with this name, or else with this `hookKey`.
    pub fn find(&self, name: &str) -> Result<&Installed> {
        let matching = |test: &dyn Fn(&Manifest) -> bool| {
            self.hooks.iter().filter(|hook| test(&hook.found.manifest)).collect::<Vec<_>>()
        };
        let by_name = Some(matching(&|manifest| manifest.name == name)).filter(|hooks| !hooks.is_empty());
        match &by_name.unwrap_or_else(|| matching(&|manifest| manifest.key() == name))[..] {
            [hook] => Ok(hook),
            [] => {
                let meant = text::closest(name, self.hooks.iter().map(|hook| hook.found.name()));
                let fix =
                    meant.map_or("`clawhooks list` shows the hooks".into(), |meant| format!("did you mean `{meant}`?"));
                Err(Diagnostic::new(format!("no hook is named `{name}`")).fix(fix))
            }
            several => {
                let names: Vec<_> = several
                    .iter()
                    .map(|hook| format!("{} ({})", hook.found.name(), hook.found.entry_path.join(".")))
                    .collect();
                Err(Diagnostic::new(format!("`{name}` fits {}", names.join(" and ")))
                    .fix("use a name that only one hook has"))
            }
        }
    }
}

fn outranks(config: &Config, challenger: &Found, holder: &Found) -> bool {
    match (challenger.source, holder.source) {
        (Source::Workspace, Source::Bundled | Source::Managed) => {
            prefers_workspace(challenger.entry(config)) && challenger.entry_path == holder.entry_path
        }
        _ => !challenger.is_partial() || holder.is_partial(),
    }
}
