//! Reads a transcript of JSON lines from its end. Each host says what a line means.

use std::ops::ControlFlow::{self, Break, Continue};
use std::path::Path;

use chrono::{DateTime, Utc};
use serde::Deserialize;
use serde_json::Value;

use crate::config::Config;
use crate::conversation::{Action, Entry, Reading, Visitor};
use crate::diagnostic::{Diagnostic, InFile, Result};
use crate::event::Event;
use crate::hook::Adapter;
use crate::{files, json, platform};

const MAX_LINE_BYTES: usize = 64 << 20;

pub struct Format {
    /// The values of `type` on lines that may hold an entry.
    pub types: &'static [&'static str],
    /// Those on lines that a session has before anything is said.
    pub opening_types: &'static [&'static str],
    /// A line's entries, oldest first.
    pub entries: fn(&Value) -> Vec<Entry>,
}

#[derive(Default)]
struct Reader {
    /// The entries of the turn whose start has not been reached yet, newest first.
    turn: Vec<(Entry, Option<DateTime<Utc>>)>,
    lines: usize,
    damaged: usize,
    has_known_line: bool,
    has_reply: bool,
    has_prompt: bool,
    was_stopped: bool,
}

/// [`Adapter::read_back`] for the file in the event's `transcriptPath`.
pub fn read_back(format: &Format, event: &Event, visit: Visitor) -> Result<Option<Reading>> {
    let Some(path) = event.context.str("transcriptPath").map(Path::new) else {
        return Ok(None);
    };
    let file = match platform::open_for_reading(path) {
        // A session in which nothing was said has no file.
        Err(error) if files::is_absent(&error) && !event.action.starts_with("compact") => {
            return Ok(None);
        }
        opened => opened.in_file(path)?,
    };
    let mut reader = Reader::default();
    files::lines_back(file, MAX_LINE_BYTES, |line| {
        reader.take(format, line, visit)
    })
    .in_file(path)?;
    if !reader.was_stopped {
        if (reader.lines > 0 && !reader.has_known_line) || (reader.has_reply && !reader.has_prompt)
        {
            let problem =
                Diagnostic::new("this transcript is not in a form that clawhooks understands")
                    .in_file(path);
            return Err(problem.fix("the host may have changed its format; update clawhooks"));
        }
        let _ = reader.hand_over(visit);
    }
    Ok(Some(Reading {
        damaged: reader.damaged,
        ..Reading::default()
    }))
}

/// The newest entry that `pick` takes.
pub fn newest<T>(
    adapter: &dyn Adapter,
    event: &Event,
    config: &Config,
    pick: impl Fn(Entry) -> Option<T>,
) -> Option<T> {
    let mut found = None;
    // The hooks read the same file, and report what is wrong with it.
    let _ = adapter.read_back(event, config, &mut |entry, _| {
        found = pick(entry);
        if found.is_some() {
            Break(())
        } else {
            Continue(())
        }
    });
    found
}

impl Reader {
    fn take(&mut self, format: &Format, line: Option<&[u8]>, visit: Visitor) -> ControlFlow<()> {
        #[derive(Deserialize)]
        struct Head {
            r#type: String,
        }
        let text = files::decode(line.unwrap_or(b"too long"));
        if text.trim().is_empty() {
            return Continue(());
        }
        self.lines += 1;
        let Ok(Head { r#type }) = json::parse(&text) else {
            // The host may be in the middle of writing the last line.
            self.damaged += usize::from(self.lines > 1);
            return Continue(());
        };
        self.has_known_line |= format.opening_types.contains(&r#type.as_str());
        if !format.types.contains(&r#type.as_str()) {
            return Continue(());
        }
        let Ok(line) = json::parse::<Value>(&text) else {
            self.damaged += 1;
            return Continue(());
        };
        self.has_known_line = true;
        self.has_reply |= r#type == "assistant" || line["payload"]["role"] == "assistant";
        let time = line["timestamp"]
            .as_str()
            .and_then(|time| time.parse().ok());
        for entry in (format.entries)(&line).into_iter().rev() {
            let starts_turn = matches!(entry, Entry::Said { .. } | Entry::Commanded { .. });
            self.turn.push((entry, time));
            if starts_turn {
                self.has_prompt = true;
                self.hand_over(visit)?;
            }
        }
        Continue(())
    }

    /// A reply is tainted by what came before it in its turn, so a turn is shown only once it is whole.
    fn hand_over(&mut self, visit: Visitor) -> ControlFlow<()> {
        let mut has_outside_text = false;
        for (entry, _) in self.turn.iter_mut().rev() {
            match entry {
                Entry::Said { by, .. } => has_outside_text = !by.is_person(),
                Entry::Called(call) => has_outside_text |= call.actions.contains(&Action::Fetch),
                Entry::Replied { tainted, .. } => *tainted = has_outside_text,
                _ => {}
            }
        }
        let flow = self
            .turn
            .drain(..)
            .try_for_each(|(entry, time)| visit(entry, time));
        self.was_stopped = flow.is_break();
        flow
    }
}

/// The text between `<name>` and `</name>`.
pub fn tagged<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{name}>"))?;
    Some(rest.split_once(&format!("</{name}>"))?.0.trim())
}

/// The texts of a message's content, which is a string or a list of blocks.
pub fn texts(content: &Value) -> Vec<&str> {
    match content {
        Value::Array(blocks) => blocks
            .iter()
            .filter_map(|block| block["text"].as_str())
            .collect(),
        other => Vec::from_iter(other.as_str()),
    }
}
