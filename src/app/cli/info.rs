//! `clawhooks info`

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Args;

use super::global::Global;
use super::output;
use crate::app::ops::{self, HookInfo};
use crate::base::diagnostic::Result;

#[derive(Args)]
pub struct Options {
    /// The hook's name or `hookKey`
    name: String,
}

pub fn run(global: &Global, options: &Options) -> Result<ExitCode> {
    let info = ops::info(&global.installation()?, &options.name)?;
    if global.json {
        output::json(&info.json);
        return Ok(ExitCode::SUCCESS);
    }
    describe(&info);
    info.problems
        .iter()
        .for_each(|problem| output::problem("problem", problem));
    if let Some(table) = info.details.table {
        output::say("");
        output::table(table.header, table.rows);
    }
    info.details.lines.iter().for_each(output::say);
    if let Some(manual) = info.manual {
        output::say(manual.trim_end());
    }
    Ok(ExitCode::SUCCESS)
}

fn describe(info: &HookInfo) {
    let hook = &info.summary;
    let path = |path: &Option<PathBuf>| {
        path.as_ref()
            .map(|path| path.display().to_string())
            .unwrap_or_default()
    };
    let why = hook
        .blocked_reason
        .map(|reason| format!(" ({reason})"))
        .unwrap_or_default();
    output::say(format!("{}: {}\n", hook.name, hook.description));
    for (label, value) in [
        ("Status", format!("{}{why}", hook.status())),
        ("Source", hook.source.label().into()),
        ("Events", hook.events.join(", ")),
        ("Manifest", path(&info.manifest_file)),
        ("Handler", path(&info.handler)),
        ("Settings", info.settings_path.clone()),
        ("Homepage", hook.homepage.clone().unwrap_or_default()),
        ("Requires", info.requires.to_string()),
        ("Missing", hook.missing.to_string()),
    ] {
        if !value.is_empty() {
            output::say(format!("{label:<10}{value}"));
        }
    }
}
