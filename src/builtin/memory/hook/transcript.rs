//! Turns a conversation's turns into the lines of a note, with secrets masked.

use std::collections::{BTreeMap, HashMap};
use std::ops::ControlFlow::{Break, Continue};

use chrono::{DateTime, Utc};

use super::reader;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::redact;
use crate::builtin::memory::notes::{
    self, Bookmark, ConversationId, ForkedAt, MAX_MESSAGE_CHARS, Message, Person, Progress, Role,
};
use crate::model::config::Zone;
use crate::model::conversation::{Privacy, Speaker, Turn};
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::{Forgotten, Scope};

pub struct NoteLine {
    pub message: Message,
    pub time: Option<DateTime<Utc>>,
    pub fingerprint: String,
    /// It is from the person whose session it is, or a reply that only their words led to.
    pub is_trusted: bool,
    /// It may go where every session reads it.
    pub is_owners: bool,
    /// Only an open line goes into a note. A withheld one is also taken out again.
    pub privacy: Privacy,
    /// How often it had been said before in the conversation.
    pub said_before: u32,
}

impl NoteLine {
    /// Its name in [`Progress::seen`]. The same reply may be in both notes.
    pub fn key(&self) -> String {
        format!(
            "{}{}",
            self.fingerprint,
            if self.is_owners { "" } else { "h" }
        )
    }
}

#[derive(Default)]
pub struct Transcript {
    pub identity: ConversationId,
    /// Oldest first.
    pub lines: Vec<NoteLine>,
    /// The files that the agent changed for the owner.
    pub files: Vec<(String, Option<DateTime<Utc>>)>,
    /// The bookmark of the newest turn in which a person spoke openly, and how many lines there are from it on.
    newest_turn: Option<(String, usize)>,
}

/// How much of a conversation to read.
#[derive(Clone, Copy)]
pub enum Extent<'a> {
    Whole,
    LastMessages(usize),
    /// Back to the bookmark in this progress. Where that is not met, the whole.
    Unsaved(&'a Progress),
}

/// What a turn's lines need, besides the turn.
struct Setting {
    zone: Zone,
    /// These stand in where a message names no sender or time.
    person: Person,
    now: DateTime<Utc>,
    in_group: bool,
}

impl Transcript {
    /// The event's conversation. `None` if there is no transcript.
    pub fn read(event: &mut Event, cx: &Context, extent: Extent) -> Result<Option<Self>> {
        let session = cx.session(event);
        let names_person =
            session.speaker.leads() && event.ends_conversation() && !session.in_project;
        let setting = Setting {
            zone: cx.config().time_zone().unwrap_or_default(),
            person: if names_person {
                reader::person(event)
            } else {
                Person::default()
            },
            now: event.timestamp,
            in_group: session.in_group,
        };
        let forked_at = cx
            .store(event)
            .load::<ForkedAt>(Scope::Session(&event.session_key))?;
        let project = event.context.str("project").unwrap_or_default().to_owned();
        let mut transcript = Self::default();
        let (mut room, saved) = match extent {
            Extent::Whole => (usize::MAX, None),
            Extent::LastMessages(limit) => (limit, None),
            Extent::Unsaved(progress) => (usize::MAX, Some(progress)),
        };
        let bookmark = saved.and_then(|progress| Some(&progress.bookmark.as_ref()?.turn));
        let mut has_met_bookmark = false;
        let reading = cx.read_turns(event, |turn| {
            // What came before a fork is in its parent's note.
            if forked_at
                .as_ref()
                .zip(turn.time)
                .is_some_and(|(fork, time)| time < fork.time)
            {
                return Break(());
            }
            for line in setting.lines_of(&turn).into_iter().rev() {
                if line.privacy == Privacy::Open {
                    let Some(left) = room.checked_sub(1) else {
                        return Break(());
                    };
                    room = left;
                }
                transcript.lines.push(line);
            }
            if turn.by == Speaker::Owner && turn.privacy == Privacy::Open {
                let files: Vec<_> = turn
                    .changed_files()
                    .map(|path| {
                        (
                            redact::mask(
                                &path
                                    .strip_prefix(&project)
                                    .unwrap_or(path)
                                    .to_string_lossy(),
                            )
                            .into(),
                            turn.time,
                        )
                    })
                    .collect();
                transcript.files.extend(files.into_iter().rev());
            }
            // If the turn has been undone since, so may those before it.
            let mark = turn
                .bookmark()
                .filter(|_| turn.is_speech() && turn.privacy != Privacy::Withheld);
            has_met_bookmark = mark.is_some() && mark.as_ref() == bookmark;
            if transcript.newest_turn.is_none() {
                transcript.newest_turn = mark.map(|mark| (mark, transcript.lines.len()));
            }
            if has_met_bookmark {
                Break(())
            } else {
                Continue(())
            }
        });
        let saved = saved.filter(|_| has_met_bookmark);
        transcript.lines.reverse();
        transcript.files.reverse();
        transcript.identity.session_id = session.id;
        transcript.identity.first = transcript
            .lines
            .first()
            .and_then(|line| Some((line.time?, line.fingerprint.clone())));
        match reading {
            Err(problem) if transcript.lines.is_empty() => return Err(problem),
            Err(problem) => {
                event.warn(problem);
                // The next save must try the older turns again.
                transcript.newest_turn = None;
            }
            Ok(None) => return Ok(None),
            Ok(Some(reading)) if transcript.lines.is_empty() && reading.damaged > 0 => {
                let problem = Diagnostic::new("no message of the transcript could be read");
                return Err(problem.fix("it must be UTF-8 JSON, one entry a line"));
            }
            // An older turn may explain the distrust.
            Ok(Some(reading)) if reading.distrusted && saved.is_some() => {
                return Self::read(event, cx, Extent::Whole);
            }
            Ok(Some(reading)) => {
                transcript.identity.reset_at = reading.reset_at;
                for line in transcript.lines.iter_mut().filter(|_| reading.distrusted) {
                    line.is_trusted = false;
                    line.is_owners = false;
                }
            }
        }
        if let Some(Progress { conversation, .. }) = saved {
            transcript.identity.first.clone_from(&conversation.first);
            transcript.identity.reset_at = conversation.reset_at;
        }
        transcript.count_repeats(saved);
        Ok(Some(transcript))
    }

    fn count_repeats(&mut self, saved: Option<&Progress>) {
        let mut counts = HashMap::new();
        for line in &mut self.lines {
            let count = counts.entry(line.key()).or_insert_with_key(|key| {
                saved.map_or(0, |progress| progress.said_before_bookmark(key))
            });
            line.said_before = *count;
            *count += 1;
        }
    }

    /// Where the next save may stop reading, once all these lines are saved.
    pub fn bookmark(&self) -> Option<Bookmark> {
        let (turn, lines) = self.newest_turn.clone()?;
        let mut said_before = BTreeMap::new();
        for line in &self.lines[self.lines.len() - lines..] {
            said_before.entry(line.key()).or_insert(line.said_before);
        }
        Some(Bookmark { turn, said_before })
    }

    /// The model may repeat forgotten words, however much later, as long as it has them in its context.
    pub fn omit_forgotten(&mut self, forgotten: &Forgotten) {
        let began = self.identity.first.as_ref().map(|(time, _)| *time);
        for line in self
            .lines
            .iter_mut()
            .filter(|line| line.privacy == Privacy::Open)
        {
            if forgotten.covers(
                &line.message.text,
                if line.message.is_from_person() {
                    line.time
                } else {
                    began
                },
            ) {
                line.privacy = Privacy::Withheld;
            }
        }
        self.files
            .retain(|(file, time)| !forgotten.covers(file, *time));
    }

    /// The messages that may be saved, of the lines that `wanted` accepts.
    pub fn messages(&self, wanted: impl Fn(&NoteLine) -> bool) -> Vec<Message> {
        self.lines
            .iter()
            .filter(|line| line.privacy == Privacy::Open && wanted(line))
            .map(|line| line.message.clone())
            .collect()
    }
}

impl Setting {
    /// Oldest first.
    fn lines_of(&self, turn: &Turn) -> Vec<NoteLine> {
        if turn.by == Speaker::Host || turn.words.split_whitespace().next() == Some("/notes") {
            return Vec::new();
        }
        let mut said = Vec::new();
        if turn.is_speech() {
            let label = redact::mask(turn.sender.label().unwrap_or("unknown")).into();
            let role = if turn.by == Speaker::Owner {
                Role::User
            } else {
                Role::Guest(label)
            };
            said.push((role, &turn.words, turn.time, turn.by.leads()));
        }
        said.extend(
            turn.outside
                .iter()
                .filter(|_| turn.by.is_person())
                .map(|text| (Role::Quoted, text, turn.time, false)),
        );
        let replies = turn
            .replies
            .iter()
            .filter(|reply| !reply.text.starts_with(reader::REPLY_MARK));
        said.extend(
            replies.map(|reply| (Role::Assistant, &reply.text, reply.time, !reply.tainted)),
        );

        let person = self.person_of(turn);
        let line =
            |(role, text, time, is_trusted): (Role, &String, Option<DateTime<Utc>>, bool)| {
                let masked = redact::mask(text);
                let day = Some(self.zone.local(time.unwrap_or(self.now)).date_naive());
                let message = Message {
                    day,
                    person: person.clone(),
                    ..Message::new(role, notes::shorten(&masked, MAX_MESSAGE_CHARS))
                };
                let fingerprint = Message::fingerprint(&format!("{}{masked}", message.speaker()));
                NoteLine {
                    message,
                    time,
                    fingerprint,
                    is_trusted,
                    is_owners: is_trusted && turn.by == Speaker::Owner,
                    privacy: turn.privacy,
                    said_before: 0,
                }
            };
        said.into_iter().map(line).collect()
    }

    fn person_of(&self, turn: &Turn) -> Person {
        let name = turn
            .sender
            .name
            .as_ref()
            .map(|name| redact::mask(name).into());
        match &turn.sender.id {
            _ if !turn.by.leads() || self.in_group || turn.is_command => Person::default(),
            Some(id) => Person {
                id: Some(id.clone()),
                channel: turn.sender.channel.clone(),
                name,
            },
            None => Person {
                name,
                ..self.person.clone()
            },
        }
    }
}
