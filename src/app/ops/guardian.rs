//! Shows and corrects what compact-guardian keeps.

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::installation::Installation;
use super::journal;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::language::Language;
use crate::builtin::rules::guardian::restore::{self, Restore};
use crate::builtin::rules::guardian::{BUILTIN, CompactGuardianSettings};
use crate::builtin::rules::task::{Task, TaskSnapshot, TaskText};
use crate::builtin::rules::{Rule, RuleStore, is_enforcing, main_chat};
use crate::hosts::project::Project;
use crate::model::config::Settings;
use crate::model::event::Event;
use crate::model::store::{Scope, Store};

/// The result of [`show`].
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Kept {
    /// By key.
    pub sessions: Vec<KeptSession>,
    /// The files that cannot be read.
    pub problems: Vec<Diagnostic>,
}

/// What is kept of one conversation.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct KeptSession {
    /// The session's key.
    pub session_key: String,
    /// When it was last compacted.
    pub saved_at: Option<DateTime<Utc>>,
    /// Its own rules, oldest first, and then its agent's.
    pub rules: Vec<KeptRule>,
    pub(crate) task: Task,
    /// Whether the model has yet to be given the task.
    pub task_due: bool,
    /// Why the host's model picked no rules at the last compaction, if it was asked.
    pub review_problem: Option<String>,
    pub(crate) restore: Restore,
}

/// One numbered rule.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct KeptRule {
    /// What [`pin`] and [`unpin`] know it by.
    pub number: usize,
    /// The owner's words.
    pub text: String,
    /// Who said it, in a group.
    pub from: Option<String>,
    /// Whether it is pinned, here or for the agent.
    pub pinned: bool,
    /// Whether it holds in all of the agent's conversations.
    pub always: bool,
    /// Why it is there, in a few words.
    pub why: String,
    /// What the guard enforces it as. `None` if it is only advice.
    pub enforced: Option<String>,
    /// Whether it fits in `maxChars`.
    pub included: bool,
}

/// The result of [`pin`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Pinned {
    /// The rule.
    pub text: String,
    /// What the operator should also know.
    pub notes: Vec<String>,
}

/// The key of the agent's main session.
pub fn main_session(installation: &Installation) -> String {
    main_chat(&installation.agent_id)
}

/// What is kept of one session, of one agent's, or of all.
pub fn show(
    installation: &Installation,
    agent: Option<&str>,
    session_key: Option<&str>,
) -> Result<Kept> {
    let mut kept = Kept::default();
    let mut keys = vec![session_key.map_or_else(|| main_session(installation), Into::into)];
    if session_key.is_none() {
        keys.extend(RuleStore::session_keys(
            &Store::new(installation.config.places()),
            &mut kept.problems,
        )?);
    }
    if session_key.is_none() {
        keys.extend(
            [
                installation.config.agent_ids(),
                installation.config.project_ids(),
            ]
            .concat()
            .iter()
            .map(|id| main_chat(id)),
        );
        keys.retain(|key| {
            agent.is_none_or(|agent| rule_store(installation, key).agent.as_deref() == Some(agent))
        });
    }
    keys.sort();
    keys.dedup();
    for key in keys {
        match describe(installation, &key) {
            Ok(session) if session.rules.is_empty() && session.saved_at.is_none() => {}
            Ok(session) => kept.sessions.push(session),
            Err(problem) if kept.problems.contains(&problem) => {}
            Err(problem) => kept.problems.push(problem),
        }
    }
    Ok(kept)
}

/// Pins a new text, or the rule with this number. With `always` it holds in every conversation of the
/// session's agent with its owner.
pub fn pin(
    installation: &Installation,
    session_key: &str,
    rule: &str,
    always: bool,
) -> Result<Pinned> {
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
    if !always
        && !session_key.starts_with("agent:")
        && describe(installation, session_key)?.saved_at.is_none()
    {
        notes.push(format!(
            "Check that key: most look like {}.",
            main_session(installation)
        ));
    }
    if let Some(dir) = &installation.project {
        Project::of(dir).make_workspace(installation.config.places())?;
    }
    let text = rule_store(installation, session_key)
        .pin(rule.trim(), always)?
        .text;
    journal::add(&installation.config, "pin", None)?;
    Ok(Pinned { text, notes })
}

/// Takes out the rule with this number or this part of a text, also if it is the agent's. Gives its text.
pub fn unpin(installation: &Installation, session_key: &str, rule: &str) -> Result<String> {
    let text = rule_store(installation, session_key)
        .unpin(rule.trim())?
        .text;
    journal::add(&installation.config, "unpin", None)?;
    Ok(text)
}

/// Deletes a session's rules and snapshot, and says whether there were any. The agent's rules stay.
pub fn clear(installation: &Installation, session_key: &str) -> Result<bool> {
    rule_store(installation, session_key).clear()
}

fn rule_store(installation: &Installation, session_key: &str) -> RuleStore {
    let (config, event) = (&installation.config, Event::new("session", session_key));
    let agent = if event.agent_id().is_some() {
        config.agent_of(&event)
    } else {
        installation.agent_id.clone()
    };
    RuleStore {
        store: Store::new(config.places()),
        session_key: session_key.into(),
        in_project: config.project_ids().contains(&agent),
        agent: Some(agent),
        is_scripted: false,
    }
}

fn describe(installation: &Installation, session_key: &str) -> Result<KeptSession> {
    let max_chars =
        CompactGuardianSettings::read(&mut Settings::of_entry(&installation.config, BUILTIN.name))
            .max_chars;
    let rule_store = rule_store(installation, session_key);
    let (book, snapshot) = (
        rule_store.load()?,
        rule_store
            .store
            .load::<TaskSnapshot>(Scope::Session(session_key))?,
    );
    let saved_at = snapshot.as_ref().map(|snapshot| snapshot.saved_at);
    let TaskSnapshot {
        task,
        task_due,
        review_problem,
        workspace,
        ..
    } = snapshot.unwrap_or_default();
    let restore = restore::compose(
        &book,
        TaskText::new(&task, &[], &workspace.unwrap_or_default(), max_chars),
        max_chars,
    );
    let all = book.numbered();
    let stopped_by = |rule: &Rule| {
        let calls: Vec<_> = rule
            .checks()
            .iter()
            .map(|check| check.calls_in_words(Language::En))
            .collect();
        (!calls.is_empty() && is_enforcing(&installation.config)).then(|| calls.join("; "))
    };
    let numbered = |(index, rule): (usize, &&Rule)| KeptRule {
        number: index + 1,
        text: rule.text.clone(),
        from: rule.from.clone(),
        pinned: rule.pinned,
        always: rule.is_shared,
        why: why(rule, &all),
        enforced: stopped_by(rule),
        included: restore.cut.iter().all(|cut| cut.id != rule.id),
    };
    let rules = all.iter().enumerate().map(numbered).collect();
    Ok(KeptSession {
        session_key: session_key.into(),
        saved_at,
        rules,
        task,
        task_due,
        review_problem,
        restore,
    })
}

fn why(rule: &Rule, all: &[&Rule]) -> String {
    match all
        .iter()
        .position(|earlier| rule.amends.contains(&earlier.id))
    {
        _ if rule.pinned && rule.is_shared => "pinned for every conversation".into(),
        _ if rule.pinned => "pinned for this session".into(),
        Some(index) => format!("changes rule {}", index + 1),
        None if rule.picked => "picked by the model".into(),
        None => "plainly worded".into(),
    }
}
