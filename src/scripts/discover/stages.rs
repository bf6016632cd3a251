//! Stage scripts: hooks that are declared in the config, not by a folder.

use serde_json::Value;

use super::found::{Found, Source};
use crate::base::diagnostic::Diagnostic;
use crate::base::json::member;
use crate::model::config::Config;
use crate::model::event::Stage;
use crate::model::manifest::Manifest;
use crate::scripts::handler::{CommandLine, Handler};

/// Every script listed under a stage's key, in order.
pub fn stage_scripts(config: &Config) -> Vec<Found> {
    let mut found = Vec::new();
    for stage in Stage::ALL {
        for (path, value) in config.stage_values(["hooks", stage.key()]) {
            let path = || path.iter().map(|key| (*key).to_owned());
            match value {
                Value::Array(entries) => {
                    found.extend((0..).zip(entries).map(|(index, entry): (usize, _)| {
                        stage_script(
                            config,
                            stage,
                            path().chain([index.to_string()]).collect(),
                            entry,
                        )
                    }))
                }
                entry => found.push(stage_script(config, stage, path().collect(), entry)),
            }
        }
    }
    found
}

fn stage_script(config: &Config, stage: Stage, entry_path: Vec<String>, entry: &Value) -> Found {
    let location = entry_path.join(".");
    let script = entry.as_str().or(member(entry, "script").as_str());
    let file = script.map(|script| config.places().resolve(script.trim()));
    let command = CommandLine::from_setting(member(entry, "command"), config.places());
    let problem: Option<Diagnostic> = match (&file, &command) {
        (None, None) => Some(
            config
                .problem(&location, "has no `script` or `command`")
                .fix(r#"write {"name": "filter", "script": "scripts/filter.js"}"#),
        ),
        (Some(_), Some(_)) => Some(
            config
                .problem(&location, "has both `script` and `command`")
                .fix("remove one"),
        ),
        (Some(file), None) if !file.is_file() => Some(
            config
                .problem(
                    &location,
                    format!("names {}, which is no file", file.display()),
                )
                .fix("a script's path starts at the config file's folder"),
        ),
        _ => None,
    };
    let name = member(entry, "name")
        .as_str()
        .or_else(|| file.as_deref()?.file_stem()?.to_str())
        .unwrap_or(&location);
    let description = match command {
        Some(_) => format!("{} command", stage.key()),
        None => format!("{} script {}", stage.key(), script.unwrap_or("(missing)")),
    };
    let manifest = Manifest {
        description,
        export: member(entry, "export").as_str().map(Into::into),
        ..Manifest::new(name, [stage.key()])
    };
    let handler = file.map(Handler::of_file).or(command.map(Handler::Command));
    Found {
        handler,
        entry_path,
        problem,
        ..Found::new(manifest, Source::Config)
    }
}
