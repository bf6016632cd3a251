//! Edits that change one value's bytes, in whichever included file holds it.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp};
use serde_json::Value;

use super::load::{self, INCLUDE};
use crate::base::diagnostic::{Diagnostic, InFile, Result};
use crate::base::json5::Document;
use crate::base::{files, json, platform, redact};
use crate::model::config::{Config, Places};

/// An older lock of OpenClaw's was left by a crash.
const HOST_LOCK_LIFE: Duration = Duration::from_secs(30);

/// Collects edits in memory while it holds the config's lock. Nothing is written before `commit`.
pub struct Editor {
    config: Config,
    files: BTreeMap<PathBuf, Draft>,
    /// Each edit in words, for an operator who must make it by hand.
    steps: Vec<String>,
    _lock: Option<File>,
}

struct Draft {
    on_disk: Option<Vec<u8>>,
    text: Option<String>,
    edited: bool,
}

/// The deepest node on the way to a path.
struct Spot {
    file: PathBuf,
    document: Document,
    node: CstNode,
    /// How many keys of the path lead to `node`.
    depth: usize,
}

impl Editor {
    /// Locks and reads the config. One that cannot be parsed is refused.
    pub fn open(places: &Places) -> Result<Self> {
        let lock = files::lock_dir(places.config_dir())?;
        wait_for_openclaw(places.config_file());
        Self::with_lock(places, Some(lock))
    }

    /// For showing what edits would do: it takes no lock and creates nothing.
    pub fn preview(places: &Places) -> Result<Self> {
        Self::with_lock(places, None)
    }

    fn with_lock(places: &Places, lock: Option<File>) -> Result<Self> {
        let mut editor = Self {
            config: load::resolve(places, &mut |_| Ok(None))?,
            files: BTreeMap::new(),
            steps: Vec::new(),
            _lock: lock,
        };
        editor.resolve()?;
        Ok(editor)
    }

    /// The config as it is with the edits so far.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Sets a value, creating the objects that lead to it. A key that is a number indexes a list.
    pub fn set(&mut self, path: &[&str], value: impl Into<Value>) -> Result<()> {
        let value = value.into();
        if json::at_path(&self.config.root, path) == Some(&value) {
            return Ok(());
        }
        self.set_source(path, &value.to_string())?;
        self.confirm(path, json::at_path(&self.config.root, path) == Some(&value))
    }

    /// Sets a value to this JSON5 text, exactly as written.
    pub fn set_source(&mut self, path: &[&str], source: &str) -> Result<()> {
        let spot = self.locate(path)?;
        // A number's text is written as it is given, which lets any source through.
        let leaf = CstInputValue::Number(source.into());
        let nest = |keys: &[&str]| {
            keys.iter().rfold(leaf, |inner, key| {
                CstInputValue::Object(vec![((*key).into(), inner)])
            })
        };
        let holder = spot
            .node
            .parent()
            .and_then(|parent| parent.as_object_prop());
        match (&path[spot.depth..], spot.node.as_object(), holder) {
            ([key, rest @ ..], Some(object), _) => {
                object.append(key, nest(rest));
            }
            (rest, _, Some(holder)) if rest.is_empty() || spot.node.as_null_keyword().is_some() => {
                holder.set_value(nest(rest))
            }
            _ => {
                let problem = Diagnostic::new(format!(
                    "`{}` is not an object",
                    path[..spot.depth].join(".")
                ));
                return Err(problem
                    .in_file(spot.file)
                    .fix("make it an object, as in { enabled: true }"));
            }
        }
        self.steps.push(format!(
            "set {} to {}",
            path.join("."),
            redact::mask(source)
        ));
        self.store(&spot)
    }

    /// The text of a value as it stands in its file, comments and unexpanded variables included.
    pub fn source(&mut self, path: &[&str]) -> Result<Option<String>> {
        let spot = self.locate(path)?;
        Ok((spot.depth == path.len()).then(|| spot.document.text_of(&spot.node)))
    }

    /// Removes a value, if it is there.
    pub fn remove(&mut self, path: &[&str]) -> Result<()> {
        loop {
            let spot = self.locate(path)?;
            if spot.depth < path.len() {
                return Ok(());
            }
            let Some(holder) = spot
                .node
                .parent()
                .and_then(|parent| parent.as_object_prop())
            else {
                return self.confirm(path, false);
            };
            holder.remove();
            self.steps.push(format!("remove {}", path.join(".")));
            self.store(&spot)?;
        }
    }

    /// Puts a string into an existing list, or takes it out.
    pub fn set_listed(&mut self, path: &[&str], item: &str, listed: bool) -> Result<()> {
        let is_listed = |editor: &Self| {
            editor
                .config
                .get(path)
                .as_array()
                .is_some_and(|list| list.iter().any(|v| v == item))
        };
        if is_listed(self) == listed {
            return Ok(());
        }
        let spot = self.locate(path)?;
        match spot.node.as_array() {
            Some(list) if listed => drop(list.append(item.into())),
            Some(list) => list
                .elements()
                .into_iter()
                .filter(|e| e.to_serde_value().is_some_and(|v| v == item))
                .for_each(CstNode::remove),
            None => {}
        }
        let step = if listed {
            format!("add {item:?} to")
        } else {
            format!("take {item:?} out of")
        };
        self.steps.push(format!("{step} {}", path.join(".")));
        self.store(&spot)?;
        self.confirm(path, is_listed(self) == listed)
    }

    /// Fails with the edits to make by hand, if there are any and the config is not ours to edit.
    pub fn refuse_if_read_only(&self) -> Result<()> {
        for (path, _) in self.files.iter().filter(|(_, draft)| draft.edited) {
            if let Some(why) = why_read_only(path) {
                let problem = Diagnostic::new(format!("the config was not changed, because {why}"))
                    .in_file(path);
                let steps = self.steps.join("\n  ");
                return Err(problem.fix(format!(
                    "make these edits where it is managed, then run this again:\n  {steps}"
                )));
            }
        }
        Ok(())
    }

    /// Writes each edited file whole or not at all.
    pub fn commit(&self) -> Result<()> {
        self.refuse_if_read_only()?;
        let edited = || self.files.iter().filter(|(_, draft)| draft.edited);
        for (path, draft) in edited() {
            // OpenClaw and text editors do not take our lock.
            if files::read_bytes(path, load::MAX_FILE_BYTES)? != draft.on_disk {
                return Err(Diagnostic::new("another program changed it meanwhile")
                    .in_file(path)
                    .fix("run the command again"));
            }
        }
        edited().try_for_each(|(path, draft)| {
            files::rewrite(path, draft.text.as_deref().unwrap_or_default().as_bytes())
        })
    }

    fn confirm(&self, path: &[&str], took_effect: bool) -> Result<()> {
        let problem = || {
            self.config
                .problem(&path.join("."), "cannot be edited through its includes")
                .fix("edit it by hand")
        };
        if took_effect { Ok(()) } else { Err(problem()) }
    }

    fn resolve(&mut self) -> Result<()> {
        let places = self.config.places.clone();
        self.config = load::resolve(&places, &mut |path| Ok(self.draft(path)?.text.clone()))?;
        Ok(())
    }

    fn draft(&mut self, path: &Path) -> Result<&mut Draft> {
        if !self.files.contains_key(path) {
            let on_disk = files::read_bytes(path, load::MAX_FILE_BYTES)?;
            self.files.insert(
                path.into(),
                Draft {
                    // A byte-order mark stays in the text.
                    text: on_disk.as_deref().map(|bytes| {
                        str::from_utf8(bytes).map_or_else(|_| files::decode(bytes), Into::into)
                    }),
                    on_disk,
                    edited: false,
                },
            );
        }
        Ok(self.files.get_mut(path).expect("just inserted"))
    }

    fn store(&mut self, spot: &Spot) -> Result<()> {
        let draft = self.draft(&spot.file)?;
        if draft
            .on_disk
            .as_deref()
            .is_some_and(|bytes| str::from_utf8(bytes).is_err())
        {
            return Err(
                Diagnostic::new("not UTF-8, so an edit would change other bytes")
                    .in_file(&spot.file)
                    .fix("save it as UTF-8"),
            );
        }
        draft.text = Some(spot.document.text());
        draft.edited = true;
        self.resolve()
    }

    fn locate(&mut self, path: &[&str]) -> Result<Spot> {
        let file = self.config.places.config_file().to_owned();
        self.locate_in_file(&file, path, 0)
    }

    fn locate_in_file(&mut self, file: &Path, path: &[&str], depth: usize) -> Result<Spot> {
        let text = self.draft(file)?.text.as_deref().unwrap_or_default();
        let document = Document::parse(text).in_file(file)?;
        let node = document
            .root
            .value()
            .unwrap_or_else(|| document.root.object_value_or_set().into());
        self.descend(
            Spot {
                file: file.into(),
                document,
                node,
                depth,
            },
            path,
        )
    }

    /// Finds the place that already holds most of the path. Among equals, the one that a read obeys wins.
    fn descend(&mut self, here: Spot, path: &[&str]) -> Result<Spot> {
        let object = here.node.as_object();
        let mut candidates = Vec::new();
        if let Some(include) = object
            .as_ref()
            .and_then(|object| property(object, INCLUDE)?.to_serde_value())
        {
            for file in load::included_paths(&include, &here.file)?
                .iter()
                .filter(|_| here.depth < path.len())
            {
                candidates.push(self.locate_in_file(file, path, here.depth)?);
            }
        }
        let child = path
            .get(here.depth)
            .and_then(|key| match (&object, here.node.as_array()) {
                (Some(object), _) => property(object, key)?.value(),
                (_, list) => list?.elements().into_iter().nth(key.parse().ok()?),
            });
        if let Some(node) = child {
            candidates.push(self.descend(
                Spot {
                    file: here.file.clone(),
                    document: here.document.clone(),
                    node,
                    depth: here.depth + 1,
                },
                path,
            )?);
        }
        Ok(candidates
            .into_iter()
            .max_by_key(|spot| spot.depth)
            .unwrap_or(here))
    }
}

/// OpenClaw keeps `openclaw.json.lock` until it has read its own write back, and fails if that has changed.
fn wait_for_openclaw(config_file: &Path) {
    let lock = config_file.with_added_extension("lock");
    while platform::age(&lock).is_some_and(|age| age < HOST_LOCK_LIFE) {
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Replacing a file works whatever its own mode is, so its mode is looked at too.
fn why_read_only(file: &Path) -> Option<String> {
    for name in ["OPENCLAW_CONFIG_READONLY", "OPENCLAW_NIX_MODE"] {
        if std::env::var_os(name).is_some_and(|value| value == "1") {
            return Some(format!("{name} is set"));
        }
    }
    let is_read_only = file
        .metadata()
        .is_ok_and(|metadata| metadata.permissions().readonly());
    is_read_only.then(|| "the file is read-only".into())
}

/// Of duplicate keys, a read takes the last.
fn property(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    object
        .properties()
        .into_iter()
        .rfind(|property| property.decoded_name().is_some_and(|name| name == key))
}

#[cfg(test)]
mod tests;
