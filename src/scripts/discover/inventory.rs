//! Settles which hook holds each name.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::found::{Found, Source};
use super::guards;
use super::selection::{OTHER_WORKSPACE, Selection, Standing};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::text;
use crate::model::config::Config;
use crate::model::event::Stage;
use crate::model::manifest::Manifest;

/// A hook that holds its name, with the decision on it.
#[derive(Clone, Debug)]
pub struct Installed {
    pub found: Found,
    pub standing: Standing,
}

impl Installed {
    /// If it is an enabled guard that cannot do its job: the stages that it must block, and why.
    pub fn broken_guard(&self, config: &Config) -> Option<(Vec<Stage>, Diagnostic)> {
        let Self { found, standing } = self;
        if !standing.enabled
            || found.dir.is_none()
            || standing.blocked_reason == Some(OTHER_WORKSPACE)
        {
            return None;
        }
        let mut stages = guards::guarded_stages(found, config);
        if standing.runs() {
            stages.retain(|stage| found.manifest.stages().all(|own| own != *stage));
        }
        let keys: Vec<_> = stages.iter().map(|stage| stage.key()).collect();
        if keys.is_empty() {
            return None;
        }
        let cause = match &found.problem {
            Some(problem) => problem.clone(),
            None if !standing.missing.is_empty() => {
                Diagnostic::new(format!("it is missing {}", standing.missing))
            }
            None => Diagnostic::new("its HOOK.md does not list that stage, or misspells it"),
        };
        let name = found.name();
        let fix = format!(
            "{}, or run `clawhooks disable {name}`",
            cause.fix.as_deref().unwrap_or("mend it")
        );
        let problem = cause.reworded(|cause| {
            format!(
                "the guard `{name}` blocks all of {}: {cause}",
                keys.join(" and ")
            )
        });
        Some((stages, problem.fix(fix)))
    }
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
    pub fn new(
        config: &Config,
        workspace: &Path,
        found: Vec<Found>,
        problems: Vec<Diagnostic>,
    ) -> Self {
        let (mut winners, mut shadowed) = (IndexMap::<String, Found>::new(), Vec::new());
        let (configured, discovered): (Vec<_>, Vec<_>) = found
            .into_iter()
            .partition(|found| found.source == Source::Config);
        for challenger in discovered {
            match winners.get_mut(challenger.name()) {
                Some(holder) if outranks(config, &challenger, holder) => {
                    shadowed.push(std::mem::replace(holder, challenger))
                }
                Some(_) => shadowed.push(challenger),
                None => {
                    winners.insert(challenger.name().into(), challenger);
                }
            }
        }
        let found: Vec<_> = winners.into_values().chain(configured).collect();
        let is_loaded = workspace == config.workspace(&config.default_agent());
        let standings = Selection::of(config).judge(config, &found, is_loaded);
        let hooks = found
            .into_iter()
            .zip(standings)
            .map(|(found, standing)| Installed { found, standing })
            .collect();
        Self {
            workspace: workspace.into(),
            hooks,
            shadowed,
            problems,
        }
    }

    /// The hooks that run.
    pub fn running(&self) -> impl Iterator<Item = &Found> {
        self.hooks
            .iter()
            .filter(|hook| hook.standing.runs())
            .map(|hook| &hook.found)
    }

    /// The hooks that are switched on, whether or not they can run.
    pub fn enabled(&self) -> impl Iterator<Item = &Found> {
        self.hooks
            .iter()
            .filter(|hook| hook.standing.enabled)
            .map(|hook| &hook.found)
    }

    /// Records which hooks are guards, for the day when their files are gone.
    pub fn remember_guards(&self, config: &Config) -> Result<()> {
        guards::remember(
            config,
            self.hooks
                .iter()
                .map(|hook| (&hook.found, hook.standing.enabled)),
        )
    }

    /// The one hook with this name, or else with this `hookKey`.
    pub fn find(&self, name: &str) -> Result<&Installed> {
        let matching = |test: &dyn Fn(&Manifest) -> bool| {
            self.hooks
                .iter()
                .filter(|hook| test(&hook.found.manifest))
                .collect::<Vec<_>>()
        };
        let by_name =
            Some(matching(&|manifest| manifest.name == name)).filter(|hooks| !hooks.is_empty());
        match &by_name.unwrap_or_else(|| matching(&|manifest| manifest.key() == name))[..] {
            [hook] => Ok(hook),
            [] => {
                let meant = text::closest(name, self.hooks.iter().map(|hook| hook.found.name()));
                let fix = meant.map_or(
                    "`clawhooks list` shows the hooks".into(),
                    text::did_you_mean,
                );
                Err(Diagnostic::new(format!("no hook is named `{name}`")).fix(fix))
            }
            several => {
                let names: Vec<_> = several
                    .iter()
                    .map(|hook| {
                        format!(
                            "{} ({})",
                            hook.found.name(),
                            hook.found.entry_path.join(".")
                        )
                    })
                    .collect();
                Err(
                    Diagnostic::new(format!("`{name}` fits {}", names.join(" and ")))
                        .fix("use a name that only one hook has"),
                )
            }
        }
    }
}

fn outranks(config: &Config, challenger: &Found, holder: &Found) -> bool {
    match (challenger.source, holder.source) {
        (Source::Workspace, Source::Bundled | Source::Managed) => {
            challenger.prefers_workspace(config) && challenger.entry_path == holder.entry_path
        }
        _ => !challenger.is_partial() || holder.is_partial(),
    }
}
