//! Groups a host's entries into turns. This is the one place that does so, for every host and hook.

use std::collections::HashMap;
use std::ops::ControlFlow::{self, Continue};

use chrono::{DateTime, Utc};

use super::entry::{Entry, Speaker};
use super::tool_call::{Action, ToolStatus};
use super::turn::{PastCall, Privacy, Reply, Turn};
use crate::base::language::off_record::{self, Extent};

/// Takes entries newest first, and shows its visitor the turns, newest first.
pub struct TurnBuilder<V> {
    visit: V,
    /// The entries of the turn whose start has not been reached yet, newest first.
    entries: Vec<(Entry, Option<DateTime<Utc>>)>,
    /// Results whose calls have not been reached yet. A message that is sent meanwhile puts them in different turns.
    results: HashMap<String, ToolStatus>,
    /// The turns since a person last spoke, newest first. They wait, because "the next message is off
    /// the record" is read after that message.
    waiting: Vec<Turn>,
    /// The person's next message said "don't save what I just said".
    is_taken_back: bool,
    /// How many of the next turns were undone.
    rewound: usize,
    pub reset_at: Option<DateTime<Utc>>,
    is_stopped: bool,
}

impl<V: FnMut(Turn) -> ControlFlow<()>> TurnBuilder<V> {
    pub fn new(visit: V) -> Self {
        Self {
            visit,
            entries: Vec::new(),
            results: HashMap::new(),
            waiting: Vec::new(),
            is_taken_back: false,
            rewound: 0,
            reset_at: None,
            is_stopped: false,
        }
    }

    pub fn take(&mut self, entry: Entry, time: Option<DateTime<Utc>>) -> ControlFlow<()> {
        match entry {
            Entry::Said {
                by,
                sender,
                words,
                quoted,
            } => {
                return self.close(Turn {
                    sender,
                    time,
                    words,
                    outside: quoted,
                    ..Turn::new(by)
                });
            }
            Entry::Commanded { by } => {
                return self.close(Turn {
                    time,
                    is_command: true,
                    ..Turn::new(by)
                });
            }
            Entry::Returned { id, status } => drop(self.results.insert(id, status)),
            Entry::Called(mut call) => {
                call.params.take();
                self.entries.push((Entry::Called(call), time));
            }
            Entry::Reset => {
                self.reset_at = time;
                // What a hook told the person on `/new` is stored as a reply, though nothing was asked yet.
                self.entries
                    .retain(|(entry, _)| !matches!(entry, Entry::Replied { .. }));
            }
            Entry::Rewound(turns) => self.rewound += turns,
            Entry::Compacted => {}
            other => self.entries.push((other, time)),
        }
        Continue(())
    }

    /// Shows the turns that are left.
    pub fn finish(&mut self) {
        self.entries
            .retain(|(entry, _)| !matches!(entry, Entry::Delivered(_)));
        if !self.entries.is_empty() {
            let _ = self.close(Turn::new(Speaker::Owner));
        }
        let _ = self.show_waiting();
    }

    fn close(&mut self, mut turn: Turn) -> ControlFlow<()> {
        self.fill(&mut turn);
        if self.rewound > 0 {
            self.rewound -= 1;
            turn.privacy = Privacy::Withheld;
        }
        if turn.is_speech() {
            let request = off_record::request_in(&turn.words);
            if request.is_some() || self.is_taken_back {
                turn.privacy = Privacy::Withheld;
            }
            self.is_taken_back = request == Some(Extent::AlsoPrevious);
            if let Some(next) = self
                .waiting
                .iter_mut()
                .find(|next| next.is_speech() && request == Some(Extent::AlsoNext))
            {
                next.privacy = Privacy::Withheld;
            }
        }
        if turn.is_speech() || !self.waiting.iter().any(Turn::is_speech) {
            self.show_waiting()?;
        }
        self.waiting.push(turn);
        Continue(())
    }

    fn fill(&mut self, turn: &mut Turn) {
        let mut has_outside_text = turn.outside.is_some() || !turn.by.leads();
        for (entry, time) in self.entries.drain(..).rev() {
            match entry {
                Entry::Replied { text, tainted } => {
                    has_outside_text |= tainted;
                    turn.ends_in_call = false;
                    turn.replies.push(Reply {
                        text,
                        time,
                        tainted: has_outside_text,
                    });
                }
                Entry::Delivered(text)
                    if turn.replies.last().is_none_or(|reply| reply.text != text) =>
                {
                    turn.replies.push(Reply {
                        text,
                        time,
                        tainted: has_outside_text,
                    });
                }
                Entry::Called(call) => {
                    turn.ends_in_call = true;
                    has_outside_text |= call.actions.contains(&Action::Fetch);
                    turn.calls.push(PastCall {
                        status: self.results.remove(&call.id),
                        actions: call.actions,
                    });
                }
                Entry::OutsideText => has_outside_text = true,
                Entry::Ended { id } => turn.ended.push(id),
                _ => {}
            }
        }
    }

    fn show_waiting(&mut self) -> ControlFlow<()> {
        for turn in self.waiting.drain(..) {
            self.is_stopped = self.is_stopped || (self.visit)(turn).is_break();
        }
        if self.is_stopped {
            ControlFlow::Break(())
        } else {
            Continue(())
        }
    }
}
