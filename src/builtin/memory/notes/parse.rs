//! Reads any Markdown note: ours, OpenClaw's in its old and new forms, and one written by hand.

use std::borrow::Cow;
use std::ops::Range;

use chrono::NaiveDate;

use super::message::{Message, Person, Role};

pub const TITLE: &str = "# Session: ";
pub const DIGEST: &str = "## Digest";
pub const SUMMARY: &str = "## Summary (written by a model)";
pub const CONVERSATION: &str = "## Conversation Summary";
pub const FILES: &str = "- Files changed: ";
pub const WITH: &str = "### With ";

/// What a note says.
#[derive(Debug, Default)]
pub struct Parsed {
    /// What follows `# Session: `.
    pub title: String,
    /// The `- **Name**: value` lines under the title.
    pub fields: Vec<(String, String)>,
    pub files: Vec<String>,
    /// The sentences that the digest quotes. A long one lacks its end.
    pub quotes: Vec<String>,
    pub summary: Option<String>,
    pub messages: Vec<Message>,
    /// For each message, its lines in the file, counted from 0.
    pub places: Vec<Range<usize>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Section {
    Header,
    Digest,
    Summary,
    Conversation,
    #[default]
    Other,
}

/// Which lines still belong to the last message.
#[derive(Clone, Copy, Default, PartialEq)]
enum Open {
    #[default]
    Nothing,
    Paragraph,
    /// Older OpenClaw wrote messages as they were, so one goes on until the next speaker.
    RawMessage,
}

#[derive(Default)]
struct Parser {
    parsed: Parsed,
    section: Section,
    open: Open,
    heading: String,
    day: Option<NaiveDate>,
    person: Person,
}

impl Parsed {
    pub fn of(text: &str) -> Self {
        let mut parser = Parser::default();
        for (number, line) in text.split(char::from(line_end(text))).enumerate() {
            parser.take(number, line.trim_end());
        }
        for message in &mut parser.parsed.messages {
            if !matches!(message.role, Role::Written(_)) && message.text.contains("(untrusted") {
                message.text = without_channel_metadata(&message.text).trim().into();
            }
        }
        parser.parsed
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        self.fields
            .iter()
            .find(|(found, _)| found == name)
            .map(|(_, value)| value.as_str())
    }
}

impl Parser {
    fn take(&mut self, number: usize, line: &str) {
        if let Some((role, rest)) = Message::split_line(line) {
            let (text, open) = match serde_json::from_str::<String>(rest) {
                Ok(text) => (text, Open::Nothing),
                Err(_) if self.section == Section::Conversation => (rest.into(), Open::RawMessage),
                Err(_) => (rest.into(), Open::Paragraph),
            };
            return self.start(number, Message::new(role, text), open);
        }
        if self.open == Open::RawMessage && self.parsed.field("Format").is_none() {
            return self.extend(number, line);
        }
        if line.trim().is_empty() {
            self.open = Open::Nothing;
        } else if line.starts_with('#') && line.trim_start_matches('#').starts_with(' ') {
            self.open = Open::Nothing;
            self.take_heading(number, line);
        } else if !self.take_own_line(line) {
            let starts_item = ["- ", "* ", "+ "]
                .iter()
                .any(|bullet| line.trim_start().starts_with(bullet));
            if self.open == Open::Nothing || starts_item {
                self.start(
                    number,
                    Message::new(Role::Written(self.heading.clone()), line),
                    Open::Paragraph,
                );
            } else {
                self.extend(number, line);
            }
        }
    }

    fn take_heading(&mut self, number: usize, line: &str) {
        let words = line.trim_start_matches(['#', ' ']);
        let is_ours = self.parsed.field("Format").is_some();
        if let Some(title) = line
            .strip_prefix(TITLE)
            .filter(|_| self.parsed.title.is_empty())
        {
            self.parsed.title = title.into();
            self.day = leading_day(title);
            self.section = Section::Header;
        } else if let Some(person) = line.strip_prefix(WITH).filter(|_| is_ours) {
            self.person = Person::from_line(person);
        } else if let Ok(day) = words.parse() {
            self.day = Some(day);
        } else if line == CONVERSATION {
            self.section = Section::Conversation;
        } else if line == DIGEST && is_ours {
            self.section = Section::Digest;
        } else if line == SUMMARY && is_ours {
            self.section = Section::Summary;
        } else {
            self.section = Section::Other;
            self.day = leading_day(words).or(self.day);
            self.start(
                number,
                Message::new(Role::Written(String::new()), line),
                Open::Nothing,
            );
            self.heading = words.into();
        }
    }

    /// Takes a line of the header, digest or summary. Gives `false` for any other.
    fn take_own_line(&mut self, line: &str) -> bool {
        match self.section {
            Section::Header => {
                let Some((name, value)) = line
                    .strip_prefix("- **")
                    .and_then(|rest| rest.split_once("**: "))
                else {
                    return false;
                };
                match name {
                    "Started" => self.day = leading_day(value).or(self.day),
                    "With" => self.person = Person::from_line(value),
                    _ => self.parsed.fields.push((name.into(), value.into())),
                }
                true
            }
            Section::Digest => {
                if let Some(list) = line.strip_prefix(FILES) {
                    self.parsed.files =
                        serde_json::from_str(&format!("[{list}]")).unwrap_or_default();
                } else if let Some(at) = line.find("): \"") {
                    let quote = serde_json::from_str::<String>(&line[at + "): ".len()..]);
                    self.parsed
                        .quotes
                        .extend(quote.map(|quote| quote.trim_end_matches('…').into()));
                }
                [
                    "- About",
                    "- Decided",
                    "- Said",
                    // Notes of earlier releases have it.
                    "- Fact",
                    "- Changed",
                    "- Open",
                    FILES,
                ]
                .iter()
                .any(|label| line.starts_with(label))
            }
            Section::Summary if self.parsed.summary.is_none() => {
                self.parsed.summary = serde_json::from_str(line).ok();
                self.parsed.summary.is_some()
            }
            _ => false,
        }
    }

    fn start(&mut self, number: usize, message: Message, open: Open) {
        self.parsed.messages.push(Message {
            day: self.day,
            person: self.person.clone(),
            ..message
        });
        self.parsed.places.push(number..number + 1);
        self.open = open;
    }

    fn extend(&mut self, number: usize, line: &str) {
        if let (Some(message), Some(place)) = (
            self.parsed.messages.last_mut(),
            self.parsed.places.last_mut(),
        ) {
            message.text.push('\n');
            message.text.push_str(line);
            place.end = number + 1;
        }
    }
}

/// The byte that ends this file's lines.
pub fn line_end(text: &str) -> u8 {
    if text.contains('\n') { b'\n' } else { b'\r' }
}

/// The `YYYY-MM-DD` that a name or heading starts with.
pub fn leading_day(text: &str) -> Option<NaiveDate> {
    text.get(.."YYYY-MM-DD".len())?.parse().ok()
}

fn without_channel_metadata(text: &str) -> Cow<'_, str> {
    regex!(
        METADATA = r"(?m)^[^\n]*\(untrusted[^\n]*\):\n```json\n(?s:.*?)\n```$|^System: \[[^\n]*$"
    );
    METADATA.replace_all(text, "")
}
