//! What is wrong with one hook.

use std::path::PathBuf;

use crate::base::diagnostic::Diagnostic;
use crate::hosts::openclaw::gateway_hooks::{
    has_openclaw, is_left_to_gateway, losses_in_gateway, needs_from_gateway,
};
use crate::model::config::Config;
use crate::model::event::{self, Stage};
use crate::scripts::discover::{Found, Installed, Inventory, OTHER_WORKSPACE, Source};
use crate::scripts::handler;
use crate::scripts::handler::Handler;
use crate::{builtin, runtime};

/// All that keeps a hook from doing what its author meant. No code of the hook runs.
pub fn problems_of(hook: &Installed, config: &Config) -> Vec<Diagnostic> {
    let found = &hook.found;
    let blocks = hook.broken_guard(config).map(|(_, problem)| problem);
    let mut problems = Vec::from_iter(blocks.or_else(|| found.problem.clone()));
    problems.extend(runtime::settings_problems(found, config));
    problems.extend(found.manifest.mistakes.iter().cloned());
    problems.extend(changed_code(hook, config));
    problems.extend(idle_settings(found, config));
    problems.extend(missing_requirements(hook, config));
    problems.extend(
        found
            .manifest
            .unknown_events()
            .map(|key| event::unknown(key).in_file(home(found, config))),
    );
    if found.manifest.events.is_empty()
        && found.problem.is_none()
        && !matches!(found.handler, Some(Handler::Claude(_)))
    {
        let fix = r#"add to its front matter: metadata: {"openclaw": {"events": ["command:new"]}}"#;
        problems.push(
            Diagnostic::new("no events, so the hook never fires")
                .in_file(home(found, config))
                .fix(fix),
        );
    }
    if let Some(handler) = found.handler.as_ref().filter(|_| found.problem.is_none()) {
        problems.extend(handler::problems(handler, found.dir.as_deref()));
    }
    let module = found.module().filter(|_| found.problem.is_none());
    let findings = module
        .map(|module| handler::node::inspect(module, found.manifest.export.as_deref()))
        .unwrap_or_default();
    problems.extend(findings.problems);
    if is_left_to_gateway(found, config) {
        let isolate = isolate_command(found);
        problems.extend(
            found
                .manifest
                .extensions
                .iter()
                .cloned()
                .chain(findings.only_ours)
                .map(|form| {
                    let fix = form
                        .fix
                        .iter()
                        .map(|fix| format!("{fix}; or "))
                        .collect::<String>();
                    form.fix(format!("{fix}have clawhooks run it: {isolate}"))
                }),
        );
    }
    problems
}

/// The problem of a workspace hook that we run, whose code is no longer what was enabled.
pub fn changed_code(
    Installed { found, standing }: &Installed,
    config: &Config,
) -> Option<Diagnostic> {
    let runs_only_in_gateway = config.is_attached
        && is_left_to_gateway(found, config)
        && found.manifest.stages().next().is_none();
    if !standing.runs() || runs_only_in_gateway {
        return None;
    }
    runtime::consent(found, config)?.problem()
}

/// The file to name in a problem with the hook as a whole.
fn home(found: &Found, config: &Config) -> PathBuf {
    found
        .manifest_file
        .clone()
        .or(found.dir.clone())
        .unwrap_or_else(|| config.places().config_file().into())
}

fn isolate_command(found: &Found) -> String {
    format!("clawhooks enable {} --isolate", found.name())
}

fn missing_requirements(
    Installed { found, standing }: &Installed,
    config: &Config,
) -> Option<Diagnostic> {
    let is_unwanted = !standing.enabled
        && (found.source == Source::Bundled || found.flag(config, "enabled") == Some(false));
    let missing = &standing.missing;
    let fixes = [
        (!missing.bins.is_empty() || !missing.any_bins.is_empty())
            .then(|| "install the program, or put it on PATH".into()),
        (!missing.env.is_empty()).then(|| {
            format!(
                "set the variable, or add it to `{}.env`",
                found.entry_path.join(".")
            )
        }),
        (!missing.config.is_empty()).then(|| "set that value in the config".into()),
        (!missing.os.is_empty())
            .then(|| format!("on this system, run `clawhooks disable {}`", found.name())),
    ];
    let problem = Diagnostic::new(format!("`{}` is missing {}", found.name(), missing));
    let fix = fixes
        .into_iter()
        .flatten()
        .collect::<Vec<String>>()
        .join("; ");
    (!standing.requirements_met() && !is_unwanted)
        .then(|| problem.in_file(home(found, config)).fix(fix))
}

/// Settings with sound values that have no effect on this hook.
fn idle_settings(found: &Found, config: &Config) -> Vec<Diagnostic> {
    let stages = || found.manifest.stages();
    let only_in_gateway =
        config.is_attached && is_left_to_gateway(found, config) && stages().next().is_none();
    let in_gateway =
        only_in_gateway.then(|| ("while the gateway runs the hook", isolate_command(found)));
    let no_guard = (!stages().any(Stage::can_block)).then(|| {
        (
            "outside `pre-process`, `before_tool_call` and `post-process`",
            "remove it".to_owned(),
        )
    });
    let mut settings = found.settings(config);
    let counts = ["timeoutMs", "maxMemoryMb"]
        .map(|setting| (setting, settings.count(setting).and(in_gateway.as_ref())));
    counts
        .into_iter()
        .chain([("failOpen", settings.flag("failOpen").and(no_guard.as_ref()))])
        .filter_map(|(setting, idle)| {
            let (when, fix) = idle?;
            Some(
                config
                    .problem(
                        &found.setting_path(setting).join("."),
                        format!("does nothing {when}"),
                    )
                    .fix(fix),
            )
        })
        .collect()
}

/// The problem of a hook that is enabled, but in a workspace that no gateway loads hooks from.
pub fn unloaded(Installed { found, standing }: &Installed, config: &Config) -> Option<Diagnostic> {
    let problem = Diagnostic::new(format!("`{}` never fires: {OTHER_WORKSPACE}", found.name()))
        .in_file(home(found, config));
    let fix = format!(
        "move it to {}, and have it check `event.sessionKey`",
        config.places().managed_hooks().display()
    );
    (standing.blocked_reason == Some(OTHER_WORKSPACE)).then(|| problem.fix(fix))
}

/// The problem of a hook whose name another one holds, unless the operator chose so.
pub fn shadowed(found: &Found, inventory: &Inventory, config: &Config) -> Option<Diagnostic> {
    let name = found.name();
    let holder = &inventory
        .hooks
        .iter()
        .find(|hook| hook.found.name() == name)?
        .found;
    let which = |hook: &Found| match &hook.dir {
        Some(dir) => format!("the {} hook in {}", hook.source.label(), dir.display()),
        None => "the bundled hook".into(),
    };
    let fix = match (found.source, holder.source) {
        (Source::Bundled | Source::Managed, Source::Workspace) => return None,
        (Source::Workspace, Source::Bundled | Source::Managed) => {
            format!(
                "to run both, give it another `name` in its HOOK.md and enable that; `clawhooks enable {name} --from workspace` would switch the other off"
            )
        }
        _ => "give one of them another `name`, or remove one".into(),
    };
    let problem = Diagnostic::new(format!(
        "`{name}` is shadowed: {} runs in place of {}",
        which(holder),
        which(found)
    ));
    Some(
        problem
            .in_file(home(
                if found.dir.is_some() { found } else { holder },
                config,
            ))
            .fix(fix),
    )
}

/// What is lost where a hook of the operator's has the name of a bundled one.
pub fn displaced(found: &Found) -> Option<Diagnostic> {
    let bundled = builtin::ALL
        .iter()
        .find(|builtin| found.dir.is_some() && builtin.name == found.name())?;
    let note = format!(
        "Your own `{}` runs in place of the bundled one, so this is off: {}.",
        bundled.name,
        bundled.manifest().description
    );
    let fix = format!(
        "to run both, give yours another `name` in its HOOK.md, enable that, \
         and run `clawhooks enable {} --from default`",
        bundled.name
    );
    Some(Diagnostic::new(note).fix(fix))
}

pub fn notes(Installed { found, standing }: &Installed, config: &Config) -> Vec<Diagnostic> {
    let name = found.name();
    let mut notes = Vec::from_iter(displaced(found).filter(|_| standing.runs()));
    if !standing.enabled && found.dir.is_some() && found.flag(config, "enabled") != Some(false) {
        let why = standing.blocked_reason.unwrap_or_default();
        notes.push(
            Diagnostic::new(format!("`{name}` is off: {why}"))
                .fix(format!("clawhooks enable {name}")),
        );
    }
    if standing.runs() && is_left_to_gateway(found, config) && has_openclaw(config) {
        if found
            .manifest
            .events
            .iter()
            .any(|key| key == "command:stop")
        {
            notes.push(Diagnostic::new(
                "OpenClaw answers most `/stop` commands without emitting `command:stop`",
            ));
        }
        let losses = losses_in_gateway(found);
        if !losses.is_empty() && needs_from_gateway(found).is_none() {
            let note = Diagnostic::new(format!(
                "`{name}` runs in the gateway, where {}",
                losses.join(" and ")
            ));
            notes.push(note.fix(format!("have clawhooks run it: {}", isolate_command(found))));
        }
    }
    notes
        .into_iter()
        .map(|note| note.in_file(home(found, config)))
        .collect()
}
