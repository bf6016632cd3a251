//! Finds hooks in Claude Code's format: a folder with `hooks.json` or `hooks/hooks.json`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::found::{Found, Source};
use crate::base::files::{self, file_name, find_named};
use crate::model::claude_protocol::{HookEvent, HooksFile};
use crate::model::event::Stage;
use crate::model::manifest::Activation;
use crate::model::manifest::DEFAULT_TIMEOUT;
use crate::model::manifest::{self, Manifest};
use crate::scripts::handler::Handler;

const FILE: &str = "hooks.json";

/// The hooks file of the folder that has this listing.
pub fn find(listing: &[PathBuf]) -> Option<PathBuf> {
    let nested =
        || find_named(&files::list_dir(find_named(listing, "hooks")?).ok()?, FILE).cloned();
    find_named(listing, FILE).cloned().or_else(nested)
}

/// Such a folder may be a plugin that was put there for another program, so it runs only by name.
pub fn read(dir: &Path, path: PathBuf, source: Source) -> Found {
    let mut found = Found::new(
        Manifest {
            name: file_name(dir).into(),
            ..Manifest::default()
        },
        source,
    );
    found.dir = Some(dir.into());
    found.activation = Activation::ByName;
    let mut text = String::new();
    let parsed = files::read_text(&path, manifest::MAX_BYTES).and_then(|read| {
        text = read.unwrap_or_default();
        HooksFile::parse(&text, &path)
    });
    let file = match parsed {
        Ok(file) => file,
        Err(problem) => {
            found.problem = Some(problem);
            found.intended_stages = mentioned_guards(&text);
            HooksFile {
                path: path.clone(),
                ..HooksFile::default()
            }
        }
    };
    describe(&file, &mut found.manifest);
    found.manifest_file = Some(path);
    found.handler = Some(Handler::Claude(file.into()));
    found
}

fn describe(file: &HooksFile, manifest: &mut Manifest) {
    manifest.description = file
        .description
        .clone()
        .unwrap_or_else(|| "Hooks in Claude Code's format".into());
    manifest.mistakes = file.unsupported.clone();
    for key in file.entries.iter().flat_map(|entry| entry.event.our_keys()) {
        if !manifest.events.iter().any(|known| known == key) {
            manifest.events.push((*key).into());
        }
    }
    // A command's own timeout must come first, so that the other commands' answers still count.
    let longest = file
        .entries
        .iter()
        .filter(|entry| !entry.in_background)
        .filter_map(|entry| entry.timeout)
        .max();
    manifest.timeout = longest.map(|longest| DEFAULT_TIMEOUT.max(longest + Duration::from_secs(1)));
}

/// The stages that a file which cannot be read was meant to guard.
fn mentioned_guards(text: &str) -> Vec<Stage> {
    let names = |event: HookEvent| {
        let name = event.name();
        text.split('"').any(|word| {
            word == name || crate::base::text::near_miss(word, [name.as_str()]).is_some()
        })
    };
    let guards = [
        (HookEvent::UserPromptSubmit, Stage::PreProcess),
        (HookEvent::PreToolUse, Stage::BeforeToolCall),
    ];
    guards
        .into_iter()
        .filter(|(event, _)| names(*event))
        .map(|(_, stage)| stage)
        .collect()
}
