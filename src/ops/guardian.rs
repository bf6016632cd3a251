//! Shows and corrects what compact-guardian keeps.

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::{Value, json};

use super::installation::Installation;
use super::journal;
use crate::builtin::compact_guardian::corrections::{Corrections, numbered};
use crate::builtin::compact_guardian::rule::{Reason, Rule};
use crate::builtin::compact_guardian::snapshot::Snapshot;
use crate::builtin::compact_guardian::store::Store;
use crate::builtin::compact_guardian::{BUILTIN, CompactGuardianSettings, restore};
use crate::config::Settings;
use crate::diagnostic::{Diagnostic, Result};
use crate::event::Event;
use crate::hook::Context;
use crate::hosts::openclaw::OpenClaw;

/// The result of [`show`].
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Kept {
    /// By key.
    pub sessions: Vec<KeptSession>,
    /// The snapshots that cannot be read.
    pub problems: Vec<Diagnostic>,
}

/// What is kept of one conversation.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct KeptSession {
    /// The session's key.
    pub session_key: String,
    /// `None` if only its agent's pins hold in it.
    pub saved_at: Option<DateTime<Utc>>,
    /// Its own rules, oldest first, and then its agent's pins.
    pub rules: Vec<KeptRule>,
    /// Where the work stood.
    pub task: Value,
    /// Whether another conversation has taken its place.
    pub ended: bool,
    /// Whether the model has yet to be given the task.
    pub task_due: bool,
    /// Why the host's model picked no rules at the last compaction, if it was asked.
    pub review_problem: Option<String>,
    /// The texts for the model.
    pub restore: RestoreText,
}

/// The texts for the model.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct RestoreText {
    /// What every prompt is given.
    pub rules: Option<String>,
    /// What one prompt is given.
    pub task: Option<String>,
}

/// One numbered rule.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct KeptRule {
    /// What [`pin`] and [`unpin`] know it by.
    pub number: usize,
    /// The owner's words.
    pub text: String,
    /// The local scorer's score.
    pub score: f32,
    /// Who said it, in a group.
    pub from: Option<String>,
    /// Whether it is pinned, here or for the agent.
    pub pinned: bool,
    /// Whether it is pinned for all of the agent's conversations.
    pub always: bool,
    /// Why it is there, in a few words.
    pub why: String,
    /// Whether it fits in `maxChars`.
    pub included: bool,
}

/// The result of [`pin`] and [`unpin`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Changed {
    /// The rule.
    pub text: String,
    /// What the operator should also know.
    pub notes: Vec<String>,
}

/// The key of the agent's main session.
pub fn main_session(installation: &Installation) -> String {
    format!("agent:{}:main", installation.agent_id)
}

/// What is kept of one session, or of all.
pub fn show(installation: &Installation, session_key: Option<&str>) -> Result<Kept> {
    let default_key = session_key.map_or_else(|| main_session(installation), Into::into);
    let store = open(installation, &default_key)?;
    let snapshots = match session_key {
        Some(key) => Vec::from_iter(store.load(key).transpose()),
        None => store.all()?,
    };
    let mut kept = Kept::default();
    for snapshot in snapshots {
        match snapshot {
            Ok(snapshot) => kept
                .sessions
                .push(describe(installation, &store, &snapshot)?),
            Err(problem) => kept.problems.push(problem),
        }
    }
    if !kept
        .sessions
        .iter()
        .any(|session| session.session_key == default_key)
    {
        let unsaved = describe(installation, &store, &Snapshot::new(&default_key))?;
        if !unsaved.rules.is_empty() {
            kept.sessions.push(KeptSession {
                saved_at: None,
                ..unsaved
            });
        }
    }
    kept.sessions
        .sort_by(|left, right| left.session_key.cmp(&right.session_key));
    Ok(kept)
}

/// Pins a new text, or the rule with this number. With `always` it holds in every conversation of the
/// session's agent with its owner.
pub fn pin(
    installation: &Installation,
    session_key: &str,
    rule: &str,
    always: bool,
) -> Result<Changed> {
    let store = open(installation, session_key)?;
    let mut notes = Vec::new();
    if !installation
        .inventory()
        .running()
        .any(|found| found.name() == BUILTIN.name)
    {
        notes.push(format!(
            "It has no effect until you run `clawhooks enable {}`.",
            BUILTIN.name
        ));
    }
    match store.load(session_key) {
        _ if always => {}
        Ok(None) if !session_key.starts_with("agent:") => {
            notes.push(format!(
                "Check that key: OpenClaw's look like {}.",
                main_session(installation)
            ));
        }
        Ok(Some(known)) if known.replaced_by.is_some() => {
            notes.push(
                "The rules of its earlier conversation, which has ended, were dropped.".into(),
            );
        }
        _ => {}
    }
    let agent = agent_of(installation, session_key);
    let corrections = Corrections {
        store: &store,
        session_key,
        agent: Some(&agent),
    };
    let pinned = if always {
        corrections.pin_always(&agent, rule.trim())
    } else {
        corrections.pin(rule.trim())
    };
    let text = pinned??.text;
    journal::add(&installation.config, "pin", None)?;
    Ok(Changed { text, notes })
}

/// Takes out the rule with this number or this part of a text, also if it is pinned for the agent.
pub fn unpin(installation: &Installation, session_key: &str, rule: &str) -> Result<Changed> {
    let store = open(installation, session_key)?;
    let agent = agent_of(installation, session_key);
    let corrections = Corrections {
        store: &store,
        session_key,
        agent: Some(&agent),
    };
    let text = corrections.unpin(rule.trim())??.text;
    journal::add(&installation.config, "unpin", None)?;
    Ok(Changed {
        text,
        notes: Vec::new(),
    })
}

/// Deletes a session's snapshot, and says whether there was one. The agent's pins stay.
pub fn clear(installation: &Installation, session_key: &str) -> Result<bool> {
    open(installation, session_key)?.remove(session_key)
}

/// The store, without the session's snapshot if its conversation has ended unseen.
fn open(installation: &Installation, session_key: &str) -> Result<Store> {
    let cx = Context::new(installation.config.clone()).with_adapter(OpenClaw::default());
    let store = Store::new(installation.config.places());
    store.remove_if_ended(session_key, Utc::now(), &cx)?;
    Ok(store)
}

fn agent_of(installation: &Installation, session_key: &str) -> String {
    let event = Event::new("session", session_key);
    if event.agent_id().is_some() {
        installation.config.agent_of(&event)
    } else {
        installation.agent_id.clone()
    }
}

fn describe(
    installation: &Installation,
    store: &Store,
    snapshot: &Snapshot,
) -> Result<KeptSession> {
    let settings =
        CompactGuardianSettings::read(&mut Settings::of_entry(&installation.config, BUILTIN.name));
    let agent_pins = store.agent_pins(&agent_of(installation, &snapshot.session_key))?;
    let restore = restore::compose(snapshot, &agent_pins, settings.max_chars);
    let all = numbered(&snapshot.book.rules, &agent_pins);
    let mut rules = Vec::new();
    for (index, rule) in all.iter().enumerate() {
        let always = agent_pins.iter().any(|pin| pin.id == rule.id);
        rules.push(KeptRule {
            number: index + 1,
            text: rule.text.clone(),
            score: rule.score,
            from: rule.from.clone(),
            pinned: rule.pinned || always,
            always,
            why: if always {
                "pinned for every conversation".into()
            } else {
                why(rule, &all)
            },
            included: !restore.cut.contains(&rule.id),
        });
    }
    Ok(KeptSession {
        session_key: snapshot.session_key.clone(),
        saved_at: Some(snapshot.saved_at),
        rules,
        task: json!(snapshot.task),
        ended: snapshot.replaced_by.is_some(),
        task_due: snapshot.task_due,
        review_problem: snapshot.review_problem.clone(),
        restore: RestoreText {
            rules: restore.rules,
            task: restore.task,
        },
    })
}

fn why(rule: &Rule, all: &[&Rule]) -> String {
    if rule.pinned {
        return "pinned for this session".into();
    }
    if let Some(index) = all
        .iter()
        .position(|earlier| rule.amends.contains(&earlier.id))
    {
        return format!("changes rule {}", index + 1);
    }
    match rule.reason {
        Reason::Plain => "plainly worded".into(),
        _ if rule.picked => "picked by the model".into(),
        _ => "scored as a likely rule".into(),
    }
}
