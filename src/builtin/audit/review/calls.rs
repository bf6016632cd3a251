//! What a recorded tool call did.

use serde_json::Value;

use super::entry::Entry;
use crate::base::json;
use crate::builtin::audit::impact::Impact;
use crate::builtin::guard::Surroundings;
use crate::model::conversation::{Action, ToolCall};

impl Entry<'_> {
    /// The call's arguments, as far as they were logged.
    pub fn arguments(&self) -> Value {
        self.args
            .json()
            .and_then(|args| json::parse(args).ok())
            .unwrap_or_default()
    }

    /// What the call risked and changed. Nothing, if this is no record of a call that ran.
    pub fn effects(&self) -> Impact {
        if self.action.text() != "tool_call" {
            return Impact::default();
        }
        // The writer judged the whole call, and left out the lists that were empty.
        if [
            self.call_id,
            self.risks,
            self.wrote,
            self.deleted,
            self.effects,
        ]
        .iter()
        .any(|field| field.json().is_some())
        {
            return Impact {
                risks: self.risks.strings(),
                wrote: self.wrote.strings(),
                deleted: self.deleted.strings(),
                acts: self
                    .effects
                    .json()
                    .and_then(|acts| serde_json::from_str(acts).ok())
                    .unwrap_or_default(),
            };
        }
        let call = self.call_from_arguments();
        if self.is_failure() && call.commands().next().is_none() {
            return Impact::default();
        }
        Impact::of(&call, &Surroundings::default())
    }

    /// Records of clawhooks 0.1 have only the arguments, and come from OpenClaw's tools.
    fn call_from_arguments(&self) -> ToolCall {
        let name = self.tool.text().into_owned();
        let params = self.arguments();
        let text = |names: &[&str]| names.iter().find_map(|name| params[name].as_str());
        let mut actions = Vec::new();
        match name.as_str() {
            "write" | "edit" => {
                actions.extend(text(&["path", "file_path"]).map(|path| Action::Write(path.into())))
            }
            "read" => {
                actions.extend(text(&["path", "file_path"]).map(|path| Action::Read(path.into())))
            }
            "apply_patch" => {
                for line in text(&["input", "patch", "command"])
                    .unwrap_or_default()
                    .lines()
                {
                    match line.split_once(" File: ") {
                        Some(("*** Delete", path)) => actions.push(Action::Delete(path.into())),
                        Some(("*** Add" | "*** Update", path)) => {
                            actions.push(Action::Write(path.into()))
                        }
                        _ => {}
                    }
                }
            }
            _ => actions
                .extend(text(&["command", "cmd"]).map(|command| Action::Shell(command.into()))),
        }
        ToolCall {
            name,
            params,
            actions,
            ..ToolCall::default()
        }
    }
}
