//! Reads what was really said in a conversation, with secrets masked and off-the-record turns marked.

use std::collections::HashSet;
use std::ops::ControlFlow::{self, Break, Continue};

use chrono::{DateTime, Utc};

use super::reader;
use super::state::Identity;
use crate::config::Zone;
use crate::conversation::{Action, Entry, Sender, Speaker, ToolStatus};
use crate::diagnostic::{Diagnostic, Result};
use crate::event::Event;
use crate::hook::Context;
use crate::notes::{self, Forgotten, MAX_MESSAGE_CHARS, MAX_NOTE_BYTES, Message, Person, Role};
use crate::redact;

/// Bounds the memory for a conversation of any length. No note could hold more.
const MAX_MESSAGES: usize = 100_000;
/// Once this much has been read, older messages are kept short.
const ROOMY_BYTES: usize = 8 * MAX_NOTE_BYTES;
const SHORT_MESSAGE_CHARS: usize = 1000;

pub struct Line {
    pub message: Message,
    pub time: Option<DateTime<Utc>>,
    pub fingerprint: String,
    /// It is from the person whose session it is, or a reply that only their words led to.
    pub is_trusted: bool,
    /// It may go where every session reads it.
    pub is_owners: bool,
    /// It goes into no note.
    pub is_omitted: bool,
}

#[derive(Default)]
pub struct Transcript {
    pub identity: Identity,
    /// Oldest first.
    pub lines: Vec<Line>,
    /// The files that the agent changed for the owner.
    pub files: Vec<(String, Option<DateTime<Utc>>)>,
}

/// Goes through entries newest first. What the agent did is held until the turn's start shows what caused it.
#[derive(Default)]
struct Collector {
    transcript: Transcript,
    limit: usize,
    zone: Zone,
    /// Stands in where a message names no sender or time.
    default_person: Person,
    now: DateTime<Utc>,
    in_group: bool,
    bytes: usize,
    /// How many lines are not omitted.
    kept: usize,
    replies: Vec<Line>,
    files: Vec<(String, Option<DateTime<Utc>>)>,
    failed_calls: HashSet<String>,
    /// Where the lines and files of the turn after this one start.
    later_turn: (usize, usize),
    is_taken_back: bool,
}

impl Transcript {
    /// The event's conversation, or its last `limit` messages. `None` if there is no transcript.
    pub fn read(event: &mut Event, cx: &Context, limit: Option<usize>) -> Result<Option<Self>> {
        let session = cx.session(event);
        let mut collector = Collector {
            limit: limit.unwrap_or(MAX_MESSAGES),
            zone: cx.config().time_zone().unwrap_or_default(),
            now: event.timestamp,
            in_group: session.in_group,
            ..Collector::default()
        };
        if session.speaker.leads() && event.ends_conversation() {
            collector.default_person = reader::person(event);
        }
        let reading = cx.read_back(event, |entry, time| collector.take(entry, time));
        let mut transcript = collector.finish();
        transcript.identity.session_id = session.id;
        match reading {
            Err(problem) if transcript.lines.is_empty() => return Err(problem),
            Err(problem) => event.warn(problem),
            Ok(None) => return Ok(None),
            Ok(Some(reading)) if transcript.lines.is_empty() && reading.damaged > 0 => {
                let problem = Diagnostic::new("no message of the transcript could be read");
                return Err(problem.fix("it must be UTF-8 JSON, one entry a line"));
            }
            Ok(Some(reading)) if reading.distrusted => {
                for line in &mut transcript.lines {
                    line.is_trusted = false;
                    line.is_owners = false;
                }
            }
            Ok(Some(_)) => {}
        }
        Ok(Some(transcript))
    }

    pub fn omit_forgotten(&mut self, forgotten: &Forgotten) {
        let began = self.lines.first().and_then(|line| line.time);
        for line in &mut self.lines {
            // The model may repeat, however much later, what it still has in its context.
            let said_at = if line.message.is_from_person() {
                line.time
            } else {
                began
            };
            line.is_omitted = line.is_omitted || forgotten.covers(&line.message.text, said_at);
        }
        self.files
            .retain(|(file, time)| !forgotten.covers(file, *time));
    }

    /// The messages that may be saved, of the lines that `wanted` accepts.
    pub fn messages(&self, wanted: impl Fn(&Line) -> bool) -> Vec<Message> {
        self.lines
            .iter()
            .filter(|line| !line.is_omitted && wanted(line))
            .map(|line| line.message.clone())
            .collect()
    }
}

impl Collector {
    fn take(&mut self, entry: Entry, time: Option<DateTime<Utc>>) -> ControlFlow<()> {
        match entry {
            Entry::Replied { text, .. } if text.starts_with(reader::REPLY_MARK) => {}
            Entry::Replied { text, tainted } => {
                let line = self.line(Role::Assistant, &text, time, !tainted);
                self.replies.push(line);
            }
            Entry::Returned {
                id,
                status: ToolStatus::Failed,
            } => {
                self.failed_calls.insert(id);
            }
            Entry::Called(call) if !self.failed_calls.contains(&call.id) => {
                for action in call.actions.iter().rev() {
                    if let Action::Write(path) | Action::Delete(path) = action {
                        self.files
                            .push((redact::mask(&path.to_string_lossy()).into(), time));
                    }
                }
            }
            Entry::Said {
                by: Speaker::Host, ..
            } => {
                self.replies.clear();
                self.files.clear();
            }
            Entry::Commanded { by }
            | Entry::Said {
                by: by @ Speaker::Agent,
                ..
            } => self.end_turn(by, None, false),
            Entry::Said {
                by,
                sender,
                words,
                quoted,
            } => {
                // One turn past the limit shows whether the oldest that is kept was announced as off the record.
                let is_full = self.kept >= self.limit;
                self.take_speech(by, sender, &words, quoted, time);
                if is_full {
                    return Break(());
                }
            }
            Entry::Reset => self.transcript.identity.reset_at = time,
            _ => {}
        }
        Continue(())
    }

    fn take_speech(
        &mut self,
        by: Speaker,
        sender: Sender,
        words: &str,
        quoted: Option<String>,
        time: Option<DateTime<Utc>>,
    ) {
        if let Some(quoted) = quoted {
            let line = self.line(Role::Quoted, &quoted, time, false);
            self.replies.push(line);
        }
        if !words.is_empty() {
            let label = redact::mask(sender.label().unwrap_or("unknown")).into();
            let line = self.line(
                if by == Speaker::Owner {
                    Role::User
                } else {
                    Role::Guest(label)
                },
                words,
                time,
                by.leads(),
            );
            self.replies.push(line);
        }
        let is_omitted = self.is_taken_back
            || words.split_whitespace().next() == Some("/notes")
            || notes::is_off_the_record(words);
        self.is_taken_back = notes::takes_back_previous(words);
        if notes::announces_next(words) {
            let (lines, files) = self.later_turn;
            self.transcript.files.truncate(files);
            for line in &mut self.transcript.lines[lines..] {
                line.is_omitted = true;
            }
        }
        let name = sender.name.map(|name| redact::mask(&name).into());
        let person = match sender.id {
            Some(id) => Person {
                id: Some(id),
                channel: sender.channel,
                name,
            },
            None => Person {
                name,
                ..self.default_person.clone()
            },
        };
        self.end_turn(by, Some(person), is_omitted);
    }

    fn end_turn(&mut self, by: Speaker, person: Option<Person>, is_omitted: bool) {
        self.later_turn = (self.transcript.lines.len(), self.transcript.files.len());
        let person = person.filter(|_| by.leads() && !self.in_group);
        for mut line in self.replies.drain(..) {
            line.is_owners = line.is_trusted && by == Speaker::Owner;
            line.is_omitted = is_omitted;
            self.kept += usize::from(!is_omitted);
            line.message.person = person.clone().unwrap_or_default();
            self.transcript.lines.push(line);
        }
        if by == Speaker::Owner && !is_omitted {
            self.transcript.files.append(&mut self.files);
        }
        self.files.clear();
        self.failed_calls.clear();
    }

    fn line(
        &mut self,
        role: Role,
        text: &str,
        time: Option<DateTime<Utc>>,
        is_trusted: bool,
    ) -> Line {
        let masked = redact::mask(text);
        let text = notes::shorten(
            &masked,
            if self.bytes < ROOMY_BYTES {
                MAX_MESSAGE_CHARS
            } else {
                SHORT_MESSAGE_CHARS
            },
        );
        self.bytes += text.len();
        let day = Some(self.zone.local(time.unwrap_or(self.now)).date_naive());
        let message = Message {
            day,
            ..Message::new(role, text)
        };
        let fingerprint = Message::fingerprint(&format!("{}{masked}", message.speaker()));
        Line {
            message,
            time,
            fingerprint,
            is_trusted,
            is_owners: false,
            is_omitted: false,
        }
    }

    fn finish(mut self) -> Transcript {
        self.end_turn(Speaker::Owner, Some(self.default_person.clone()), false);
        let mut transcript = self.transcript;
        let kept = transcript
            .lines
            .iter()
            .enumerate()
            .filter(|(_, line)| !line.is_omitted);
        let past_limit = kept.map(|(index, _)| index).nth(self.limit);
        transcript.lines.truncate(past_limit.unwrap_or(usize::MAX));
        transcript.lines.reverse();
        transcript.files.reverse();
        transcript.identity.first = transcript
            .lines
            .first()
            .and_then(|line| Some((line.time?, line.fingerprint.clone())));
        transcript
    }
}
