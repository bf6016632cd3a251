//! What is kept of one conversation, and where.

use std::collections::HashSet;
use std::ops::ControlFlow::{Break, Continue};
use std::path::PathBuf;
use std::time::Duration;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::steps::{History, Step};
use super::task::Task;
use crate::config::Places;
use crate::conversation::Entry;
use crate::diagnostic::{Diagnostic, Result};
use crate::event::Event;
use crate::files::SessionFiles;
use crate::files::stored::{self, Stored};
use crate::hook::Context;
use crate::{files, redact};

/// Beyond this many rules, the least likely ones are forgotten.
const MAX_RULES: usize = 200;
const MAX_PIN_CHARS: usize = 1000;
/// A compaction that has not ended after this long has failed.
const LONGEST_COMPACTION: TimeDelta = TimeDelta::minutes(15);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub session_key: String,
    pub session_id: Option<String>,
    /// Another id under which the key's latest prompt came, so that a reset went unreported.
    pub replaced_by: Option<String>,
    pub saved_at: DateTime<Utc>,
    /// Oldest first.
    pub rules: Vec<Rule>,
    /// How many rules went over [`MAX_RULES`].
    pub forgotten_rules: usize,
    /// Digests of the rules that the operator took out, so that they are not found again.
    pub unpinned: Vec<String>,
    pub task: Task,
    /// Whether the model has yet to be given the task.
    pub task_due: bool,
    pub phase: Phase,
    /// The workspace that an event named. Later events may not name it.
    pub workspace: Option<PathBuf>,
    /// The time of the newest message that has been read.
    pub read_until: Option<DateTime<Utc>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    #[default]
    Uncompacted,
    Compacting,
    Compacted(DateTime<Utc>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rule {
    pub text: String,
    pub score: f32,
    /// Who said it, in a group.
    pub from: Option<String>,
    pub pinned: bool,
}

impl Rule {
    /// Where not all rules fit, the highest ranks stay. Sure rules tie, so that the newer one wins,
    /// and a doubtful one loses rank for the room that it takes.
    pub fn rank(&self) -> f32 {
        let line_bytes = self.text.len() / self.text.lines().count().max(1);
        if self.pinned { f32::MAX } else { (self.score - line_bytes as f32 / 400.0).min(1.5) }
    }
}

impl Stored for Snapshot {
    const VERSION: u32 = 1;
}

impl Snapshot {
    pub fn new(session_key: &str) -> Self {
        Self { session_key: session_key.into(), ..Self::default() }
    }

    /// A session key outlives its conversations, and a reset can go unreported; the id then tells.
    pub fn belongs_to(&self, id: Option<&str>) -> bool {
        self.session_id.as_deref().zip(id).is_none_or(|(ours, theirs)| ours == theirs)
    }

    pub fn is_replaced_by(&self, id: Option<&str>) -> bool {
        self.replaced_by.is_some() && self.replaced_by.as_deref() == id
    }

    /// Like `belongs_to`, but a compaction may move its conversation to a new id, and either of its
    /// events may be missing.
    pub fn continues_in(&self, event: &Event, id: Option<&str>) -> bool {
        let is_compacting = self.phase == Phase::Compacting && Utc::now() - self.saved_at < LONGEST_COMPACTION;
        let may_move = event.is("session:compact:after") || (is_compacting && !event.is("session:compact:before"));
        self.belongs_to(id) || (may_move && !self.is_replaced_by(id))
    }

    /// Whether the host's transcript shows a `/new` since this was saved. It keeps the session id.
    fn has_missed_a_reset(&self, cx: &Context) -> bool {
        let mut event = Event::new("session", &self.session_key).with("sessionId", self.session_id.clone());
        let mut missed = false;
        // Rules that may be stale are better than none, so a transcript that cannot be read shows no reset.
        let _ = cx.read_back(&mut event, |entry, time| {
            missed = entry == Entry::Reset && time.is_some_and(|time| time > self.saved_at);
            let is_older = time.is_some_and(|time| time < self.saved_at);
            if is_older && matches!(entry, Entry::Replied { .. }) { Break(()) } else { Continue(()) }
        });
        missed
    }

    /// Adds a stretch of the conversation, which may overlap what has been taken in before.
    pub fn take_in(&mut self, history: History) {
        self.read_until = self.read_until.max(history.newest);
        for step in &history.steps {
            if let Step::Said(speech) = step {
                let wanted = speech.rules.iter().filter(|rule| !self.unpinned.contains(&stored::digest(&rule.text)));
                self.rules.extend(wanted.cloned());
            }
        }
        self.keep_last_mentions();
        self.task.take_in(history);
    }

    /// A rule that is said again moves to the end, where it outranks an earlier withdrawal.
    fn keep_last_mentions(&mut self) {
        let pinned: HashSet<_> = self.rules.iter().filter(|rule| rule.pinned).map(|rule| rule.text.clone()).collect();
        let mut seen = HashSet::new();
        self.rules.reverse();
        self.rules.retain(|rule| seen.insert(rule.text.clone()));
        self.rules.reverse();
        self.rules.iter_mut().for_each(|rule| rule.pinned = pinned.contains(&rule.text));

        let surplus: HashSet<_> = self.by_rank().into_iter().skip(MAX_RULES).collect();
        let mut indexes = 0..;
        self.rules.retain(|_| indexes.next().is_some_and(|index| !surplus.contains(&index)));
        self.forgotten_rules = self.forgotten_rules.max(surplus.len());
    }

    /// The rules' indexes, from the one most worth keeping.
    pub fn by_rank(&self) -> Vec<usize> {
        let mut indexes: Vec<_> = (0..self.rules.len()).rev().collect();
        indexes.sort_by(|left, right| self.rules[*right].rank().total_cmp(&self.rules[*left].rank()));
        indexes
    }

    /// Pins the rule with this number, or else adds this text as a pinned rule.
    pub fn pin(&mut self, rule: &str) -> Result<Rule> {
        if self.replaced_by.is_some() {
            *self = Self::new(&self.session_key);
        }
        if rule.parse::<usize>().is_ok() {
            let index = self.find(rule)?;
            self.rules[index].pinned = true;
            return Ok(self.rules[index].clone());
        }
        if !(1..=MAX_PIN_CHARS).contains(&rule.chars().count()) {
            let problem = Diagnostic::new(format!("a rule must have 1 to {MAX_PIN_CHARS} characters"));
            return Err(problem.fix("pin a long text as several rules"));
        }
        let rule = Rule { text: redact::mask(rule).into(), score: 0.0, from: None, pinned: true };
        self.unpinned.retain(|digest| *digest != stored::digest(&rule.text));
        self.rules.push(rule.clone());
        self.keep_last_mentions();
        Ok(rule)
    }

    /// Takes a rule out for the rest of the conversation, whether it was pinned or found.
    pub fn unpin(&mut self, rule: &str) -> Result<Rule> {
        let rule = self.rules.remove(self.find(rule)?);
        self.unpinned.push(stored::digest(&rule.text));
        Ok(rule)
    }

    /// The index of the rule with this number, this text, or this part of a text.
    fn find(&self, wanted: &str) -> Result<usize> {
        let with = |test: &dyn Fn(usize, &str) -> bool| -> Vec<usize> {
            (0..self.rules.len()).filter(|index| test(*index, &self.rules[*index].text)).collect()
        };
        let matches = match (wanted.parse::<usize>(), with(&|_, text| text == wanted)) {
            (Ok(number), _) => with(&|index, _| index + 1 == number),
            (_, exact) if exact.is_empty() => with(&|_, text| !wanted.is_empty() && text.contains(wanted)),
            (_, exact) => exact,
        };
        match matches[..] {
            [index] => Ok(index),
            _ => Err(Diagnostic::new(format!("`{wanted}` matches {} rules", matches.len()))
                .fix("give a rule's number from `clawhooks guardian show`")),
        }
    }
}

/// The snapshots, one for each session key.
pub struct Store(SessionFiles);

impl Store {
    const FOLDER: &str = "guardian";

    pub fn new(places: &Places) -> Self {
        Self(SessionFiles::on_disk(places.own(Self::FOLDER)))
    }

    /// The store for the event's session, which for an incognito one is in memory.
    pub fn of(event: &Event, cx: &Context) -> Self {
        Self(cx.session_files(event, Self::FOLDER))
    }

    pub fn load(&self, session_key: &str) -> Result<Option<Snapshot>> {
        self.0.load(session_key)
    }

    /// Every snapshot, or why it cannot be read.
    pub fn all(&self) -> Result<Vec<Result<Snapshot>>> {
        let paths = files::list_dir(self.0.dir())?.into_iter().filter(|path| files::file_name(path).ends_with(".json"));
        Ok(paths.filter_map(|path| Snapshot::load(&path).transpose()).collect())
    }

    /// Changes a snapshot, or a new one, while no other process can. An error saves nothing.
    pub fn update<T>(&self, session_key: &str, change: impl FnOnce(&mut Snapshot) -> Result<T>) -> Result<T> {
        self.0.update(session_key, |stored| {
            let snapshot = stored.get_or_insert_with(|| Snapshot::new(session_key));
            let result = change(snapshot)?;
            snapshot.saved_at = Utc::now();
            Ok(result)
        })
    }

    /// Deletes a session's snapshot, and says whether there was one.
    pub fn remove(&self, session_key: &str) -> Result<bool> {
        let existed = self.0.remove::<Snapshot>(session_key)?;
        files::remove(&stored::session_file(self.0.dir(), session_key).with_extension("unreadable"))?;
        Ok(existed)
    }

    /// Deletes a snapshot whose conversation ended at a time before `watched_since`.
    pub fn remove_if_ended(&self, session_key: &str, watched_since: DateTime<Utc>, cx: &Context) -> Result<()> {
        match self.load(session_key) {
            Ok(Some(snapshot)) if snapshot.saved_at < watched_since && snapshot.has_missed_a_reset(cx) => {
                self.remove(session_key).map(drop)
            }
            _ => Ok(()),
        }
    }

    pub fn remove_unused(&self, days: usize) -> Result<()> {
        stored::remove_older_than(self.0.dir(), Duration::from_secs((days as u64).saturating_mul(24 * 3600)))
    }
}
