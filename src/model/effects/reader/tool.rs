//! Reads a tool call by its actions, and by its name where that is all we know.

use std::path::Path;

use serde_json::Value;

use super::inline::Database;
use super::list::{List, count_mail};
use super::script::Certainty;
use crate::base::text;
use crate::model::conversation::{Action, ToolCall};
use crate::model::effects::act::Act;
use crate::model::effects::code::sql;
use crate::model::effects::disk::Disk;
use crate::model::effects::effect::Effect;
use crate::model::effects::operation::{Operation, Source};
use crate::model::effects::shell::arguments::is_in;
use crate::model::effects::shell::{Site, UNKNOWN};
use crate::model::effects::{harms, patch, tool_acts};

/// A tool that deletes a `path`, and has no other arguments than these, works on this machine's files.
const LOCAL_ARGUMENTS: &str = "path file_path recursive force action";

/// Where the call starts.
pub fn site_of(call: &ToolCall) -> Site {
    if call.actions.contains(&Action::Elsewhere) {
        return Site::remote();
    }
    Site {
        folder: call.folder().unwrap_or_default().into(),
        ..Site::default()
    }
}

pub fn read(call: &ToolCall, disk: &Disk) -> Vec<Operation> {
    let mut list = List::new(disk);
    if call.is_wrapper() {
        return list.operations;
    }
    let site = site_of(call);
    let patch = if call.commands().next().is_none() {
        patch::in_arguments(&call.params)
    } else {
        None
    };
    let changes = patch.as_deref().map(patch::changes).unwrap_or_default();
    let on_file = |act, path: &Path| vec![Effect::new(act, path.to_string_lossy(), &site)];
    for action in &call.actions {
        let effects = match action {
            Action::Shell(command) => {
                list.script(command, &site, Certainty::IsShell);
                continue;
            }
            Action::Type(keys) => {
                list.typed(&keys.replace('\r', "\n"));
                continue;
            }
            Action::Script(text) => {
                list.script(text, &site, Certainty::MayBeShell);
                vec![Effect::new(Act::Run, "", &site)]
            }
            Action::Write(path) => vec![write_effect(call, path, &changes, &site)],
            Action::Move(from, to) => {
                Effect::copy(&from.to_string_lossy(), &to.to_string_lossy(), true, &site)
            }
            Action::Delete(path) => on_file(Act::Delete, path),
            Action::Read(path) => on_file(Act::Read, path),
            Action::Fetch if call.commands().next().is_none() => {
                vec![Effect::new(
                    Act::Fetch,
                    call.params["url"].as_str().unwrap_or_default(),
                    &site,
                )]
            }
            _ => continue,
        };
        let mut operation = Operation::new(Source::Tool, effects);
        if operation.does(Act::Delete) {
            operation.add_harm(harms::FILE_DELETE, &site);
        }
        list.push(operation);
    }
    let is_known = |action: &Action| {
        matches!(
            action,
            Action::Shell(_) | Action::Script(_) | Action::Delete(_) | Action::Move(..)
        )
    };
    if !call.actions.iter().any(is_known) {
        list.by_name(call, &site);
    }
    list.operations
}

fn write_effect(call: &ToolCall, path: &Path, patch: &[patch::FileChange], site: &Site) -> Effect {
    let name = path.to_string_lossy();
    if let Some(change) = patch.iter().find(|change| change.is_to(path)) {
        return change.write(&name, site);
    }
    match call.params["content"].as_str() {
        Some(content) if call.params["append"] == true => Effect::appending(name, content, site),
        Some(content) => Effect::new(Act::Replace, name, site).with_text(Some(content)),
        None => {
            let replacements = replacements_in(&call.params);
            let added: Vec<_> = replacements
                .iter()
                .flat_map(|(old, new)| text::new_lines(old, new))
                .collect();
            let effect = Effect::new(Act::Edit, name, site).with_text(Some(&added.join("\n")));
            Effect {
                replacements,
                ..effect
            }
        }
    }
}

fn replacements_in(edit: &Value) -> Vec<(String, String)> {
    let text = |names: &[&str]| names.iter().find_map(|name| edit[name].as_str());
    let old = text(&["old_string", "oldText"]).unwrap_or_default();
    let own = text(&["new_string", "newText", "new_source"]).map(|new| (old.into(), new.into()));
    let further = edit["edits"].as_array().into_iter().flatten();
    own.into_iter()
        .chain(further.flat_map(replacements_in))
        .collect()
}

impl List<'_> {
    /// We know neither the folder nor the program that reads the keys.
    fn typed(&mut self, keys: &str) {
        let site = Site {
            folder: UNKNOWN.into(),
            ..Site::default()
        };
        self.script(keys, &site, Certainty::MayBeShell);
        self.sql(keys, Database::Unknown);
        self.redis(keys);
        if keys.contains('(') {
            self.inline_script(keys, &site);
        }
    }

    fn by_name(&mut self, call: &ToolCall, site: &Site) {
        let words = tool_acts::words_of(call);
        let sql = sql::in_arguments(call);
        let mut operation = Operation::new(Source::Tool, tool_acts::effects_of(call, &words));
        if !sql.is_empty() && sql.iter().all(|text| sql::is_understood(text)) {
            operation.effects.retain(|effect| effect.act != Act::Run);
        }
        count_mail(&mut operation.effects, || {
            tool_acts::longest_list(&call.params)
        });
        harms::of_tool(&words).for_each(|harm| operation.add_harm(harm, &Site::remote()));
        if operation.harms.contains(&harms::TOOL_DELETE)
            && let Some(path) = local_path(&call.params)
        {
            operation.effects = vec![Effect::new(Act::Delete, path, site)];
        }
        if !operation.effects.is_empty() {
            self.push(operation);
        }
        sql.into_iter()
            .for_each(|text| self.sql(text, Database::Unknown));
    }
}

fn local_path(params: &Value) -> Option<&str> {
    if !params
        .as_object()?
        .keys()
        .all(|name| is_in(LOCAL_ARGUMENTS, name))
    {
        return None;
    }
    params["path"].as_str().or(params["file_path"].as_str())
}
