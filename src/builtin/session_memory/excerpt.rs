//! The last things that were really said in a conversation, with secrets masked.

use std::fmt;
use std::ops::ControlFlow::{self, Break, Continue};

use serde_json::Value;

use crate::diagnostic::{Diagnostic, Result};
use crate::event::Event;
use crate::hook::Context;
use crate::transcript::{Message, Role, Utterance, is_silent_reply};
use crate::{json, redact, text};

/// One message.
pub struct Line {
    pub role: Role,
    pub text: String,
    /// For a user who is not the owner, what to call them.
    pub stranger: Option<String>,
    /// It is the owner's, or a reply that only the owner's words led to.
    pub trusted: bool,
}

/// Messages, oldest first.
pub struct Excerpt {
    pub lines: Vec<Line>,
}

impl Excerpt {
    /// The last `limit` messages of the conversation that ended. `None` if there is no transcript.
    pub fn read(event: &mut Event, cx: &Context, limit: usize) -> Result<Option<Self>> {
        let mut collector = Collector { limit, in_group: event.in_group(), ..Collector::default() };
        let reading = cx.read_back(event, |message| collector.take(message));
        let handed_over = event.context.get("previousSessionMemory").cloned().unwrap_or_default();
        // OpenClaw also distrusts its own heartbeats, which we have left out.
        let distrusted = handed_over["originClass"] == "untrusted" && !collector.saw_host_turn;
        let mut lines = collector.finish();

        let is_complete = reading.as_ref().is_ok_and(|reading| reading.is_some()) && !lines.is_empty();
        if !is_complete
            && !event.context.contains("conversation")
            && let Some(spare) = from_handover(&handed_over, limit, event.in_group())
        {
            let cause =
                reading.err().map_or("OpenClaw's transcript store does not have this conversation".into(), |problem| {
                    problem.message
                });
            event.warn(format!("{cause}, so the note holds what the event handed over\nhint: if OpenClaw was just upgraded, upgrade clawhooks too"));
            lines = spare;
        } else {
            match reading {
                Err(problem) if !lines.is_empty() => event.warn(problem),
                Ok(Some(reading)) if lines.is_empty() && reading.damaged > 0 => {
                    return Err(Diagnostic::new("no message of the transcript could be read")
                        .fix("it must be UTF-8 JSON, one entry a line"));
                }
                Ok(None) => return Ok(None),
                Err(problem) => return Err(problem),
                Ok(Some(_)) => {}
            }
        }
        if distrusted && lines.iter().all(|line| line.trusted) {
            lines.iter_mut().for_each(|line| line.trusted = false);
        }
        lines.iter_mut().for_each(|line| line.text = redact::mask(&line.text).into_owned());
        Ok(Some(Self { lines }))
    }

    pub fn is_trusted(&self) -> bool {
        self.lines.iter().all(|line| line.trusted)
    }
}

/// Goes through messages newest first. A reply is held until the turn's start shows what caused it.
#[derive(Default)]
struct Collector {
    limit: usize,
    in_group: bool,
    lines: Vec<Line>,
    replies: Vec<Line>,
    last_was_mirror: bool,
    saw_host_turn: bool,
}

impl Collector {
    fn take(&mut self, message: &Message) -> ControlFlow<()> {
        if message.role == Role::ToolResult && message.is_tainted() {
            self.replies.iter_mut().for_each(|reply| reply.trusted = false);
        }
        match message.role {
            Role::Assistant => self.take_reply(message),
            Role::User => self.take_turn(message),
            Role::ToolResult | Role::Other => {}
        }
        if self.lines.len() >= self.limit { Break(()) } else { Continue(()) }
    }

    fn take_reply(&mut self, message: &Message) {
        let (text, trusted) = (message.reply(), !message.is_tainted());
        if text.is_empty() {
            return;
        }
        let is_full = self.lines.len() + self.replies.len() >= self.limit;
        match self.replies.last_mut() {
            Some(mirror) if self.last_was_mirror && mirror.text == text => mirror.trusted &= trusted,
            _ if is_full => {}
            _ => self.replies.push(Line { role: Role::Assistant, text, stranger: None, trusted }),
        }
        self.last_was_mirror = message.is_delivery_mirror();
    }

    fn take_turn(&mut self, message: &Message) {
        let utterance = message.utterance();
        if utterance == Utterance::FromHost {
            self.saw_host_turn = true;
            return self.replies.clear();
        }
        let is_owners = message.is_owners(self.in_group);
        let trusted = is_owners && !message.is_tainted() && utterance != Utterance::FromAgent;
        self.lines.extend(self.replies.drain(..).map(|reply| Line { trusted: reply.trusted && trusted, ..reply }));
        if let Utterance::Speech(text) = utterance
            && !text.is_empty()
            && !is_silent_reply(&text)
        {
            let stranger = (!is_owners).then(|| redact::mask(message.sender().unwrap_or("unknown")).into());
            self.lines.push(Line { role: Role::User, text, stranger, trusted });
        }
    }

    fn finish(mut self) -> Vec<Line> {
        self.lines.append(&mut self.replies);
        self.lines.truncate(self.limit);
        self.lines.reverse();
        self.lines
    }
}

/// Reads OpenClaw's own excerpt, in which each line is `role: "text"`.
fn from_handover(memory: &Value, limit: usize, in_group: bool) -> Option<Vec<Line>> {
    let trusted = memory["originClass"].as_str().map_or(!in_group, |class| matches!(class, "agent" | "owner"));
    let mut collector = Collector { limit, ..Collector::default() };
    let _ = memory["content"].as_str()?.lines().rev().try_for_each(|line| {
        let (role, written) =
            line.split_once(": ").filter(|(role, _)| ["user", "assistant"].contains(role)).unwrap_or(("user", line));
        let message =
            serde_json::json!({"role": role, "content": json::parse(written).unwrap_or_else(|_| written.to_owned())})
                .to_string();
        collector.take(&serde_json::from_str(&message).expect("a role and content make a message"))
    });
    let lines: Vec<_> = collector.finish().into_iter().map(|line| Line { trusted, ..line }).collect();
    (!lines.is_empty()).then_some(lines)
}

/// A message as one JSON string, in which neither a line break nor a chat template's tag can start another turn.
pub fn quote(text: &str) -> String {
    const TAGS: [&str; 8] = ["|", "｜", "system", "assistant", "user", "/system", "/assistant", "/user"];
    let quoted = text::quoted(text);
    let mut pieces = quoted.split('<');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |safe, piece| {
        let is_tag = TAGS.iter().any(|tag| piece.get(..tag.len()).is_some_and(|start| start.eq_ignore_ascii_case(tag)));
        safe + if is_tag { "\\u003c" } else { "<" } + piece
    })
}

impl fmt::Display for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|line| match (&line.stranger, line.role) {
            (Some(name), _) => {
                writeln!(f, "user ({}, not the owner): {}", quote(&text::clip(name, 60)), quote(&line.text))
            }
            (None, Role::User) => writeln!(f, "user: {}", quote(&line.text)),
            (None, _) => writeln!(f, "assistant: {}", quote(&line.text)),
        })
    }
}
