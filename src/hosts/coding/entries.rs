//! Our entries in a host's hook settings. Every other byte of the file stays as it is.

use std::path::{Path, PathBuf};

use jsonc_parser::cst::{CstArray, CstInputValue, CstObject};
use serde_json::{Map, Value, json};

use super::fail_closed;
use super::host::{CodingHost, HOST_TIMEOUT};
use crate::base::diagnostic::{Diagnostic, InFile, Result};
use crate::base::files;
use crate::base::json5::{self, Document};
use crate::hosts::program::this_program;
use crate::model::claude_protocol::HookEvent;
use crate::model::config::Places;

const MAX_BYTES: u64 = 8 << 20;

/// The user's file, as it is now.
pub struct HookSettings {
    host: CodingHost,
    pub path: PathBuf,
    /// `None` if there is no file.
    pub text: Option<String>,
    pub root: Value,
}

impl HookSettings {
    pub fn read(host: &CodingHost) -> Result<Self> {
        let path = host.hooks_path();
        let bytes = files::read_bytes(&path, MAX_BYTES)?;
        let text = bytes.map(String::from_utf8).transpose();
        let text = text.map_err(|_| {
            Diagnostic::new("the file is not UTF-8")
                .in_file(&path)
                .fix("save it as UTF-8")
        })?;
        let root = json5::parse(text.as_deref().unwrap_or_default()).in_file(&path)?;
        Ok(Self {
            host: *host,
            path,
            text,
            root,
        })
    }

    /// The hosts read plain JSON, and run no hook from a file with a comment or a trailing comma.
    pub fn check_syntax(&self) -> Result<()> {
        let text = self
            .text
            .as_deref()
            .unwrap_or_default()
            .trim_start_matches('\u{feff}');
        let Err(error) = serde_json::from_str::<Value>(text) else {
            return Ok(());
        };
        let problem = Diagnostic::new(format!(
            "{} runs no hook from this file, because it is not plain JSON",
            self.host.title
        ));
        let problem = problem
            .in_file(&self.path)
            .at(error.line(), error.column())
            .fix("remove the comment there, or the comma before it");
        if text.trim().is_empty() {
            Ok(())
        } else {
            Err(problem)
        }
    }

    /// Our entry for an event, with the index of its group.
    pub fn ours(&self, event: HookEvent) -> Option<(usize, &Value)> {
        let mut groups = self.root["hooks"][event.name()]
            .as_array()?
            .iter()
            .enumerate();
        groups.find_map(|(index, group)| {
            Some((
                index,
                group["hooks"]
                    .as_array()?
                    .iter()
                    .find(|hook| self.is_ours(hook))?,
            ))
        })
    }

    pub fn has_ours(&self) -> bool {
        HookEvent::ALL
            .into_iter()
            .any(|event| self.ours(event).is_some())
    }

    fn is_ours(&self, hook: &Value) -> bool {
        host_named_in(hook).is_some()
    }

    /// The host that one of our entries names, if that is not this one.
    pub fn other_host(&self) -> Option<&str> {
        let groups = self.root["hooks"]
            .as_object()?
            .values()
            .filter_map(Value::as_array)
            .flatten();
        let hooks = groups
            .filter_map(|group| group["hooks"].as_array())
            .flatten();
        hooks
            .filter_map(host_named_in)
            .find(|name| *name != self.host.name)
    }

    /// The events whose entry is missing, or is not what this program would write.
    pub fn outdated(&self, places: &Places) -> Result<Vec<(HookEvent, Value)>> {
        let mut outdated = Vec::new();
        for event in self.host.events {
            let wanted = entry(&self.host, *event, places)?;
            if self.ours(*event).map(|(_, entry)| entry) != Some(&wanted) {
                outdated.push((*event, wanted));
            }
        }
        Ok(outdated)
    }

    /// The same file with none of our entries.
    pub fn cleared(&self) -> Result<Self> {
        let text = self.without_ours()?;
        Ok(Self {
            root: json5::parse(&text).in_file(&self.path)?,
            text: Some(text),
            path: self.path.clone(),
            host: self.host,
        })
    }

    /// The file's text with these entries. A new one goes last, because Codex trusts hooks by their place.
    pub fn with(&self, entries: Vec<(HookEvent, Value)>) -> Result<String> {
        self.edit(|root| {
            let misshapen = |key: &str, shape: &str| {
                Diagnostic::new(format!("`{key}` is not {shape}")).fix("correct it, or remove it")
            };
            let hooks = root
                .object_value_or_create("hooks")
                .ok_or_else(|| misshapen("hooks", "an object"))?;
            for (event, entry) in entries {
                let groups = hooks
                    .array_value_or_create(&event.name())
                    .ok_or_else(|| misshapen(&event.name(), "a list"))?;
                match self.nodes(&groups).pop() {
                    Some((_, _, old)) => drop(old.replace_with(input_value(&entry))),
                    None => drop(groups.append(input_value(&json!({"hooks": [entry]})))),
                }
            }
            Ok(())
        })
    }

    /// The file's text without our entries, and without what held only those.
    pub fn without_ours(&self) -> Result<String> {
        self.edit(|root| {
            let Some(hooks) = root.object_value("hooks") else {
                return Ok(());
            };
            for property in hooks.properties() {
                let Some(groups) = property.array_value() else {
                    continue;
                };
                let ours = self.nodes(&groups);
                let had_ours = !ours.is_empty();
                for (group, list, hook) in ours {
                    if list.elements().len() == 1 {
                        group.remove()
                    } else {
                        hook.remove()
                    }
                }
                if had_ours && groups.elements().is_empty() {
                    property.remove();
                }
            }
            if let Some(property) = root.get("hooks").filter(|_| hooks.properties().is_empty()) {
                property.remove();
            }
            Ok(())
        })
    }

    /// Each of our entries among an event's groups: its group, that group's list, and itself.
    fn nodes(&self, groups: &CstArray) -> Vec<(CstObject, CstArray, CstObject)> {
        let mut nodes = Vec::new();
        for group in groups
            .elements()
            .iter()
            .filter_map(|group| group.as_object())
        {
            let Some(list) = group.array_value("hooks") else {
                continue;
            };
            for hook in list.elements().iter().filter_map(|hook| hook.as_object()) {
                if hook
                    .to_serde_value()
                    .is_some_and(|hook| self.is_ours(&hook))
                {
                    nodes.push((group.clone(), list.clone(), hook));
                }
            }
        }
        nodes
    }

    fn edit(&self, change: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
        let document =
            Document::parse(self.text.as_deref().unwrap_or_default()).in_file(&self.path)?;
        let root = document.root.object_value_or_create();
        let root =
            root.ok_or_else(|| Diagnostic::new("the file is not an object").fix("wrap it in { }"));
        root.and_then(|root| change(&root)).in_file(&self.path)?;
        Ok(document.text())
    }
}

/// `None` if the entry is not ours.
fn host_named_in(hook: &Value) -> Option<&str> {
    let (program, rest) = hook["command"].as_str()?.split_once(" hook ")?;
    let is_our_program = program.contains("--state-dir")
        || program.trim_end_matches(['"', '\'']).ends_with("clawhooks");
    rest.split(' ')
        .next()
        .filter(|name| is_our_program && ["claude", "codex"].contains(name))
}

fn entry(host: &CodingHost, event: HookEvent, places: &Places) -> Result<Value> {
    let mut command = format!("{} hook {}", our_command(places)?, host.name);
    let mut entry = Map::new();
    // If we are gone or killed, the shell refuses in our place, and at its timeout the host does.
    // The shell lets the call through while no guard is on, so the entry need not change with the config.
    if let Some(marker) = fail_closed::marker(places, event) {
        let (marker, settings) = (quoted(&marker)?, host.hooks_path());
        let way_out = format!(
            "If it is installed, see: clawhooks status. If you have removed it, delete the hooks that name it from {}",
            settings.display()
        );
        let warning =
            json!({"systemMessage": format!("clawhooks did not run. {way_out}")}).to_string();
        let refusal = format!(
            "Blocked because clawhooks did not run its guards. {way_out}, or to go on at once, run in a terminal: rm {marker}"
        );
        let print = |text: &str| {
            Ok::<_, Diagnostic>(format!("printf '%s\\n' {}", quoted(Path::new(text))?))
        };
        command += &format!(
            " || {{ test -e {marker} || {{ {}; exit 0; }}; {} >&2; exit 2; }}",
            print(&warning)?,
            print(&refusal)?
        );
        entry.insert("onFailure".into(), "block".into());
    }
    entry.insert("type".into(), "command".into());
    entry.insert("command".into(), command.into());
    entry.insert("timeout".into(), HOST_TIMEOUT.as_secs().into());
    (host.tune_entry)(event, &mut entry);
    Ok(entry.into())
}

/// The shell command that starts this program in these places.
pub fn our_command(places: &Places) -> Result<String> {
    let command = format!(
        "{} --state-dir {}",
        quoted(&this_program()?)?,
        quoted(places.state())?
    );
    if places.config_file() == Places::new(places.state()).config_file() {
        return Ok(command);
    }
    Ok(format!(
        "OPENCLAW_CONFIG_PATH={} {command}",
        quoted(places.config_file())?
    ))
}

fn quoted(path: &Path) -> Result<String> {
    let word = path.to_str().and_then(|path| shlex::try_quote(path).ok());
    word.map(Into::into).ok_or_else(|| {
        Diagnostic::new("this path is not UTF-8")
            .in_file(path)
            .fix("use one that is")
    })
}

fn input_value(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input_value).collect()),
        Value::Object(members) => CstInputValue::Object(
            members
                .iter()
                .map(|(key, value)| (key.clone(), input_value(value)))
                .collect(),
        ),
    }
}
