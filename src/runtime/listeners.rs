//! Tells a host which events to send, and how long each may take.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::generation::Generation;
use crate::model::event::{EVENTS, EVERY_EVENT, Event, INTERNAL_EVENTS, Stage};
use crate::model::manifest::ChatCommand;
use crate::model::store::Stored;
use crate::runtime::dispatch::Slot;

/// What the enabled hooks listen to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Listeners {
    /// For each event key worth sending, the sum of its hooks' deadlines in milliseconds.
    pub events: BTreeMap<String, u64>,
    /// The stages at which the host must block if it gets no answer.
    pub guards: BTreeSet<String>,
    /// The chat commands to send as `before_agent_reply`, even if no hook listens to that stage.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<ChatCommand>,
    /// Whether a hook may add to a tool's result, so that the model should not get that before `after_tool_call` is answered.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub adds_to_results: bool,
}

impl Stored for Listeners {
    const NAME: &str = "listeners";
    const VERSION: u32 = 1;
}

impl Listeners {
    pub(super) fn of(generation: &Generation) -> Self {
        let slots = &generation.slots;
        let listening = |key: &str| -> Vec<&Slot> {
            let event = Event::new(key, "");
            slots
                .iter()
                .filter(|slot| slot.listens_to(&event))
                .collect()
        };
        // Any hook may fail, and then these run too.
        let error_ms = total_ms(&listening(Stage::OnError.key()));
        let declared = slots
            .iter()
            .flat_map(|slot| &slot.manifest().events)
            .map(String::as_str);
        let keys: BTreeSet<_> = declared
            .chain(EVENTS)
            .filter(|key| *key != EVERY_EVENT && !INTERNAL_EVENTS.contains(key))
            .collect();

        let mut listeners = Self::default();
        for key in keys {
            let hooks = listening(key);
            if !hooks.is_empty() {
                listeners
                    .events
                    .insert(key.into(), total_ms(&hooks).saturating_add(error_ms));
            }
            if hooks.iter().any(|slot| slot.guards(&Event::new(key, ""))) {
                listeners.guards.insert(key.into());
            }
        }
        listeners.adds_to_results = listening(Stage::AfterToolCall.key())
            .iter()
            .any(|slot| !slot.manifest().leaves_results_alone);
        // The first hook that has a command answers it.
        let mut names = BTreeSet::new();
        listeners.commands = slots
            .iter()
            .flat_map(|slot| slot.manifest().commands.clone())
            .filter(|command| names.insert(command.name.clone()))
            .collect();

        // The runtime has needs of its own: to hand over text that waits, to hear a "yes" to a refused
        // tool call, and to follow turns for retries.
        let mut own_needs = Vec::new();
        let keys = [
            "command:new",
            "command:reset",
            "session:auto-reset",
            "session:compact:before",
            "session:compact:after",
            Stage::BeforeToolCall.key(),
        ];
        if keys
            .into_iter()
            .flat_map(listening)
            .any(|slot| !slot.manifest().observer)
        {
            own_needs.push(Stage::BeforePromptBuild);
        }
        // A command's preview is answered with a plain "yes". Listening to `pre-process` would make OpenClaw refuse its goals.
        if !listeners.commands.is_empty() {
            own_needs.push(Stage::BeforeAgentReply);
        }
        if generation.hears_errors {
            own_needs.extend([generation.turn_start, Stage::AfterToolCall]);
        }
        for stage in own_needs {
            listeners
                .events
                .entry(stage.key().into())
                .or_insert(error_ms);
        }
        listeners
    }
}

fn total_ms(slots: &[&Slot]) -> u64 {
    slots.iter().fold(0, |sum, slot| {
        sum.saturating_add(slot.policy.timeout.as_millis() as u64)
    })
}
