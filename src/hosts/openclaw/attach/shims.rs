//! Stand-ins in `<state>/hooks/` that take a hook's name in the gateway and hand its events to us.
//!
//! A managed hook outranks a bundled or workspace one, and among managed hooks the folder that sorts
//! last wins. So a shim replaces any hook without touching its files, and shares its `enabled` switch.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::base::diagnostic::Result;
use crate::base::files::{self, file_name};
use crate::model::config::{Config, Places};
use crate::model::event::{FAMILIES, Stage};
use crate::scripts::discover::{Found, Inventory, Source, stand_in};

const PACKAGE: &str = "{ \"type\": \"module\" }\n";

type Files = [(&'static str, String); 4];

/// The shims to write and to remove.
pub struct Update {
    write: BTreeMap<PathBuf, Files>,
    remove: Vec<PathBuf>,
    pub notes: Vec<String>,
}

impl Update {
    pub fn to_none(places: &Places) -> Result<Self> {
        let mut remove = files::list_dir(&places.managed_hooks())?;
        remove.retain(|dir| is_shim(dir));
        Ok(Self {
            write: BTreeMap::new(),
            remove,
            notes: Vec::new(),
        })
    }

    /// One shim for each native hook and each isolated one.
    pub fn to_match(config: &Config, inventory: &Inventory) -> Result<Self> {
        let mut update = Self::to_none(config.places())?;
        let managed = config.places().managed_hooks();
        for found in inventory.hooks.iter().map(|hook| &hook.found) {
            let plain = managed.join(found.name());
            let dir = match found.source {
                // The plugin carries the stages, so the gateway has nothing to deliver.
                Source::Bundled
                    if found
                        .manifest
                        .events
                        .iter()
                        .all(|key| Stage::from_key(key).is_some()) =>
                {
                    continue;
                }
                Source::Bundled if is_shim(&plain) || plain.symlink_metadata().is_err() => plain,
                _ if found.source == Source::Bundled || found.is_isolated(config) => {
                    outranking_dir(found, inventory, &managed)
                }
                _ => {
                    let replaces_ours = inventory.shadowed.iter().any(|other| {
                        other.source == Source::Bundled && other.name() == found.name()
                    });
                    if replaces_ours {
                        update.notes.push(format!(
                            "Your own {} stays in place of the native one.",
                            found.name()
                        ));
                    }
                    continue;
                }
            };
            update.remove.retain(|stale| *stale != dir);
            if dir.exists() && !is_shim(&dir) && !files::list_dir(&dir)?.is_empty() {
                update.notes.push(format!(
                    "{} has been edited, so it is left as it is.",
                    dir.display()
                ));
                continue;
            }
            let contents = contents(found, config.places());
            if !contents
                .iter()
                .all(|(name, text)| files::holds(&dir.join(name), text))
            {
                update.write.insert(dir, contents);
            }
        }
        Ok(update)
    }

    pub fn changes(&self) -> Vec<String> {
        let line = |verb: &str, dirs: Vec<&PathBuf>| {
            let names: Vec<_> = dirs.iter().map(|dir| file_name(dir)).collect();
            Some(format!(
                "{verb} shims in {}: {}",
                dirs.first()?.parent()?.display(),
                names.join(", ")
            ))
        };
        [
            line("write", self.write.keys().collect()),
            line("remove", self.remove.iter().collect()),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    pub fn apply(&self) -> Result<()> {
        for (dir, contents) in &self.write {
            contents.iter().try_for_each(|(name, text)| {
                files::write_private(&dir.join(name), text.as_bytes())
            })?;
        }
        for dir in &self.remove {
            stand_in::FILES
                .iter()
                .try_for_each(|name| files::remove(&dir.join(name)))?;
            // Any other file in it is someone's own.
            if files::list_dir(dir)?.is_empty() {
                fs_err::remove_dir(dir)?;
            }
        }
        Ok(())
    }
}

fn is_shim(dir: &Path) -> bool {
    stand_in::stands_for(dir).is_some()
}

/// A folder that sorts after every managed folder with a hook of this name.
fn outranking_dir(found: &Found, inventory: &Inventory, managed: &Path) -> PathBuf {
    let namesakes = inventory
        .shadowed
        .iter()
        .filter(|other| other.name() == found.name())
        .chain([found]);
    let folders = namesakes.filter_map(|hook| {
        hook.dir
            .as_ref()?
            .strip_prefix(managed)
            .ok()?
            .iter()
            .next()?
            .to_str()
    });
    let after = folders
        .max()
        .or(found.dir.as_deref().map(file_name))
        .unwrap_or(found.name());
    managed.join(after.to_owned() + &stand_in::suffix(found.name()))
}

/// In the order of writing: the marker claims the folder, and `HOOK.md` makes it a hook once it is whole.
fn contents(found: &Found, places: &Places) -> Files {
    let manifest = &found.manifest;
    let mut events: Vec<_> = match found.source {
        Source::Bundled => manifest
            .events
            .iter()
            .map(String::as_str)
            .filter(|key| Stage::from_key(key).is_none())
            .collect(),
        // Whole families, so that an edit to the hook's events needs no new shim.
        _ => FAMILIES
            .into_iter()
            .chain(manifest.unknown_events())
            .collect(),
    };
    events.dedup();
    let metadata =
        json!({"openclaw": {"events": events, "hookKey": manifest.key(), "emoji": manifest.emoji}});
    let quote = crate::base::text::quoted;
    let hook = format!(
        "---\nname: {}\ndescription: {}\nmetadata: {metadata}\n---\n\nThis hook runs in clawhooks. `clawhooks info` describes it.\n",
        quote(&manifest.name),
        quote(&format!("{} (run by clawhooks)", manifest.description)),
    );
    // `<state>/hooks` may be a link, which a relative import would follow.
    let bridge = super::plugin::dir(places)
        .join("internal.js")
        .to_string_lossy()
        .replace('%', "%25")
        .replace('#', "%23")
        .replace('?', "%3F");
    [
        (stand_in::MARKER, manifest.name.clone()),
        ("package.json", PACKAGE.into()),
        (
            "handler.js",
            format!("{}{};\n", stand_in::HANDLER, quote(&bridge)),
        ),
        ("HOOK.md", hook),
    ]
}
