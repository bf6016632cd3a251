//! Turns stored messages into entries. This is where it is decided who said what.
//!
//! Messages come newest first, but a reply's trust depends on what came before it in its turn. So a
//! turn is collected back to its start, and then handed over.

use std::collections::HashSet;
use std::ops::ControlFlow::{self, Continue};

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::message::{Message, Role, Stored};
use super::results::{self, Nested, Outcome};
use crate::conversation::{Action, Entry, Speaker, ToolCall, Visitor};
use crate::event::{Event, time_of};
use crate::hosts::openclaw::owners::Owners;
use crate::hosts::openclaw::speech::{self, Origin};
use crate::hosts::openclaw::{replies, session, tools};

/// A longer turn is handed over in parts, whose replies are not trusted.
const MAX_TURN_STEPS: usize = 20_000;

pub struct Turns<'a> {
    visit: Visitor<'a>,
    owners: Owners,
    other_person: Speaker,
    in_group: bool,
    in_subagent: bool,
    /// The turn that is being collected, newest first.
    steps: Vec<Step>,
    /// The calls in it whose inner calls were stored by themselves.
    wrappers_with_inner_rows: HashSet<String>,
    is_stopped: bool,
    /// Whether anything was said, by anyone.
    pub has_speech: bool,
    /// Whether something was seen that makes OpenClaw distrust a conversation.
    pub explains_distrust: bool,
}

struct Step {
    entry: Option<Entry>,
    time: Option<DateTime<Utc>>,
    /// The replies after it in the turn may repeat outside text.
    taints: bool,
    is_mirror: bool,
}

impl<'a> Turns<'a> {
    pub fn new(event: &Event, owners: Owners, visit: Visitor<'a>) -> Self {
        Self {
            visit,
            other_person: session::other_person(event, &owners),
            owners,
            in_group: event.in_group(),
            in_subagent: event.in_subagent(),
            steps: Vec::new(),
            wrappers_with_inner_rows: HashSet::new(),
            is_stopped: false,
            has_speech: false,
            explains_distrust: false,
        }
    }

    pub fn take(&mut self, stored: Stored) -> ControlFlow<()> {
        match stored {
            Stored::Compaction(time) => self.push(Entry::Compacted, time),
            Stored::Reset(time) => {
                // What a hook told the person on `/new` is stored as a reply, though nothing was asked yet.
                self.drop_replies(|_| true);
                self.push(Entry::Reset, time);
            }
            Stored::Message(message) => match message.role {
                Role::User => return self.take_turn_start(message),
                Role::Assistant => self.take_reply(message),
                Role::ToolResult => {
                    let id = message.tool_call_id.as_str().unwrap_or_default();
                    self.push_outcome(id, results::outcome(message), time_of(&message.timestamp));
                }
                Role::Other => self.take_other(message),
            },
        }
        if self.steps.len() > MAX_TURN_STEPS {
            self.hand_over(true)
        } else {
            Continue(())
        }
    }

    /// Hands over what stands before the first turn.
    pub fn finish(&mut self) {
        self.drop_replies(|step| step.is_mirror);
        let _ = self.hand_over(false);
    }

    fn take_turn_start(&mut self, message: &Message) -> ControlFlow<()> {
        let time = time_of(&message.timestamp);
        let sender = message.sender();
        let turn = speech::unwrap(&message.text(), sender.label());
        let origin = Origin::from_provenance(message.provenance()).unwrap_or(turn.origin);
        let by = match origin.automatic_speaker() {
            Some(speaker) => speaker,
            None if self.in_subagent => Speaker::Agent,
            None if self.owners.wrote(
                message.owner_mark(),
                sender.id.as_deref(),
                message.channel(),
                self.in_group,
            ) =>
            {
                Speaker::Owner
            }
            None => self.other_person,
        };
        let has_outside_text = turn.quoted.is_some() || message.is_tainted();
        self.explains_distrust |= by != Speaker::Owner || message.owner_mark() == Some(false);
        self.has_speech = true;
        let entry = match origin {
            Origin::Command => Entry::Commanded { by },
            // OpenClaw marks the text of a webhook or a mail so.
            _ if message.is_tainted() => Entry::Said {
                by,
                sender,
                words: String::new(),
                quoted: Some(message.text()),
            },
            _ if replies::is_silent_reply(&turn.words) => Entry::Said {
                by,
                sender,
                words: String::new(),
                quoted: turn.quoted,
            },
            _ => Entry::Said {
                by,
                sender,
                words: turn.words,
                quoted: turn.quoted,
            },
        };
        self.push(entry, time);
        self.push_ended(message, time);
        self.hand_over(has_outside_text || matches!(by, Speaker::Guest | Speaker::Agent))
    }

    fn take_reply(&mut self, message: &Message) {
        let time = time_of(&message.timestamp);
        for (id, name, params) in message.tool_calls().into_iter().rev() {
            self.push_call(id, name, params, time);
        }
        let text = replies::shown(&message.text());
        let subagent = message.announced_subagent();
        let mut tainted = message.is_tainted() || subagent.is_some();
        let is_twin = |step: &mut Step| {
            step.is_mirror
                && matches!(&step.entry, Some(Entry::Replied { text: mirrored, .. }) if *mirrored == text)
        };
        if let Some(mirror) = self.steps.iter_mut().rev().find(|step| step.is_reply())
            && is_twin(mirror)
        {
            tainted |= mirror.taints;
            mirror.entry = None;
        }
        if !text.is_empty() {
            self.has_speech = true;
            let entry = Some(Entry::Replied { text, tainted });
            self.steps.push(Step {
                entry,
                time,
                taints: tainted,
                is_mirror: message.is_delivery_mirror(),
            });
        }
        if let Some(id) = subagent {
            self.steps.push(Step {
                entry: Some(Entry::Ended { id: id.into() }),
                time,
                taints: true,
                is_mirror: false,
            });
        }
    }

    fn take_other(&mut self, message: &Message) {
        let time = time_of(&message.timestamp);
        let Some(nested) = Nested::of(message) else {
            return self.push_ended(message, time);
        };
        self.wrappers_with_inner_rows
            .extend(nested.parent_tool_call_id.clone());
        self.push_outcome(&nested.tool_call_id, nested.outcome(), time);
        self.push_call(nested.tool_call_id, nested.tool_name, nested.input, time);
    }

    fn push_call(
        &mut self,
        id: String,
        mut name: String,
        mut params: Value,
        time: Option<DateTime<Utc>>,
    ) {
        if name == tools::WRAPPER
            && !self.wrappers_with_inner_rows.contains(&id)
            && let Some((inner_name, inner_params)) = tools::unwrap(&params)
        {
            name = inner_name.into();
            params = inner_params.clone();
        }
        let call = ToolCall {
            actions: tools::actions(&name, &params, None),
            id,
            name,
            params,
        };
        if !call.is_wrapper() {
            let taints = call.actions.contains(&Action::Fetch);
            self.steps.push(Step {
                entry: Some(Entry::Called(call)),
                time,
                taints,
                is_mirror: false,
            });
        }
    }

    fn push_outcome(&mut self, id: &str, outcome: Outcome, time: Option<DateTime<Utc>>) {
        let entry = outcome.status.map(|status| Entry::Returned {
            id: id.into(),
            status,
        });
        if entry.is_some() || outcome.tainted {
            self.steps.push(Step {
                entry,
                time,
                taints: outcome.tainted,
                is_mirror: false,
            });
        }
    }

    fn push_ended(&mut self, message: &Message, time: Option<DateTime<Utc>>) {
        for id in results::ended(message) {
            self.push(Entry::Ended { id }, time);
        }
    }

    fn push(&mut self, entry: Entry, time: Option<DateTime<Utc>>) {
        self.steps.push(Step {
            entry: Some(entry),
            time,
            taints: false,
            is_mirror: false,
        });
    }

    fn drop_replies(&mut self, is_notice: impl Fn(&Step) -> bool) {
        for step in self.steps.iter_mut().filter(|step| step.is_reply()) {
            self.explains_distrust = true;
            if is_notice(step) {
                step.entry = None;
            }
        }
    }

    fn hand_over(&mut self, mut is_tainted: bool) -> ControlFlow<()> {
        for step in self.steps.iter_mut().rev() {
            is_tainted |= step.taints;
            if let Some(Entry::Replied { tainted, .. }) = &mut step.entry {
                *tainted = is_tainted;
            }
        }
        self.explains_distrust |= is_tainted;
        let wrappers = std::mem::take(&mut self.wrappers_with_inner_rows);
        for Step { entry, time, .. } in self.steps.drain(..) {
            match entry {
                Some(Entry::Returned { id, .. }) if wrappers.contains(&id) => {}
                Some(entry) if !self.is_stopped => {
                    self.is_stopped = (self.visit)(entry, time).is_break()
                }
                _ => {}
            }
        }
        if self.is_stopped {
            ControlFlow::Break(())
        } else {
            Continue(())
        }
    }
}

impl Step {
    fn is_reply(&self) -> bool {
        matches!(self.entry, Some(Entry::Replied { .. }))
    }
}
