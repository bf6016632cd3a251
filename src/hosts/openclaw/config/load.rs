//! Resolves `$include` and `${VAR}`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::agents;
use super::keys::{PLUGIN_CONFIG, PLUGIN_ENTRY};
use crate::base::diagnostic::{Diagnostic, InFile, Result};
use crate::base::files::{self, Stamp, real_path, user_path};
use crate::base::{json, json5};
use crate::model::config::{Config, Places, is_variable};

pub const INCLUDE: &str = "$include";
pub const MAX_FILE_BYTES: u64 = 8 << 20;
const MAX_INCLUDE_DEPTH: usize = 10;
const MAX_FILES: usize = 1000;
const MAX_TOTAL_BYTES: usize = 32 << 20;

/// Gives a file's text, or `None` if it does not exist.
pub type Read<'a> = &'a mut dyn FnMut(&Path) -> Result<Option<String>>;

/// Reads OpenClaw's config file. One that does not exist counts as empty.
pub fn load_config(places: &Places) -> Result<Config> {
    load_watching(places, &mut Vec::new())
}

/// Like [`load_config`], and adds each file that it tries to `stamps`, also when it fails.
pub fn load_watching(places: &Places, stamps: &mut Vec<Stamp>) -> Result<Config> {
    resolve(places, &mut |path| {
        stamps.push(Stamp::of(path));
        files::read_text(path, MAX_FILE_BYTES)
    })
}

/// The whole configuration.
pub fn resolve(places: &Places, read: Read) -> Result<Config> {
    let file = places.config_file();
    let mut loader = Loader {
        places,
        read,
        chain: Vec::new(),
        files: 0,
        bytes: 0,
    };
    let parsed = loader.file(file)?;
    let is_blank = parsed.as_ref().is_none_or(Value::is_null);
    let mut root = match parsed {
        None | Some(Value::Null) => Value::Object(Map::new()),
        Some(root) if root.is_object() => root,
        Some(_) => {
            return Err(Diagnostic::new("the config is not an object")
                .in_file(file)
                .at(1, 1)
                .fix("wrap it in { }"));
        }
    };
    let mut variables = dotenv(
        &(loader.read)(&places.state().join(".env"))
            .ok()
            .flatten()
            .unwrap_or_default(),
    );
    let from_file = variables.clone();
    let known = |variables: &BTreeMap<_, _>, name: &str| {
        std::env::var(name)
            .ok()
            .or_else(|| variables.get(name).cloned())
    };
    for (name, value) in [&root["env"]["vars"], &root["env"]]
        .into_iter()
        .filter_map(Value::as_object)
        .flatten()
    {
        if let Some(text) = value.as_str() {
            variables
                .entry(name.clone())
                .or_insert_with(|| expand(text, &|name| known(&from_file, name)));
        }
    }
    expand_all(&mut root, &|name| known(&variables, name));
    variables.retain(|name, value| is_variable(name, value) && std::env::var_os(name).is_none());
    let agents = agents::read(&root["agents"], places);
    let is_attached =
        json::at_path(&root, &PLUGIN_ENTRY).is_some_and(|entry| entry["enabled"] == true);
    let own_section = Some(&PLUGIN_CONFIG[..]);
    Ok(Config {
        places: places.clone(),
        root,
        variables,
        is_blank,
        agents,
        own_section,
        is_attached,
    })
}

struct Loader<'a> {
    places: &'a Places,
    read: Read<'a>,
    chain: Vec<PathBuf>,
    files: usize,
    bytes: usize,
}

impl Loader<'_> {
    fn file(&mut self, path: &Path) -> Result<Option<Value>> {
        let Some(text) = (self.read)(path)? else {
            return Ok(None);
        };
        self.files += 1;
        self.bytes += text.len();
        if self.files > MAX_FILES || self.bytes > MAX_TOTAL_BYTES {
            let message = format!(
                "the config includes more than {MAX_FILES} files or {} MiB",
                MAX_TOTAL_BYTES >> 20
            );
            return Err(Diagnostic::new(message)
                .in_file(path)
                .fix("include each file once"));
        }
        let mut value = json5::parse(&text).in_file(path)?;
        self.chain.push(path.into());
        self.include_all(&mut value, path)?;
        self.chain.pop();
        Ok(Some(value))
    }

    fn include_all(&mut self, value: &mut Value, file: &Path) -> Result<()> {
        match value {
            Value::Array(items) => items
                .iter_mut()
                .try_for_each(|item| self.include_all(item, file)),
            Value::Object(members) => {
                let include = members.shift_remove(INCLUDE);
                members
                    .values_mut()
                    .try_for_each(|member| self.include_all(member, file))?;
                let Some(include) = include else {
                    return Ok(());
                };
                let mut merged = Value::Null;
                for path in included_paths(&include, file)? {
                    merge(&mut merged, self.included(&path, file)?);
                }
                if !members.is_empty() {
                    merge(&mut merged, value.take());
                }
                *value = merged;
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn included(&mut self, path: &Path, from: &Path) -> Result<Value> {
        let refuse = |why: &str, fix: &str| {
            Diagnostic::new(format!("`$include` of {} {why}", path.display()))
                .in_file(from)
                .fix(fix)
        };
        if self.chain.iter().any(|open| open == path) {
            return Err(refuse("is circular", "remove one include of the circle"));
        }
        if self.chain.len() > MAX_INCLUDE_DEPTH {
            return Err(refuse(
                &format!("is nested more than {MAX_INCLUDE_DEPTH} deep"),
                "flatten the includes",
            ));
        }
        let extra_roots = std::env::var_os("OPENCLAW_INCLUDE_ROOTS").unwrap_or_default();
        let mut roots = std::env::split_paths(&extra_roots)
            .filter(|root| root.is_absolute())
            .chain([self.places.config_dir().into()]);
        if path.exists() && !roots.any(|root| real_path(path).starts_with(real_path(&root))) {
            return Err(refuse(
                "leaves the config folder",
                "move the file there, or add its folder to OPENCLAW_INCLUDE_ROOTS",
            ));
        }
        self.file(path)?
            .ok_or_else(|| refuse("names no file", "create the file or correct the path"))
    }
}

/// The files that an `$include` value in `file` names.
pub fn included_paths(include: &Value, file: &Path) -> Result<Vec<PathBuf>> {
    let written = include
        .as_array()
        .map_or(std::slice::from_ref(include), Vec::as_slice);
    let paths: Option<_> = written
        .iter()
        .map(|path| Some(user_path(path.as_str()?, file.parent()?)))
        .collect();
    paths.ok_or_else(|| {
        Diagnostic::new("`$include` is not a path")
            .in_file(file)
            .fix("write a path, or a list of paths")
    })
}

fn merge(base: &mut Value, over: Value) {
    match (base, over) {
        (Value::Object(base), Value::Object(over)) => {
            over.into_iter()
                .for_each(|(key, value)| merge(base.entry(key).or_insert(Value::Null), value));
        }
        (Value::Array(base), Value::Array(over)) => base.extend(over),
        (base, over) => *base = over,
    }
}

fn dotenv(text: &str) -> BTreeMap<String, String> {
    dotenvy::from_read_iter(text.as_bytes()).flatten().collect()
}

fn expand_all(value: &mut Value, lookup: &dyn Fn(&str) -> Option<String>) {
    match value {
        Value::String(text) if text.contains("${") => *text = expand(text, lookup),
        Value::Array(items) => items.iter_mut().for_each(|item| expand_all(item, lookup)),
        Value::Object(members) => members
            .values_mut()
            .for_each(|member| expand_all(member, lookup)),
        _ => {}
    }
}

/// An unset or empty variable stays as written, and `$${VAR}` gives a literal `${VAR}`.
fn expand(text: &str, lookup: &dyn Fn(&str) -> Option<String>) -> String {
    let is_name = |name: &str| {
        name.starts_with(|c: char| !c.is_ascii_digit())
            && name
                .bytes()
                .all(|b| matches!(b, b'A'..=b'Z' | b'0'..=b'9' | b'_'))
    };
    let mut pieces = text.split("${");
    let mut before = pieces.next().unwrap_or_default();
    let mut expanded = before.to_owned();
    for piece in pieces {
        let reference = piece.split_once('}').filter(|(name, _)| is_name(name));
        let escaped = reference.is_some() && before.ends_with('$');
        match reference
            .and_then(|(name, rest)| Some((lookup(name).filter(|value| !value.is_empty())?, rest)))
        {
            _ if escaped => expanded.extend(["{", piece]),
            Some((value, rest)) => expanded.extend([&value, rest]),
            None => expanded.extend(["${", piece]),
        }
        before = piece;
    }
    expanded
}

#[cfg(test)]
mod tests {
    #[test]
    fn variables_expand_as_in_openclaw() {
        let lookup = |name: &str| (name == "SET").then(|| "v".to_owned());
        assert_eq!(
            super::expand("${SET}/${UNSET}/$${SET}/${lower}/${SET", &lookup),
            "v/${UNSET}/${SET}/${lower}/${SET"
        );
    }
}
