//! The records that belong to one turn.

use std::collections::VecDeque;
use std::ops::ControlFlow;

use chrono::{DateTime, TimeDelta, Utc};

use super::entry::{Entry, StoredEntry};
use super::filter::Filter;
use super::search::Search;
use super::snapshot::Snapshot;
use crate::base::diagnostic::Result;

/// Where the host names no turn, a longer pause starts a new one. A question waits this long.
const TURN_PAUSE: TimeDelta = TimeDelta::seconds(5 * 60 + 10);
const MAX_TURN: TimeDelta = TimeDelta::days(1);
/// Of a longer turn, so many records are kept on each side.
const MAX_AROUND: usize = 100;

/// What tells whether two records are of one turn.
#[derive(Clone)]
pub struct TurnMark {
    id: String,
    session: String,
    sender: String,
    time: DateTime<Utc>,
    is_command: bool,
}

impl TurnMark {
    /// The mark of one record.
    pub fn of(entry: &Entry) -> Self {
        Self {
            id: entry.turn_id.text().into(),
            session: entry.session_key.text().into(),
            sender: entry.sender_id.text().into(),
            time: entry.time,
            is_command: matches!(&*entry.action.text(), "new" | "reset"),
        }
    }

    /// The turn's id, or else the session: only records with the same key can be of one turn.
    pub fn key(&self) -> &str {
        if self.id.is_empty() {
            &self.session
        } else {
            &self.id
        }
    }

    /// Whether `next`, which has the same key, goes on with this turn.
    pub fn is_followed_by(&self, next: &Self) -> bool {
        let is_known =
            |sender: &str| !matches!(sender, "" | crate::builtin::audit::record::UNKNOWN);
        let is_other_sender =
            is_known(&self.sender) && is_known(&next.sender) && self.sender != next.sender;
        let is_close = (next.time - self.time).abs() <= TURN_PAUSE;
        !self.id.is_empty()
            || (is_close && !is_other_sender && !self.is_command && !next.is_command)
    }
}

/// One record, and the others of its turn.
pub struct Story {
    /// The record that was asked for.
    pub record: StoredEntry,
    /// The turn's records in order, that one and its subagents' included.
    pub turn: Vec<StoredEntry>,
    /// How many more the turn has.
    pub omitted: usize,
}

impl Story {
    /// `None` means that no record has this number.
    pub fn of(snapshot: &Snapshot, seq: u64) -> Result<Option<Self>> {
        let search = Search::new(
            snapshot,
            Filter {
                seq: Some(seq),
                ..Filter::default()
            },
            &|_| {},
        )?;
        let Some(record) = search.newest_entries(1)?.pop() else {
            return Ok(None);
        };
        let mark = TurnMark::of(&record.entry());
        let mut filter = Filter {
            since: Some(mark.time - MAX_TURN),
            until: Some(mark.time + MAX_TURN),
            ..Filter::default()
        };
        if mark.id.is_empty() {
            filter.sessions = vec![mark.session.clone()];
        } else {
            filter.turns = vec![mark.id.clone()];
        }

        let mut turn = VecDeque::new();
        let mut omitted = 0;
        let mut last: Option<TurnMark> = None;
        // How many records have come after ours, once it has come.
        let mut later: Option<usize> = None;
        let mut take = |other: StoredEntry, next: TurnMark| {
            if last
                .as_ref()
                .is_some_and(|last| !last.is_followed_by(&next))
            {
                if later.is_some() {
                    return ControlFlow::Break(());
                }
                turn.clear();
                omitted = 0;
            }
            last = Some(next);
            later = later
                .map(|count| count + 1)
                .or((other == record).then_some(0));
            if later.is_some_and(|count| count > MAX_AROUND) {
                omitted += 1;
                return ControlFlow::Continue(());
            }
            if later.is_none() && turn.len() == MAX_AROUND {
                turn.pop_front();
                omitted += 1;
            }
            turn.push_back(other);
            ControlFlow::Continue(())
        };
        let collect = |found: &mut Vec<_>, entry: &Entry| {
            let other = TurnMark::of(entry);
            if other.id == mark.id {
                found.push((entry.stored(), other));
            }
        };
        Search::new(snapshot, filter, &|_| {})?.each(&snapshot.blocks(), collect, |_, found| {
            found
                .into_iter()
                .try_for_each(|(other, next)| take(other, next))
        })?;
        Ok(Some(Self {
            record,
            turn: turn.into(),
            omitted,
        }))
    }
}
