//! What OpenClaw's stored messages mean. This is where it is decided who said what.

use std::collections::HashSet;
use std::ops::ControlFlow::{self, Continue};

use chrono::{DateTime, Utc};
use serde_json::Value;

use super::message::{Message, Role, StoredLine};
use super::results::{self, Nested, Outcome};
use crate::hosts::openclaw::owners::Owners;
use crate::hosts::openclaw::speech::{self, Origin};
use crate::hosts::openclaw::{replies, session, tools};
use crate::model::conversation::{Action, Entry, Speaker, ToolCall, Visitor};
use crate::model::event::{Event, time_of};

/// Takes messages newest first, and shows its visitor their entries.
pub struct EntryReader<'a> {
    visit: Visitor<'a>,
    owners: Owners,
    other_person: Speaker,
    in_group: bool,
    in_subagent: bool,
    /// The wrapper calls whose inner calls were stored by themselves.
    wrappers_with_inner_rows: HashSet<String>,
    /// Whether anything was said, by anyone.
    pub has_speech: bool,
    has_outside_text: bool,
    /// A reply was read, and no message before it yet.
    has_unprompted_reply: bool,
}

impl<'a> EntryReader<'a> {
    pub fn new(event: &Event, owners: Owners, visit: Visitor<'a>) -> Self {
        Self {
            visit,
            other_person: session::other_person(event, &owners),
            owners,
            in_group: session::in_group(event),
            in_subagent: session::in_subagent(event),
            wrappers_with_inner_rows: HashSet::new(),
            has_speech: false,
            has_outside_text: false,
            has_unprompted_reply: false,
        }
    }

    /// Whether the entries show something that makes OpenClaw distrust a conversation.
    pub fn explains_distrust(&self) -> bool {
        self.has_outside_text || self.has_unprompted_reply
    }

    pub fn take(&mut self, stored: StoredLine) -> ControlFlow<()> {
        match stored {
            StoredLine::Compaction(time) => self.show(vec![Entry::Compacted], time),
            StoredLine::Reset(time) => self.show(vec![Entry::Reset], time),
            StoredLine::Message(message) => {
                let entries = match message.role {
                    Role::User => self.turn_start(message),
                    Role::Assistant => self.reply(message),
                    Role::ToolResult => result(
                        message.tool_call_id.as_str().unwrap_or_default(),
                        results::outcome(message),
                    ),
                    Role::Other => self.other(message),
                };
                self.show(entries, time_of(&message.timestamp))
            }
        }
    }

    /// `entries` are oldest first.
    fn show(&mut self, entries: Vec<Entry>, time: Option<DateTime<Utc>>) -> ControlFlow<()> {
        for entry in entries.into_iter().rev() {
            self.has_outside_text |= match &entry {
                Entry::Said { by, quoted, .. } => *by != Speaker::Owner || quoted.is_some(),
                Entry::Called(call) => call.actions.contains(&Action::Fetch),
                Entry::OutsideText | Entry::Replied { tainted: true, .. } => true,
                _ => false,
            };
            (self.visit)(entry, time)?;
        }
        Continue(())
    }

    fn turn_start(&mut self, message: &Message) -> Vec<Entry> {
        let sender = message.sender();
        let turn = speech::unwrap(&message.text(), sender.label());
        let origin = Origin::from_provenance(message.provenance()).unwrap_or(turn.origin);
        let is_owners = || {
            self.owners.wrote(
                message.owner_mark(),
                sender.id.as_deref(),
                message.channel(),
                self.in_group,
            )
        };
        let by = match origin.automatic_speaker() {
            Some(speaker) => speaker,
            None if self.in_subagent => Speaker::Agent,
            None if is_owners() => Speaker::Owner,
            None => self.other_person,
        };
        self.has_outside_text |= by != Speaker::Owner || message.owner_mark() == Some(false);
        self.has_speech = true;
        self.has_unprompted_reply = false;
        let (words, quoted) = match origin {
            Origin::Command => return [ended(message), vec![Entry::Commanded { by }]].concat(),
            // OpenClaw marks the text of a webhook or a mail so.
            _ if message.is_tainted() => (String::new(), Some(message.text())),
            _ if replies::is_silent_reply(&turn.words) => (String::new(), turn.quoted),
            _ => (turn.words, turn.quoted),
        };
        [
            vec![Entry::Said {
                by,
                sender,
                words,
                quoted,
            }],
            ended(message),
        ]
        .concat()
    }

    fn reply(&mut self, message: &Message) -> Vec<Entry> {
        let mut entries = Vec::new();
        if let Some(id) = message.announced_subagent() {
            entries.extend([Entry::OutsideText, Entry::Ended { id: id.into() }]);
        }
        let text = replies::shown(&message.text());
        if !text.is_empty() {
            self.has_speech = true;
            self.has_unprompted_reply = true;
            let tainted = message.is_tainted();
            entries.push(if message.is_delivery_mirror() && !tainted {
                Entry::Delivered(text)
            } else {
                Entry::Replied { text, tainted }
            });
        }
        for (id, name, params) in message.tool_calls() {
            entries.extend(self.call(id, name, params));
        }
        entries
    }

    fn other(&mut self, message: &Message) -> Vec<Entry> {
        let Some(nested) = Nested::of(message) else {
            return ended(message);
        };
        self.wrappers_with_inner_rows
            .extend(nested.parent_tool_call_id.clone());
        let result = result(&nested.tool_call_id, nested.outcome());
        self.call(nested.tool_call_id, nested.tool_name, nested.input)
            .into_iter()
            .chain(result)
            .collect()
    }

    fn call(&mut self, id: String, mut name: String, mut params: Value) -> Option<Entry> {
        if !self.wrappers_with_inner_rows.remove(&id)
            && name == tools::WRAPPER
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
        (!call.is_wrapper()).then_some(Entry::Called(call))
    }
}

fn result(id: &str, outcome: Outcome) -> Vec<Entry> {
    let returned = outcome.status.map(|status| Entry::Returned {
        id: id.into(),
        status,
    });
    returned
        .into_iter()
        .chain(outcome.tainted.then_some(Entry::OutsideText))
        .collect()
}

fn ended(message: &Message) -> Vec<Entry> {
    results::ended(message)
        .into_iter()
        .map(|id| Entry::Ended { id })
        .collect()
}
