//! `clawhooks info`

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;
use serde_json::{Value, json};

use super::{Global, check, list, output};
use crate::builtin::bootstrap_extra_files::{Wanted, budget};
use crate::builtin::{Builtin, boot_md};
use crate::config::Config;
use crate::diagnostic::Result;
use crate::discover::{Found, Installed, config_is_truthy};

#[derive(Args)]
pub struct Options {
    /// The hook's name or `hookKey`
    name: String,
}

pub fn run(global: &Global, options: &Options) -> Result<ExitCode> {
    let config = global.config()?;
    let inventory = global.inventory(&config)?;
    let hook = inventory.find(&options.name)?;
    let found = &hook.found;
    let builtin = Builtin::named(found.name()).filter(|_| found.dir.is_none() && found.handler.is_none());
    let is = |name| builtin.is_some_and(|builtin| builtin.name == name);
    let forecast = || budget::forecast(&Wanted::new(&mut found.settings(&config)), &config, &global.agent_id(&config)?);
    let files = is("bootstrap-extra-files").then(forecast).transpose()?;
    let boots = is("boot-md").then(|| boot_md::History::read(config.places())).transpose()?;
    let problems = check::problems_of(hook, &config);

    if global.json {
        let mut details = details(hook, &config);
        details["problems"] = json!(problems);
        files.into_iter().for_each(|files| details["files"] = json!(files));
        boots.into_iter().for_each(|boots| details["runs"] = json!(boots.workspaces));
        output::json(&details);
        return Ok(ExitCode::SUCCESS);
    }
    describe(hook);
    problems.iter().for_each(|problem| output::problem("problem", problem));
    for (workspace, run) in boots.unwrap_or_default().workspaces {
        output::say(format!("Last run in {}: {run}", workspace.display()));
    }
    if let Some(files) = files {
        let shown = |path: &PathBuf| path.strip_prefix(&inventory.workspace).unwrap_or(path).display().to_string();
        let rows = files
            .into_iter()
            .map(|fate| vec![shown(&fate.path), fate.status.into(), fate.chars.to_string(), fate.reason]);
        output::say("");
        output::table(&["File", "Status", "Characters", "Why"], rows);
    }
    if let Some((_, manual)) = builtin.and_then(|builtin| builtin.manual.split_once("\n---\n")) {
        output::say(manual.trim_end());
    }
    Ok(ExitCode::SUCCESS)
}

fn describe(hook: &Installed) {
    let (found, manifest) = (&hook.found, &hook.found.manifest);
    let path = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
    let why = hook.verdict.blocked_reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
    output::say(format!("{}: {}\n", manifest.name, manifest.description));
    for (label, value) in [
        ("Status", Some(format!("{}{why}", list::status(hook)))),
        ("Source", Some(found.source.label().into())),
        ("Events", Some(manifest.events.join(", "))),
        ("Manifest", path(&found.manifest_file)),
        ("Handler", path(&found.handler)),
        ("Settings", Some(found.entry_path.join("."))),
        ("Homepage", manifest.homepage.clone()),
        ("Requires", Some(list::describe(&manifest.requires))),
        ("Missing", Some(list::describe(&hook.verdict.missing))),
    ] {
        value.filter(|value| !value.is_empty()).inspect(|value| output::say(format!("{label:<10}{value}")));
    }
}

/// The fields of `openclaw hooks info --json`.
fn details(hook: &Installed, config: &Config) -> Value {
    let Found { manifest, manifest_file, dir, handler, .. } = &hook.found;
    // A native hook's files are inside the program.
    let path = |path: &Option<PathBuf>, built_in: &str| match path {
        None if handler.is_none() && dir.is_none() => format!("clawhooks:bundled/{}{built_in}", manifest.name).into(),
        path => json!(path.as_ref().map(|path| path.to_string_lossy())),
    };
    let install = manifest.install.iter().enumerate().map(|(index, option)| {
        let kind = option["kind"].as_str().or(option["type"].as_str()).unwrap_or_default();
        let label =
            ["label", "package", "repository"].into_iter().find_map(|field| option[field].as_str()).unwrap_or(kind);
        let id = option["id"].as_str().map_or_else(|| format!("{kind}-{index}"), Into::into);
        json!({"id": id, "kind": kind, "label": label, "bins": option["bins"].as_array().unwrap_or(&Vec::new())})
    });
    let checks =
        manifest.requires.config.iter().map(|path| json!({"path": path, "satisfied": config_is_truthy(config, path)}));
    let mut details = list::summary(hook);
    for (field, value) in [
        ("filePath", path(manifest_file, "/HOOK.md")),
        ("baseDir", path(dir, "")),
        ("handlerPath", path(handler, "")),
        ("hookKey", manifest.key().into()),
        ("always", manifest.always.into()),
        ("requirements", json!(manifest.requires)),
        ("configChecks", checks.collect()),
        ("install", install.collect()),
    ] {
        details[field] = value;
    }
    details
}
