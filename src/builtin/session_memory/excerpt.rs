//! The last things that were really said in a conversation, with secrets masked.

use std::fmt;
use std::ops::ControlFlow::{self, Break, Continue};

use crate::conversation::{Entry, Speaker};
use crate::diagnostic::{Diagnostic, Result};
use crate::event::Event;
use crate::hook::Context;
use crate::redact;
use crate::text::{self, quoted_for_model};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    User,
    Assistant,
    /// A forward, a quoted reply or a file.
    Quoted,
}

/// One message.
pub struct Line {
    pub role: Role,
    pub text: String,
    /// For a user who is not the owner, what to call them.
    pub stranger: Option<String>,
    /// It is from the person whose session it is, or a reply that only their words led to.
    pub trusted: bool,
}

/// Messages, oldest first.
pub struct Excerpt {
    pub lines: Vec<Line>,
}

impl Excerpt {
    /// The last `limit` messages of the conversation that ended. `None` if there is no transcript.
    pub fn read(event: &mut Event, cx: &Context, limit: usize) -> Result<Option<Self>> {
        let mut collector = Collector { limit, lines: Vec::new(), replies: Vec::new() };
        let reading = cx.read_back(event, |entry, _| collector.take(entry));
        let mut lines = collector.finish();
        match reading {
            Err(problem) if lines.is_empty() => return Err(problem),
            Err(problem) => event.warn(problem),
            Ok(None) => return Ok(None),
            Ok(Some(reading)) if lines.is_empty() && reading.damaged > 0 => {
                let problem = Diagnostic::new("no message of the transcript could be read");
                return Err(problem.fix("it must be UTF-8 JSON, one entry a line"));
            }
            Ok(Some(reading)) => lines.iter_mut().for_each(|line| line.trusted &= !reading.distrusted),
        }
        for line in &mut lines {
            line.text = redact::mask(&line.text).into_owned();
        }
        Ok(Some(Self { lines }))
    }

    /// Whether all of it is the owner's, so that it may go where every session reads it.
    pub fn is_trusted(&self) -> bool {
        self.lines.iter().all(|line| line.trusted && line.stranger.is_none())
    }
}

/// Goes through entries newest first. A reply is held until the turn's start shows what caused it.
struct Collector {
    limit: usize,
    lines: Vec<Line>,
    replies: Vec<Line>,
}

impl Collector {
    fn take(&mut self, entry: Entry) -> ControlFlow<()> {
        match entry {
            Entry::Replied { text, tainted } => {
                self.replies.push(Line { role: Role::Assistant, text, stranger: None, trusted: !tainted });
            }
            Entry::Said { by: Speaker::Host, .. } => self.replies.clear(),
            Entry::Commanded { .. } | Entry::Said { by: Speaker::Agent, .. } => self.lines.append(&mut self.replies),
            Entry::Said { by, sender, words, quoted } => {
                self.lines.append(&mut self.replies);
                if let Some(text) = quoted {
                    self.lines.push(Line { role: Role::Quoted, text, stranger: None, trusted: false });
                }
                if !words.is_empty() {
                    let stranger =
                        (by != Speaker::Owner).then(|| redact::mask(sender.label().unwrap_or("unknown")).into());
                    self.lines.push(Line { role: Role::User, text: words, stranger, trusted: by.leads() });
                }
            }
            _ => {}
        }
        if self.lines.len() >= self.limit { Break(()) } else { Continue(()) }
    }

    fn finish(mut self) -> Vec<Line> {
        self.lines.append(&mut self.replies);
        self.lines.truncate(self.limit);
        self.lines.reverse();
        self.lines
    }
}

impl fmt::Display for Excerpt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for line in &self.lines {
            match (&line.stranger, line.role) {
                (Some(name), _) => write!(f, "user ({}, not the owner)", quoted_for_model(&text::clip(name, 60)))?,
                (None, Role::User) => write!(f, "user")?,
                (None, Role::Assistant) => write!(f, "assistant")?,
                (None, Role::Quoted) => write!(f, "forwarded or quoted")?,
            }
            writeln!(f, ": {}", quoted_for_model(&line.text))?;
        }
        Ok(())
    }
}
