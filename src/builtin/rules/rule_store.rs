//! Where rules are kept: one book for each session, and one for each agent. Neither expires.

use std::time::Duration;

use chrono::Utc;
use serde::{Deserialize, Serialize};

use super::rule::{MAX_PIN_CHARS, Rule};
use super::rulebook::{Rulebook, keep_last};
use super::wording;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files;
use crate::base::language::{Language, Text};
use crate::builtin::rules::task::TaskSnapshot;
use crate::model::store::{Reached, Scope, Store, Stored};

const MAX_DROPPED: usize = 500;

/// Version 1 held only a copy of the pins.
#[derive(Default, Serialize, Deserialize)]
struct SessionBook(Rulebook);

#[derive(Default, Serialize, Deserialize)]
struct AgentBook(Rulebook);

/// Up to version 2, a session's rules were in its snapshot.
#[derive(Serialize, Deserialize)]
struct OldSnapshot {
    version: u32,
    #[serde(flatten)]
    book: Rulebook,
}

impl Stored for SessionBook {
    const NAME: &str = "guardian-pins";
    const VERSION: u32 = 3;
    const QUOTES_CONVERSATION: bool = true;

    fn forget(&mut self, is_forgotten: &dyn Fn(&str) -> bool) -> usize {
        forget_in(&mut self.0, is_forgotten)
    }
}

impl Stored for AgentBook {
    const NAME: &str = "guardian-always";
    const IS_PER_AGENT: bool = true;
    const VERSION: u32 = 3;

    fn forget(&mut self, is_forgotten: &dyn Fn(&str) -> bool) -> usize {
        forget_in(&mut self.0, is_forgotten)
    }
}

impl Stored for OldSnapshot {
    const NAME: &str = TaskSnapshot::NAME;
    const VERSION: u32 = TaskSnapshot::VERSION;
}

fn forget_in(book: &mut Rulebook, is_forgotten: &dyn Fn(&str) -> bool) -> usize {
    let before = book.rules.len();
    book.retain(|rule| !is_forgotten(&rule.text));
    before - book.rules.len()
}

/// The rules that hold in one session: its own, and its agent's.
#[derive(Clone)]
pub struct RuleStore {
    pub store: Store,
    pub session_key: String,
    /// `None` where the agent's rules may be neither seen nor changed.
    pub agent: Option<String>,
    /// The agent is a project, which takes over each rule that is meant to outlast the session.
    pub in_project: bool,
    /// A script speaks in the session, so no rule of it outlasts it.
    pub is_scripted: bool,
}

/// Why a pin or its removal did not happen.
#[derive(Debug)]
pub enum CorrectionError {
    /// The text or the number names this many rules, and not one.
    Matches(usize),
    /// The rule that was shown with that number is no longer in force.
    Ended,
    NothingToRestore,
    TooLong,
    Store(Diagnostic),
}

impl From<Diagnostic> for CorrectionError {
    fn from(problem: Diagnostic) -> Self {
        Self::Store(problem)
    }
}

impl From<CorrectionError> for Diagnostic {
    fn from(error: CorrectionError) -> Self {
        match error {
            CorrectionError::Matches(count) => Self::new(format!("that matches {count} rules"))
                .fix("give a rule's number from the list"),
            CorrectionError::Ended => Self::new(Language::En.say(Text::RuleHasEnded)),
            CorrectionError::NothingToRestore => {
                Self::new(Language::En.say(Text::NothingToRestore))
            }
            CorrectionError::TooLong => {
                Self::new(format!("a rule must have 1 to {MAX_PIN_CHARS} characters"))
                    .fix("pin a long text as several rules")
            }
            CorrectionError::Store(problem) => problem,
        }
    }
}

impl RuleStore {
    /// Both books as one, the agent's rules first.
    pub fn load(&self) -> Result<Rulebook> {
        let scope = Scope::Session(&self.session_key);
        let own = match old_book(&self.store, &self.session_key) {
            Some(old) => old,
            None => self.store.get::<SessionBook>(scope)?.0,
        };
        let shared = self
            .agent
            .as_deref()
            .map(|agent| self.store.get::<AgentBook>(Scope::Agent(agent)))
            .transpose()?;
        Ok(merged(own, &shared.unwrap_or_default().0))
    }

    /// Changes the rules while no other process can.
    pub fn update<T>(&self, change: impl FnOnce(&mut Rulebook) -> T) -> Result<T> {
        migrate(&self.store, &self.session_key)?;
        let mut own = self
            .store
            .lock::<SessionBook>(Scope::Session(&self.session_key))?;
        // A full disk may refuse the agent's lock. Its rules then stay as they are, and new ones stay in the session.
        let mut shared = self
            .agent
            .as_deref()
            .map(|agent| self.store.lock::<AgentBook>(Scope::Agent(agent)))
            .transpose();
        let before = match &mut shared {
            Ok(Some(record)) => record.value.take().unwrap_or_default().0,
            _ => Rulebook::default(),
        };
        let mut book = merged(own.value.take().unwrap_or_default().0, &before);
        let result = change(&mut book);
        book.dropped.clear();
        if let Ok(Some(record)) = &mut shared {
            let (mut rest, is_private) = (book.clone(), own.stays_in_memory() || self.is_scripted);
            let after = self.take_shared(&mut rest, before, is_private);
            record.value = (!after.is_blank()).then_some(AgentBook(after));
            shared = record.save().map(|()| None).inspect(|_| book = rest);
        }
        own.value = (!book.is_blank()).then_some(SessionBook(book));
        own.save().and(shared).map(|_| result)
    }

    /// Moves the agent's rules out of `book`. Nothing that was said in private joins them.
    fn take_shared(&self, book: &mut Rulebook, before: Rulebook, is_private: bool) -> Rulebook {
        let mut after = Rulebook::default();
        after.dropped = before.dropped;
        for mut rule in std::mem::take(&mut book.rules) {
            let amends_shared = after
                .rules
                .iter()
                .any(|shared| rule.amends.contains(&shared.id));
            let is_promoted = self.in_project
                && !is_private
                && ((rule.picked && !wording::is_for_now(&rule.text))
                    || rule.is_for_good()
                    || amends_shared);
            if !rule.is_shared && !is_promoted {
                book.rules.push(rule);
                continue;
            }
            if !rule.is_from_earlier_session() {
                book.shared_places.push((rule.id.clone(), rule.place));
            }
            rule.place = (0, after.rules.len());
            after.rules.push(rule);
        }
        let gone = before
            .rules
            .iter()
            .filter(|old| after.rules.iter().all(|rule| rule.id != old.id));
        after.dropped.extend(
            gone.map(|old| (old.id.clone(), Utc::now()))
                .filter(|_| self.in_project),
        );
        keep_last(&mut after.dropped, MAX_DROPPED);
        after
    }

    /// Pins the rule with this number, or else this text. With `always` it becomes the agent's.
    pub fn pin(&self, wanted: &str, always: bool) -> Result<Rule, CorrectionError> {
        let is_number = wanted.parse::<usize>().is_ok();
        let rule = if is_number {
            self.find(wanted)?
        } else {
            Rule::pin(wanted).ok_or(CorrectionError::TooLong)?
        };
        let rule = Rule {
            pinned: true,
            is_shared: rule.is_shared || always,
            fresh_in: None,
            ..rule
        };
        self.correct(|book| {
            match book
                .rules
                .iter_mut()
                .find(|own| own.id == rule.id && is_number)
            {
                Some(own) => *own = rule.clone(),
                None => book.pin(rule.clone()),
            }
        })?;
        Ok(rule)
    }

    /// Takes out the rule with this number, this text, or this part of a text.
    pub fn unpin(&self, wanted: &str) -> Result<Rule, CorrectionError> {
        let rule = self.find(wanted)?;
        self.correct(|book| book.unpin(&rule.id))?;
        Ok(rule)
    }

    /// The owner asked for this outright, so it is written even while notes are off.
    pub fn correct(&self, change: impl Fn(&mut Rulebook)) -> Result<()> {
        let private = self
            .store
            .notes_off(&self.session_key)
            .is_off()
            .then(|| self.load())
            .transpose()?;
        Self {
            store: self.store.despite_notes_off(),
            ..self.clone()
        }
        .update(&change)?;
        // Writing it has dropped the copy in memory.
        private.map_or(Ok(()), |private| {
            self.update(|book| {
                *book = private;
                change(book)
            })
        })
    }

    fn find(&self, wanted: &str) -> Result<Rule, CorrectionError> {
        let book = self.load()?;
        let rules = book.numbered();
        Ok(rules[index_of(wanted, rules.iter().map(|rule| rule.text.as_str()))?].clone())
    }

    /// Writes the session's snapshot. An older one also holds rules, which are moved out first.
    pub fn save_snapshot(&self, snapshot: TaskSnapshot) -> Result<()> {
        migrate(&self.store, &self.session_key)?;
        self.store.save(Scope::Session(&self.session_key), snapshot)
    }

    pub fn drop_snapshot(&self) -> Result<()> {
        migrate(&self.store, &self.session_key)?;
        self.store
            .take::<TaskSnapshot>(Scope::Session(&self.session_key))
            .map(drop)
    }

    /// Deletes the session's own rules and its snapshot, and says whether there were any.
    pub fn clear(&self) -> Result<bool> {
        let (store, scope) = (
            self.store.despite_notes_off(),
            Scope::Session(&self.session_key),
        );
        Ok(store.take::<SessionBook>(scope)?.is_some()
            | store.take::<TaskSnapshot>(scope)?.is_some())
    }

    /// The keys of the sessions that have rules of their own. What cannot be read is added to `problems`.
    pub fn session_keys(store: &Store, problems: &mut Vec<Diagnostic>) -> Result<Vec<String>> {
        let books = store
            .all::<SessionBook>()?
            .into_iter()
            .map(|found| found.map(|(key, _)| key));
        let snapshots = store
            .all::<OldSnapshot>()?
            .into_iter()
            .map(|found| found.map(|(key, _)| key));
        let mut keys: Vec<_> = books
            .chain(snapshots)
            .filter_map(|key| key.map_err(|problem| problems.push(problem)).ok()?)
            .collect();
        keys.sort();
        keys.dedup();
        Ok(keys)
    }

    /// Gives one agent's rules to another.
    pub fn merge_agents(store: &Store, from: &str, to: &str) -> Result<()> {
        let AgentBook(moved) = store.get(Scope::Agent(from))?;
        store.update(Scope::Agent(to), |AgentBook(book)| {
            let new: Vec<_> = moved
                .rules
                .into_iter()
                .filter(|rule| book.rules.iter().all(|known| known.id != rule.id))
                .collect();
            book.rules.extend(new);
        })?;
        store.take::<AgentBook>(Scope::Agent(from)).map(drop)
    }

    pub fn copy_session(store: &Store, from: &str, to: &str) -> Result<()> {
        migrate(store, from)?;
        store.copy::<SessionBook>(Scope::Session(from), Scope::Session(to))
    }

    /// Deletes the snapshots that have not been written for `limit`. The rules in an older one stay.
    pub fn sweep_snapshots(store: &Store, limit: Duration) -> Result<()> {
        for path in store.stale::<TaskSnapshot>(limit) {
            if let Some(key) = store.key_in::<TaskSnapshot>(&path) {
                migrate(store, &key)?;
            }
            files::remove(&path)?;
        }
        Ok(())
    }

    /// Drops forgotten rules from each book that `reaches` accepts, and counts them.
    pub fn forget(
        store: &Store,
        reaches: &Reached,
        is_forgotten: &dyn Fn(&str) -> bool,
        dry_run: bool,
    ) -> Result<usize> {
        for key in Self::session_keys(store, &mut Vec::new())? {
            migrate(store, &key)?;
        }
        Ok(store.forget::<SessionBook>(reaches, is_forgotten, dry_run)?
            + store.forget::<AgentBook>(reaches, is_forgotten, dry_run)?)
    }
}

/// The index of the rule with this number, these words, or this part of its words.
pub(super) fn index_of<'r>(
    wanted: &str,
    words: impl Iterator<Item = &'r str>,
) -> Result<usize, CorrectionError> {
    let mut rules: Vec<_> = words.enumerate().collect();
    if let Ok(number) = wanted.parse::<usize>() {
        rules.retain(|(index, _)| index + 1 == number);
    } else if rules.iter().any(|(_, words)| *words == wanted) {
        rules.retain(|(_, words)| *words == wanted);
    } else {
        rules.retain(|(_, words)| {
            !wanted.is_empty() && words.to_lowercase().contains(&wanted.to_lowercase())
        });
    }
    match rules[..] {
        [(index, _)] => Ok(index),
        _ => Err(CorrectionError::Matches(rules.len())),
    }
}

fn merged(mut own: Rulebook, shared: &Rulebook) -> Rulebook {
    let places = std::mem::take(&mut own.shared_places);
    own.dropped.clone_from(&shared.dropped);
    for (index, rule) in shared.rules.iter().enumerate() {
        let said_here = places
            .iter()
            .find(|(id, _)| *id == rule.id)
            .map(|(_, place)| *place);
        let own_copy = own.rules.extract_if(.., |own| own.id == rule.id).next();
        let place = said_here
            .or(own_copy.map(|copy| copy.place))
            .unwrap_or((0, index));
        own.rules.push(Rule {
            is_shared: true,
            place,
            ..rule.clone()
        });
    }
    own.rules.sort_by_key(|rule| rule.place);
    own
}

fn old_book(store: &Store, session_key: &str) -> Option<Rulebook> {
    let OldSnapshot { version, mut book } = store.load(Scope::Session(session_key)).ok()??;
    book.judge_again();
    (version < TaskSnapshot::VERSION).then_some(book)
}

/// Moves the rules out of an older snapshot. It must come before any change to that snapshot.
fn migrate(store: &Store, session_key: &str) -> Result<()> {
    let (store, scope) = (store.despite_notes_off(), Scope::Session(session_key));
    let Some(book) = old_book(&store, session_key) else {
        return Ok(());
    };
    store.save(scope, SessionBook(book))?;
    store.lock::<TaskSnapshot>(scope)?.save()
}
