//! Tells a host which events to send, and how long each may take.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::generation::Generation;
use crate::builtin::COMMAND_LOGGER;
use crate::dispatch::Slot;
use crate::event::{EVENTS, EVERY_EVENT, Event, Stage};
use crate::files::stored::Stored;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Listeners {
    /// For each event key worth sending, the sum of its hooks' deadlines in milliseconds.
    events: BTreeMap<String, u64>,
    /// The stages at which the host must block if it gets no answer.
    guards: BTreeSet<String>,
}

impl Stored for Listeners {
    const VERSION: u32 = 1;
}

impl Listeners {
    pub(super) fn of(generation: &Generation) -> Self {
        let of_key = |key: &str| -> Vec<&Slot> {
            let event = Event::new(key, "");
            generation.slots.iter().filter(|slot| slot.listens_to(&event)).collect()
        };
        let deadline = |slots: &[&Slot]| {
            slots.iter().fold(0u64, |sum, slot| sum.saturating_add(slot.policy.timeout.as_millis() as u64))
        };
        let error_hooks = of_key(Stage::OnError.key());
        let declared = generation.slots.iter().flat_map(|slot| &slot.hook.dyn_manifest().events).map(String::as_str);
        let keys: BTreeSet<_> = declared.chain(EVENTS).filter(|key| *key != EVERY_EVENT).collect();

        let mut listeners = Self::default();
        for (key, slots) in keys.into_iter().map(|key| (key, of_key(key))).filter(|(_, slots)| !slots.is_empty()) {
            listeners.events.insert(key.into(), deadline(&slots).saturating_add(deadline(&error_hooks)));
            if Stage::from_key(key).is_some_and(Stage::is_guard) && slots.iter().any(|slot| !slot.policy.fail_open) {
                listeners.guards.insert(key.into());
            }
        }
        // The runtime has needs of its own: to hand over text that waits, and to follow turns for retries.
        let leaves_text = ["command:new", "command:reset", "session:compact:after"]
            .into_iter()
            .flat_map(of_key)
            .any(|slot| slot.name() != COMMAND_LOGGER);
        let follows_turns = !error_hooks.is_empty();
        for (stage, needed) in [
            (Stage::BeforePromptBuild, leaves_text),
            (Stage::PreProcess, follows_turns),
            (Stage::AfterToolCall, follows_turns),
        ] {
            if needed {
                listeners.events.entry(stage.key().into()).or_insert(deadline(&error_hooks));
            }
        }
        listeners
    }
}
