//! Keeps a guard that cannot load from letting everything through.
//!
//! Once its folder or its manifest is gone, nothing else says that a hook was a guard. So the enabled
//! guards are remembered in `<state>/clawhooks/guards.json`.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::found::{Found, Source};
use super::selection::Selection;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::text;
use crate::model::config::{Config, INTERNAL};
use crate::model::event::Stage;
use crate::model::manifest::Manifest;
use crate::model::store::{Scope, Store, Stored};

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Remembered {
    guards: Vec<KnownGuard>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct KnownGuard {
    name: String,
    key: String,
    source: Source,
    dir: PathBuf,
    stages: Vec<String>,
}

impl Stored for Remembered {
    const NAME: &str = "guards";
    const VERSION: u32 = 1;
}

/// The stages that a faulty manifest was probably meant for: those that its events misspell or, if it
/// gives no events, those that its front matter mentions.
pub fn intended_stages(manifest: &Manifest, manifest_text: &str) -> Vec<Stage> {
    let front_matter = manifest_text.split("\n---").next().unwrap_or_default();
    let is_intended = |stage: &Stage| {
        let is_misspelt = manifest
            .unknown_events()
            .any(|key| text::near_miss(key, Stage::ALL.map(Stage::key)) == Some(stage.key()));
        is_misspelt || (manifest.events.is_empty() && front_matter.contains(stage.key()))
    };
    Stage::ALL
        .into_iter()
        .filter(|stage| stage.can_block())
        .filter(is_intended)
        .collect()
}

/// The stages at which the hook's failure must block.
pub fn guarded_stages(found: &Found, config: &Config) -> Vec<Stage> {
    let fail_open = found
        .flag(config, "failOpen")
        .or(found.manifest.fail_open.then_some(true));
    let is_its = |stage: &Stage| {
        found.intended_stages.contains(stage) || found.manifest.stages().any(|own| own == *stage)
    };
    Stage::ALL
        .into_iter()
        .filter(is_its)
        .filter(|stage| stage.blocks_on_failure(fail_open))
        .collect()
}

/// Marks the hooks that were guards and have lost their manifest, and adds those that are gone altogether.
/// If the record cannot be read, that is the result, and any enabled hook that is gone may have been a guard.
pub fn recall(config: &Config, found: &mut Vec<Found>, bundled: &[&str]) -> Result<()> {
    let remembered = Store::new(config.places()).load::<Remembered>(Scope::Installation);
    let problem = remembered.as_ref().err().cloned();
    let guards = remembered.map_or_else(
        |_| entries_without_hooks(config, found, bundled),
        |known| known.unwrap_or_default().guards,
    );
    for guard in guards {
        let stages: Vec<_> = guard
            .stages
            .iter()
            .filter_map(|key| Stage::from_key(key))
            .collect();
        let mut manifest = Manifest::new(&guard.name, &guard.stages);
        manifest.hook_key = Some(guard.key);
        let mut lost = Found {
            dir: Some(guard.dir.clone()),
            intended_stages: stages.clone(),
            ..Found::new(manifest, guard.source)
        };
        let in_place = found.iter().position(|hook| hook.dir == lost.dir);
        let elsewhere = || {
            found
                .iter()
                .position(|hook| hook.source == guard.source && hook.entry_path == lost.entry_path)
        };
        let Some(hook) = in_place.or_else(elsewhere).map(|index| &mut found[index]) else {
            lost.problem = Some(
                Diagnostic::new("the hook's folder is gone")
                    .in_file(guard.dir)
                    .fix("put it back"),
            );
            found.push(lost);
            continue;
        };
        let has_no_events = hook.manifest.events.is_empty();
        if hook.manifest_file.is_none() {
            lost.problem = Some(
                Diagnostic::new("HOOK.md is gone")
                    .in_file(guard.dir)
                    .fix("put it back"),
            );
            *hook = Found {
                handler: hook.handler.take(),
                dir: hook.dir.take(),
                ..lost
            };
        } else if has_no_events || hook.entry(config).is_null() && !lost.entry(config).is_null() {
            // A typo may have cost it the name under which it was enabled.
            hook.manifest.name = guard.name;
            hook.manifest.hook_key = lost.manifest.hook_key;
            hook.entry_path = lost.entry_path;
            hook.intended_stages = stages;
        } else if hook.handler.is_none() || hook.manifest.unknown_events().next().is_some() {
            hook.intended_stages = stages;
        }
    }
    problem.map_or(Ok(()), Err)
}

fn entries_without_hooks(config: &Config, found: &[Found], bundled: &[&str]) -> Vec<KnownGuard> {
    let mut guards = Vec::new();
    for key in config.get(&INTERNAL)["entries"]
        .as_object()
        .into_iter()
        .flat_map(|entries| entries.keys())
    {
        if !bundled.contains(&key.as_str()) && found.iter().all(|hook| hook.manifest.key() != key) {
            let stages = [Stage::PreProcess, Stage::BeforeToolCall]
                .map(|stage| stage.key().into())
                .into();
            let dir = config.places().managed_hooks().join(key);
            guards.push(KnownGuard {
                name: key.clone(),
                key: key.clone(),
                source: Source::Managed,
                dir,
                stages,
            });
        }
    }
    guards
}

/// Records the guards among these hooks, each given with whether it is enabled. One that is off only
/// because the master switch is, is recorded too.
pub fn remember<'a>(config: &Config, hooks: impl Iterator<Item = (&'a Found, bool)>) -> Result<()> {
    let mut now = Remembered::default();
    let is_all_off = Selection::of(config) == Selection::Off;
    for (found, is_enabled) in hooks {
        if !is_enabled && (!is_all_off || found.flag(config, "enabled") == Some(false)) {
            continue;
        }
        let stages: Vec<String> = guarded_stages(found, config)
            .iter()
            .map(|stage| stage.key().into())
            .collect();
        if let Some(dir) = found.dir.clone().filter(|_| !stages.is_empty()) {
            let (name, key) = (found.name().into(), found.manifest.key().into());
            now.guards.push(KnownGuard {
                name,
                key,
                source: found.source,
                dir,
                stages,
            });
        }
    }
    let store = Store::new(config.places());
    if store
        .get(Scope::Installation)
        .is_ok_and(|known: Remembered| known == now)
    {
        return Ok(());
    }
    store.save(Scope::Installation, now)
}
