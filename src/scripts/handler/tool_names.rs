//! A host's tool call under Claude Code's tool names and argument names.

use std::path::Path;

use serde_json::{Map, Value};

use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files::user_path;
use crate::model::conversation::{Action, ToolCall};
use crate::model::effects::patch;
use crate::model::event::Event;
use crate::model::hook::Context;

const PATH_NAMES: [&str; 3] = ["/path", "/file_path", "/filePath"];

pub struct ClaudeCall {
    pub name: String,
    pub input: Map<String, Value>,
    /// Where in the host's arguments each field came from, as a JSON pointer. `None` if they are the same.
    origins: Option<Vec<(&'static str, String)>>,
}

/// A patch, or an edit with several replacements, is several calls. A wrapper is none: its calls come by themselves.
pub fn claude_calls(event: &Event, cx: &Context) -> Vec<ClaudeCall> {
    let Some(call) = cx.tool_call(event).filter(|call| !call.is_wrapper()) else {
        return Vec::new();
    };
    let unchanged = |name: &str| ClaudeCall {
        name: name.into(),
        input: call.params.as_object().cloned().unwrap_or_default(),
        origins: None,
    };
    if call.name.starts_with(char::is_uppercase) {
        return vec![unchanged(&call.name)];
    }
    let dir = cx.working_dir(event);
    let mut calls = Vec::new();
    for action in &call.actions {
        match action {
            Action::Shell(command) | Action::Type(command) => {
                let mut bash = ClaudeCall::new("Bash");
                bash.copy(
                    "command",
                    &call.params,
                    &["/command", "/cmd", "/data", "/text", "/literal"],
                );
                bash.input.insert("command".into(), command.as_str().into());
                calls.push(bash);
            }
            Action::Write(path) | Action::Delete(path) | Action::Move(_, path) => {
                calls.append(&mut file_changes(&call, path, &dir))
            }
            Action::Read(path) => {
                let mut read = ClaudeCall::on_file("Read", &call, path, &dir);
                read.copy("offset", &call.params, &["/offset"]);
                read.copy("limit", &call.params, &["/limit"]);
                calls.push(read);
            }
            Action::Fetch if call.params["url"].is_string() => calls.push(unchanged("WebFetch")),
            Action::Fetch if call.params["query"].is_string() => calls.push(unchanged("WebSearch")),
            _ => {}
        }
    }

    if calls.is_empty() {
        calls.push(unchanged(&call.name));
    }
    calls
}

fn file_changes(call: &ToolCall, path: &Path, dir: &Path) -> Vec<ClaudeCall> {
    let params = &call.params;
    if params["content"].is_string() {
        let mut write = ClaudeCall::on_file("Write", call, path, dir);
        write.copy("content", params, &["/content"]);
        return vec![write];
    }
    let places: Vec<String> = match params["edits"].as_array() {
        Some(edits) if !edits.is_empty() => (0..edits.len())
            .map(|index| format!("/edits/{index}"))
            .collect(),
        _ => vec![String::new()],
    };
    let patch = patch::in_arguments(params).unwrap_or_default();
    let changes = patch::changes(&patch);
    let change = changes.iter().find(|change| change.is_to(path));
    let (removed, added) = change.map_or_else(Default::default, |change| {
        (change.removed.join("\n"), change.added.join("\n"))
    });
    let edit_at = |place: String| {
        let mut edit = ClaudeCall::on_file("Edit", call, path, dir);
        edit.input
            .insert("old_string".into(), removed.as_str().into());
        edit.input
            .insert("new_string".into(), added.as_str().into());
        edit.copy(
            "old_string",
            params,
            &[&format!("{place}/oldText"), &format!("{place}/old_string")],
        );
        edit.copy(
            "new_string",
            params,
            &[&format!("{place}/newText"), &format!("{place}/new_string")],
        );
        edit
    };
    places.into_iter().map(edit_at).collect()
}

impl ClaudeCall {
    fn new(name: &str) -> Self {
        Self {
            name: name.into(),
            input: Map::new(),
            origins: Some(Vec::new()),
        }
    }

    /// Claude Code's paths are absolute, and its hooks count on that.
    fn on_file(name: &str, call: &ToolCall, path: &Path, dir: &Path) -> Self {
        let mut new = Self::new(name);
        new.copy("file_path", &call.params, &PATH_NAMES);
        new.input.insert(
            "file_path".into(),
            user_path(path, dir).to_string_lossy().into(),
        );
        new
    }

    /// Fills a field from the first of these places that the host's arguments have.
    fn copy(&mut self, field: &'static str, params: &Value, pointers: &[&str]) {
        if let Some((pointer, value)) = pointers
            .iter()
            .find_map(|pointer| Some((pointer, params.pointer(pointer)?)))
        {
            self.input.insert(field.into(), value.clone());
            self.origins
                .get_or_insert_default()
                .push((field, (*pointer).into()));
        }
    }

    /// Makes a hook's `updatedInput` to the host's arguments. A change that has no place there is an error.
    pub fn update(&self, updated: Map<String, Value>, params: &mut Value) -> Result<()> {
        let Some(origins) = &self.origins else {
            *params = updated.into();
            return Ok(());
        };
        for (field, value) in updated {
            if self.input.get(&field) == Some(&value) || field == "description" {
                continue;
            }
            let origin = origins.iter().find(|(name, _)| *name == field);
            match origin.and_then(|(_, pointer)| params.pointer_mut(pointer)) {
                Some(place) => *place = value,
                None => {
                    return Err(Diagnostic::new(format!(
                        "its `updatedInput` sets `{field}`, which this call cannot take"
                    )));
                }
            }
        }
        Ok(())
    }
}
