//! Where snapshots and pins are kept.

use std::ops::ControlFlow::{Break, Continue};
use std::time::Duration;

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};

use super::bookmark::Bookmarks;
use super::rule::Rule;
use super::snapshot::{Phase, Snapshot};
use crate::config::Places;
use crate::conversation::Entry;
use crate::diagnostic::Result;
use crate::event::Event;
use crate::files::stored::{self, Stored};
use crate::files::{self, SessionFiles};
use crate::hook::Context;
use crate::notes;

const SNAPSHOTS: &str = "guardian";
const SPARE_PINS: &str = "guardian-pins";
const AGENT_PINS: &str = "guardian-always";

/// The pins of a session or of an agent.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Pins {
    /// The session key or the agent's id.
    of: String,
    /// It changes daily, so that the clean-up spares the pins of a snapshot that is in use.
    saved_on: NaiveDate,
    rules: Vec<Rule>,
}

impl Stored for Pins {
    const VERSION: u32 = 1;
}

impl Pins {
    fn new(of: &str, rules: Vec<Rule>) -> Option<Self> {
        (!rules.is_empty()).then(|| Self {
            of: of.into(),
            saved_on: Utc::now().date_naive(),
            rules,
        })
    }
}

pub struct Store {
    /// One for each session key.
    snapshots: SessionFiles,
    /// A copy of each snapshot's pins. All else in a damaged snapshot can be read from the transcript again.
    spare_pins: SessionFiles,
    /// The pins that hold in all of an agent's conversations with its owner.
    agent_pins: SessionFiles,
    /// The snapshot is in memory, and nothing of it may be written.
    is_private: bool,
}

impl Store {
    pub fn new(places: &Places) -> Self {
        let on_disk = |folder| SessionFiles::on_disk(places.own(folder));
        Self {
            snapshots: on_disk(SNAPSHOTS),
            spare_pins: on_disk(SPARE_PINS),
            agent_pins: on_disk(AGENT_PINS),
            is_private: false,
        }
    }

    /// The store for the event's session. The snapshot is in memory if the session is incognito, or
    /// after `/notes off`.
    pub fn of(event: &Event, cx: &Context) -> Self {
        let places = cx.config().places();
        if cx.session(event).incognito || notes::is_kept_out(places, &event.session_key) {
            return Self {
                snapshots: cx.memory_files(SNAPSHOTS),
                is_private: true,
                ..Self::new(places)
            };
        }
        Self::new(places)
    }

    pub fn load(&self, session_key: &str) -> Result<Option<Snapshot>> {
        match self.snapshots.load(session_key)? {
            Some(snapshot) => Ok(Some(judged(snapshot))),
            None => Ok(self.rebuild_from_pins(session_key)),
        }
    }

    fn rebuild_from_pins(&self, session_key: &str) -> Option<Snapshot> {
        let pins: Pins = self
            .spare_pins
            .load(session_key)
            .inspect_err(|problem| tracing::warn!("{problem}"))
            .ok()??;
        let mut snapshot = Snapshot {
            saved_at: Utc::now(),
            ..Snapshot::new(session_key)
        };
        for rule in pins.rules {
            snapshot.book.pin(rule);
        }
        Some(snapshot)
    }

    /// Every snapshot, or why it cannot be read.
    pub fn all(&self) -> Result<Vec<Result<Snapshot>>> {
        let mut snapshots = Vec::new();
        for path in files::list_dir(self.snapshots.dir())? {
            if files::file_name(&path).ends_with(".json") {
                snapshots.extend(
                    Snapshot::load(&path)
                        .map(|found| found.map(judged))
                        .transpose(),
                );
            }
        }
        Ok(snapshots)
    }

    /// Changes a snapshot, or a new one, while no other process can. An error saves nothing.
    pub fn update<T>(
        &self,
        session_key: &str,
        change: impl FnOnce(&mut Snapshot) -> Result<T>,
    ) -> Result<T> {
        self.snapshots
            .update(session_key, |stored: &mut Option<Snapshot>| {
                let known = stored
                    .take()
                    .map(judged)
                    .or_else(|| self.rebuild_from_pins(session_key));
                let mut snapshot = known.unwrap_or_else(|| Snapshot::new(session_key));
                let result = change(&mut snapshot)?;
                snapshot.saved_at = Utc::now();

                let pins: Vec<_> = snapshot
                    .book
                    .rules
                    .iter()
                    .filter(|rule| rule.pinned)
                    .cloned()
                    .collect();
                if !self.is_private && (!pins.is_empty() || self.spare_pins.has(session_key)) {
                    self.spare_pins.update(session_key, |spare| {
                        *spare = Pins::new(session_key, pins);
                        Ok(())
                    })?;
                }
                if !snapshot.is_blank() {
                    *stored = Some(snapshot);
                }
                Ok(result)
            })
    }

    /// Deletes a session's snapshot and pins, and says whether there were any.
    pub fn remove(&self, session_key: &str) -> Result<bool> {
        let had_pins = self.spare_pins.remove::<Pins>(session_key)?;
        let had_snapshot = self.snapshots.remove::<Snapshot>(session_key)?;
        self.remove_damaged(session_key)?;
        Ok(had_snapshot || had_pins)
    }

    /// Deletes what was set aside as unreadable, since it holds text of the conversation too.
    pub fn remove_damaged(&self, session_key: &str) -> Result<()> {
        for folder in [&self.snapshots, &self.spare_pins] {
            files::remove(
                &stored::session_file(folder.dir(), session_key).with_extension("unreadable"),
            )?;
        }
        Ok(())
    }

    /// Deletes all that was set aside as unreadable.
    pub fn remove_all_damaged(&self) -> Result<()> {
        for folder in [&self.snapshots, &self.spare_pins, &self.agent_pins] {
            for path in files::list_dir(folder.dir())? {
                if files::file_name(&path).ends_with(".unreadable") {
                    files::remove(&path)?;
                }
            }
        }
        Ok(())
    }

    /// Deletes a snapshot whose conversation ended at a time before `watched_since`.
    pub fn remove_if_ended(
        &self,
        session_key: &str,
        watched_since: DateTime<Utc>,
        cx: &Context,
    ) -> Result<()> {
        if let Ok(Some(snapshot)) = self.load(session_key)
            && snapshot.saved_at < watched_since
            && snapshot.phase != Phase::CarriedOver
            && has_missed_a_reset(&snapshot, cx)
        {
            self.remove(session_key)?;
        }
        Ok(())
    }

    /// It looks at every file, so it is too slow for anything but a compaction.
    pub fn remove_unused(&self, limit: Duration) -> Result<()> {
        stored::remove_older_than(self.snapshots.dir(), limit)?;
        stored::remove_older_than(self.spare_pins.dir(), limit)
    }

    /// Like `remove_unused`, but only the first call in a process does anything.
    pub fn remove_unused_once(&self, limit: Duration) -> Result<()> {
        self.snapshots.remove_stale_once(limit)?;
        self.spare_pins.remove_stale_once(limit)
    }

    pub fn agent_pins(&self, agent: &str) -> Result<Vec<Rule>> {
        Ok(self
            .agent_pins
            .load::<Pins>(agent)?
            .unwrap_or_default()
            .rules)
    }

    pub fn change_agent_pins(
        &self,
        agent: &str,
        change: impl FnOnce(&mut Vec<Rule>),
    ) -> Result<()> {
        self.agent_pins.update(agent, |pins: &mut Option<Pins>| {
            let mut rules = pins.take().unwrap_or_default().rules;
            change(&mut rules);
            *pins = Pins::new(agent, rules);
            Ok(())
        })
    }
}

fn judged(mut snapshot: Snapshot) -> Snapshot {
    snapshot.book.judge_again();
    snapshot
}

/// Whether the host's transcript shows a `/new` since the snapshot was saved. That keeps the session id.
fn has_missed_a_reset(snapshot: &Snapshot, cx: &Context) -> bool {
    let mut event =
        Event::new("session", &snapshot.session_key).with("sessionId", snapshot.session_id.clone());
    let mut bookmarks = Bookmarks::default();
    let mut missed = false;
    // Rules that may be stale are better than none, so a transcript that cannot be read shows no reset.
    let _ = cx.read_back(&mut event, |entry, time| {
        missed = entry == Entry::Reset && time.is_some_and(|time| time > snapshot.saved_at);
        let is_older = matches!(entry, Entry::Replied { .. })
            && time.is_some_and(|time| time < snapshot.saved_at);
        if is_older || bookmarks.reaches(&entry, time, snapshot.bookmark.as_deref()) {
            Break(())
        } else {
            Continue(())
        }
    });
    missed
}
