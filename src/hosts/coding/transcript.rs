//! Reads a transcript of JSON lines from its end. Each host says what a line means.

use std::ops::ControlFlow::{self, Break, Continue};
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::rewinds::{Lineage, Rewinds, Timed};
use crate::base::diagnostic::{Diagnostic, InFile, Result};
use crate::base::{files, json, platform};
use crate::model::conversation::{Entry, Reading, Sender, Speaker, Visitor};
use crate::model::event::Event;

pub const MAX_LINE_BYTES: usize = 64 << 20;

#[derive(Clone, Copy)]
pub struct Format {
    /// The values of `type` on lines that may hold an entry.
    pub types: &'static [&'static str],
    /// Those on lines that a session has before anything is said.
    pub opening_types: &'static [&'static str],
    /// A line's entries, oldest first.
    pub entries: fn(&Value) -> Vec<Entry>,
    /// Whether the file at this path is a subagent's, in which the "user" is another agent.
    pub is_subagents: fn(&Path) -> bool,
}

/// A message in the user's role, with the host's wrappers taken off.
pub struct Prompt {
    pub by: Speaker,
    pub words: String,
    pub outside: Option<String>,
}

impl Prompt {
    pub fn new(by: Speaker, words: &str, outside: &str) -> Self {
        Self {
            by,
            words: words.trim().into(),
            outside: Some(outside.trim().to_owned()).filter(|text| !text.is_empty()),
        }
    }

    pub fn into_entry(self) -> Entry {
        Entry::Said {
            by: self.by,
            sender: Sender::default(),
            words: self.words,
            quoted: self.outside,
        }
    }
}

#[derive(Default)]
struct LineReader {
    lines: usize,
    damaged: usize,
    has_known_line: bool,
    has_reply: bool,
    has_prompt: bool,
    was_stopped: bool,
    rewinds: Rewinds,
}

/// [`Adapter::read_back`](crate::Adapter::read_back) for the file in the event's `transcriptPath`.
pub fn read_back(format: &Format, event: &Event, visit: Visitor) -> Result<Option<Reading>> {
    let Some(path) = event
        .context
        .str("transcriptPath")
        .map(Path::new)
        .filter(|path| !(format.is_subagents)(path))
    else {
        return Ok(None);
    };
    let file = match platform::open_for_reading(path) {
        // A session in which nothing was said has no file.
        Err(error) if files::is_absent(&error) && !event.action.starts_with("compact") => {
            return Ok(None);
        }
        opened => opened.in_file(path)?,
    };
    let mut reader = LineReader::default();
    files::lines_back(file, MAX_LINE_BYTES, |line| {
        reader.take(format, line, visit)
    })
    .in_file(path)?;
    let rest = reader.rewinds.finish();
    if reader.show(rest, visit).is_continue()
        && ((reader.lines > 0 && !reader.has_known_line)
            || (reader.has_reply && !reader.has_prompt))
    {
        let problem =
            Diagnostic::new("this transcript is not in a form that clawhooks understands")
                .in_file(path);
        return Err(problem.fix("the host may have changed its format; update clawhooks"));
    }
    Ok(Some(Reading {
        damaged: reader.damaged,
        ..Reading::default()
    }))
}

/// What is read of every line. Most need no more.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Head {
    r#type: String,
    uuid: Option<String>,
    parent_uuid: Option<String>,
    is_sidechain: Option<bool>,
}

impl LineReader {
    fn take(&mut self, format: &Format, line: Option<&[u8]>, visit: Visitor) -> ControlFlow<()> {
        let text = files::decode(line.unwrap_or(b"too long"));
        if text.trim().is_empty() {
            return Continue(());
        }
        self.lines += 1;
        let Ok(Head {
            r#type,
            uuid,
            parent_uuid,
            is_sidechain,
        }) = json::parse(&text)
        else {
            // The host may be in the middle of writing the last line.
            self.damaged += usize::from(self.lines > 1);
            return Continue(());
        };
        self.has_known_line |= format.opening_types.contains(&r#type.as_str());
        let entries = if format.types.contains(&r#type.as_str()) {
            self.entries(format, &text)
        } else {
            Vec::new()
        };
        let link = uuid
            .filter(|_| is_sidechain != Some(true))
            .map(|id| Lineage {
                id,
                parent: parent_uuid,
                may_be_root: r#type == "user",
            });
        let settled = self.rewinds.take(link, entries);
        self.show(settled, visit)
    }

    /// Newest first.
    fn entries(&mut self, format: &Format, text: &str) -> Vec<Timed> {
        let Ok(line) = json::parse::<Value>(text) else {
            self.damaged += 1;
            return Vec::new();
        };
        self.has_known_line = true;
        self.has_reply |= line["type"] == "assistant" || line["payload"]["role"] == "assistant";
        let time = line["timestamp"]
            .as_str()
            .and_then(|time| time.parse().ok());
        let mut entries = (format.entries)(&line);
        for entry in &mut entries {
            // Calls may wait here in their thousands, and their arguments may be whole files.
            if let Entry::Called(call) = entry {
                call.params.take();
            }
        }
        entries
            .into_iter()
            .rev()
            .map(|entry| (entry, time))
            .collect()
    }

    fn show(&mut self, entries: Vec<Timed>, visit: Visitor) -> ControlFlow<()> {
        for (entry, time) in entries {
            self.has_prompt |= matches!(entry, Entry::Said { .. } | Entry::Commanded { .. });
            self.was_stopped = self.was_stopped || visit(entry, time).is_break();
        }
        if self.was_stopped {
            Break(())
        } else {
            Continue(())
        }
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
