//! Settings that belong to no hook.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::base::diagnostic::Diagnostic;
use crate::base::text::{self, did_you_mean};
use crate::hosts::openclaw::config::PLUGIN_CONFIG;
use crate::hosts::openclaw::gateway_hooks::has_openclaw;
use crate::model::config::{Config, INTERNAL, stage_keys};
use crate::scripts::discover::Inventory;

const INTERNAL_KEYS: [&str; 4] = ["enabled", "entries", "load", "installs"];

pub fn problems(config: &Config, inventories: &[Inventory]) -> Vec<Diagnostic> {
    let found = inventories.iter().flat_map(|all| {
        all.hooks
            .iter()
            .map(|hook| &hook.found)
            .chain(&all.shadowed)
    });
    let with_entries =
        found.filter(|found| found.entry_path.starts_with(&INTERNAL.map(String::from)));
    let names: BTreeSet<_> = with_entries
        .flat_map(|found| [found.name(), found.manifest.key()])
        .collect();
    let mut problems = entries_without_hooks(config, &names);
    problems.extend(misplaced(config, &names));
    problems.extend(misshapen(config));
    let refused = stage_keys().filter(|key| !config.get(key).is_null() && has_openclaw(config));
    problems.extend(refused.map(|key| {
        let fix = format!(
            "run `clawhooks attach`, which moves it to `{}`",
            PLUGIN_CONFIG.join(".")
        );
        config
            .problem(&key.join("."), "stops OpenClaw's gateway from starting")
            .fix(fix)
    }));
    problems
}

fn keys(section: &Value) -> impl Iterator<Item = &str> {
    section
        .as_object()
        .into_iter()
        .flat_map(|section| section.keys().map(String::as_str))
}

fn entries_without_hooks(config: &Config, names: &BTreeSet<&str>) -> Vec<Diagnostic> {
    let unknown = keys(&config.get(&INTERNAL)["entries"]).filter(|key| !names.contains(key));
    let problem = |key: &str| {
        let fix = match text::closest(key, names.iter().copied()) {
            Some(meant) => did_you_mean(meant),
            None => {
                format!(
                    "put the hook's folder in {}, or remove the entry",
                    config.places().managed_hooks().display()
                )
            }
        };
        config
            .problem(
                &format!("hooks.internal.entries.{key}"),
                "is for a hook that is not installed",
            )
            .fix(fix)
    };
    unknown
        .filter(|key| config.entry(key)["enabled"] != false)
        .map(problem)
        .collect()
}

/// The sections on the way to the entries, where one is no object or is spelt in another letter case.
fn misshapen(config: &Config) -> Option<Diagnostic> {
    const PATH: [&str; 3] = ["hooks", "internal", "entries"];
    (0..PATH.len()).find_map(|depth| {
        let (section, dotted) = (config.get(&PATH[..=depth]), PATH[..=depth].join("."));
        let is_near = |key: &&str| {
            *key != PATH[depth]
                && text::near_miss(key, [PATH[depth]]).is_some()
                && key.to_lowercase().starts_with(&PATH[depth][..1])
        };
        // `misplaced` looks inside `hooks.internal`.
        if let Some(key) = keys(config.get(&PATH[..depth]))
            .find(is_near)
            .filter(|_| depth < INTERNAL.len())
        {
            let written = [&PATH[..depth], &[key]].concat().join(".");
            return Some(
                config
                    .problem(&written, "does nothing")
                    .fix(did_you_mean(&dotted)),
            );
        }
        let fix = "remove it, then run `clawhooks enable NAME`, which writes the right form";
        (!section.is_null() && !section.is_object())
            .then(|| config.problem(&dotted, "is not an object").fix(fix))
    })
}

/// Keys that are misspelt, or a level too high. OpenClaw has keys of its own in these sections, so
/// outside `hooks.internal` only what looks like one of ours counts.
fn misplaced(config: &Config, names: &BTreeSet<&str>) -> Vec<Diagnostic> {
    let as_entry = |key: &str| {
        names
            .contains(key)
            .then(|| format!("move it to `hooks.internal.entries.{key}`"))
    };
    let mut problems = Vec::new();
    let mut flag = |section: &[&str], key: &str, fix: String| {
        problems.push(
            config
                .problem(&format!("{}.{key}", section.join(".")), "does nothing")
                .fix(fix),
        )
    };
    for key in keys(config.get(&INTERNAL)).filter(|key| !INTERNAL_KEYS.contains(key)) {
        let fix = as_entry(key).or_else(|| text::closest(key, INTERNAL_KEYS).map(did_you_mean));
        flag(
            &INTERNAL,
            key,
            fix.unwrap_or_else(|| {
                format!("remove it; this section takes {}", INTERNAL_KEYS.join(", "))
            }),
        );
    }
    let ours = || stage_keys().map(|[_, key]| key);
    let in_plugin = |section: &[&'static str]| [&PLUGIN_CONFIG[..], section].concat();
    for section in [
        vec!["hooks"],
        vec!["security"],
        in_plugin(&[]),
        in_plugin(&["hooks"]),
        in_plugin(&["security"]),
    ] {
        for key in keys(config.get(&section)).filter(|key| ours().all(|known| known != *key)) {
            let too_high = matches!(key, "entries" | "load")
                .then(|| format!("move it to `hooks.internal.{key}`"));
            if let Some(fix) = too_high
                .or_else(|| as_entry(key))
                .or_else(|| text::closest(key, ours()).map(did_you_mean))
            {
                flag(&section, key, fix);
            }
        }
    }
    problems
}
