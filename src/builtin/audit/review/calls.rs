//! What a recorded tool call did.

use serde_json::Value;

use super::entry::Entry;
use crate::base::json;
use crate::builtin::audit::impact::Impact;
use crate::model::conversation::ToolCall;
use crate::model::effects::{Call, Surroundings, tools};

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
        if self.action.text() != "tool_call" || self.outcome.text() == "skipped" {
            return Impact::default();
        }
        // The writer judged the whole call, and left out the lists that were empty.
        if [
            self.call_id,
            self.risks,
            self.wrote,
            self.deleted,
            self.moved,
            self.effects,
        ]
        .iter()
        .any(|field| field.json().is_some())
        {
            return Impact {
                risks: self.risks.strings(),
                wrote: self.wrote.strings(),
                deleted: self.deleted.strings(),
                moved: self.moved.strings(),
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
        Impact::of(&Call::read(call, &Surroundings::default()))
    }

    /// Records of clawhooks 0.1 have only the arguments, and come from OpenClaw's tools.
    fn call_from_arguments(&self) -> ToolCall {
        let name = self.tool.text().into_owned();
        let params = self.arguments();
        let actions = tools::actions(&name, &params);
        ToolCall {
            name,
            params,
            actions,
            ..ToolCall::default()
        }
    }
}
