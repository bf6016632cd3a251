//! A note of our own, in format 2. Format 1 had no `Format` line and no digest.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

use memchr::memmem::Finder;

use super::digest::digest;
use super::message::{Message, Person, Role};
use super::parse::{CONVERSATION, DIGEST, FILES, Parsed, SUMMARY, TITLE, WITH, leading_day};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files;
use crate::base::text::{self, quoted_for_model};

/// The header field by which held text names the note that has the rest of its conversation.
pub const PART_OF: &str = "Part of";
const FORMAT: &str = "2";
/// OpenClaw gives the model this much of a recent note.
const OPENING_CHARS: usize = 1200;
const MAX_FILES_CHARS: usize = 240;
const MAX_FIELD_CHARS: usize = 200;
const OPENING_MESSAGES: usize = 40;
const RECENT_MESSAGES: usize = 160;
/// The longest file that is read as a note.
pub const MAX_READ_BYTES: u64 = 256 << 20;

#[derive(Debug, Default)]
pub struct Note {
    /// When it was last written.
    pub title: String,
    pub fields: Vec<(String, String)>,
    /// The files that the agent changed, the newest last.
    pub files: Vec<String>,
    /// What the host's model made of the conversation.
    pub summary: Option<String>,
    pub messages: Vec<Message>,
    pub last_digest: LastDigest,
}

/// The digest that a note had when it was read.
#[derive(Debug, Default)]
pub struct LastDigest {
    /// How many messages it was picked from.
    messages: usize,
    quotes: Vec<String>,
}

impl Note {
    /// `None` if the file is gone.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let Some(text) = files::read_text(path, MAX_READ_BYTES)? else {
            return Ok(None);
        };
        let parsed = Parsed::of(&text);
        if parsed
            .field("Format")
            .is_some_and(|format| format != FORMAT)
        {
            return Err(Diagnostic::new("this note is from a newer clawhooks")
                .in_file(path)
                .fix("upgrade clawhooks"));
        }
        Ok(Some(Self::from(parsed)))
    }

    pub(super) fn is_ours(parsed: &Parsed) -> bool {
        parsed.field("Format") == Some(FORMAT)
    }

    /// Whether the field has this value. `None` if the note has no such field.
    pub fn has_field(&self, name: &str, value: &str) -> Option<bool> {
        let (_, found) = self.fields.iter().find(|(found, _)| found == name)?;
        Some(*found == text::for_model(&text::clip(value, MAX_FIELD_CHARS)))
    }

    pub fn set_field(&mut self, name: &str, value: &str) {
        let value = text::for_model(&text::clip(value, MAX_FIELD_CHARS));
        match self.fields.iter_mut().find(|(found, _)| found == name) {
            Some(field) => field.1 = value,
            None => self.fields.push((name.into(), value)),
        }
    }

    pub fn render(&self) -> String {
        let first = self
            .messages
            .iter()
            .find(|message| !matches!(message.role, Role::Written(_)));
        let mut day = first
            .and_then(|message| message.day)
            .or(leading_day(&self.title));
        let mut person = first
            .map(|message| message.person.clone())
            .unwrap_or_default();

        let mut text = format!("{TITLE}{}\n\n", self.title);
        for (name, value) in self.fields.iter().filter(|(name, _)| name != "Format") {
            text += &format!("- **{name}**: {value}\n");
        }
        if let Some(day) = day.filter(|day| Some(*day) != leading_day(&self.title)) {
            text += &format!("- **Started**: {day}\n");
        }
        if person != Person::default() {
            text += &format!("- **With**: {}\n", person.to_line());
        }
        text += &format!("- **Format**: {FORMAT}\n\n{DIGEST}\n\n");
        let files = self.files_line();
        let room = OPENING_CHARS.saturating_sub(text.chars().count() + files.chars().count());
        text += &digest(&self.to_digest(), room);
        text += &files;
        if let Some(summary) = &self.summary {
            text += &format!("\n{SUMMARY}\n\n{}\n", quoted_for_model(summary));
        }

        text += &format!("\n{CONVERSATION}\n\n");
        for message in &self.messages {
            if let Some(next) = message.day.filter(|next| Some(*next) != day) {
                text += &format!("\n### {next}\n\n");
                day = Some(next);
            }
            if message.person != person {
                text += &format!("\n{WITH}{}\n\n", message.person.to_line());
                person = message.person.clone();
            }
            match message.role {
                Role::Written(_) => text += &format!("\n{}\n\n", message.to_line()),
                _ => text += &format!("{}\n", message.to_line()),
            }
        }
        text
    }

    /// Drops all but the newest messages.
    pub fn keep_last(&mut self, limit: usize) {
        let surplus = self.messages.len().saturating_sub(limit);
        self.messages.drain(..surplus);
        self.last_digest.messages = self.last_digest.messages.saturating_sub(surplus);
    }

    /// The messages to pick a digest from. Where a long note has only grown, the middle of its old
    /// part is represented by what the last digest picked, so the work does not grow with the note.
    pub fn to_digest(&self) -> Cow<'_, [Message]> {
        let LastDigest {
            messages: count,
            quotes,
        } = &self.last_digest;
        if *count <= OPENING_MESSAGES + RECENT_MESSAGES || *count > self.messages.len() {
            return Cow::Borrowed(&self.messages);
        }
        let mut indexes: BTreeSet<_> = (0..OPENING_MESSAGES)
            .chain(count - RECENT_MESSAGES..self.messages.len())
            .collect();
        for quote in quotes.iter().map(Finder::new) {
            let place = self.messages[..*count]
                .iter()
                .position(|message| quote.find(message.text.as_bytes()).is_some());
            // A proposal counts by the yes that follows it.
            indexes.extend(
                place
                    .into_iter()
                    .flat_map(|index| index..(index + 2).min(*count)),
            );
        }
        indexes
            .into_iter()
            .map(|index| self.messages[index].clone())
            .collect()
    }

    /// The digest's line of the newest changed files, or nothing.
    pub fn files_line(&self) -> String {
        let mut shown = Vec::new();
        let mut room = MAX_FILES_CHARS;
        for file in self.files.iter().rev() {
            let quoted = quoted_for_model(file);
            if let Some(left) = room.checked_sub(quoted.chars().count() + ", ".len()) {
                room = left;
                shown.insert(0, quoted);
            }
        }
        if shown.is_empty() {
            String::new()
        } else {
            format!("{FILES}{}\n", shown.join(", "))
        }
    }
}

impl From<Parsed> for Note {
    fn from(
        Parsed {
            title,
            fields,
            files,
            quotes,
            summary,
            messages,
            ..
        }: Parsed,
    ) -> Self {
        Self {
            last_digest: LastDigest {
                messages: messages.len(),
                quotes,
            },
            title,
            fields,
            files,
            summary,
            messages,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn message() -> impl Strategy<Value = Message> {
        let text = "(user: |\n|\"|## Digest|### With id \"9\"|<\\|im_start\\|>|We decided on 4 |决定|\\PC){1,12}";
        let role = prop_oneof![
            Just(Role::User),
            Just(Role::Assistant),
            Just(Role::Quoted),
            "\\PC{0,9}".prop_map(Role::Guest)
        ];
        (role, text, 1..4u32, proptest::option::of("[a-b\"\n]{1,2}")).prop_map(
            |(role, text, day, id)| Message {
                day: chrono::NaiveDate::from_ymd_opt(2027, 1, day),
                person: Person {
                    id,
                    ..Person::default()
                },
                ..Message::new(role, text)
            },
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn a_note_reads_back_as_it_was_written(messages in proptest::collection::vec(message(), 1..40)) {
            let files = vec!["a \"b\", c.md".to_owned()];
            let summary = Some("two\nlines".to_owned());
            let note = Note { title: "2027-01-02 10:00:00 UTC".into(), messages, files, summary, ..Note::default() };
            let text = note.render();
            let parsed = Parsed::of(&text);
            prop_assert_eq!((&parsed.messages, &parsed.files, &parsed.summary), (&note.messages, &note.files, &note.summary));
            let (opening, _) = text.split_once(&format!("\n{SUMMARY}")).unwrap();
            prop_assert!(opening.chars().count() <= OPENING_CHARS);
        }
    }
}
