//! At each prompt: hears the rules in it, and gives the model the restore.

use std::path::Path;

use super::{capture, restore};
use crate::base::diagnostic::Result;
use crate::base::language::Text;
use crate::base::redact;
use crate::builtin::rules::place::{notice, rule_store_of};
use crate::builtin::rules::task::{Phase, Task, TaskSnapshot, TaskText};
use crate::builtin::rules::{Rule, RuleStore, Rulebook, Speech};
use crate::model::consent::Waiting;
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::Scope;

/// The rules after a prompt, and the owner's lines in it.
pub struct Heard {
    pub book: Rulebook,
    /// `None` if the message was off the record.
    pub lines: Option<Vec<Rule>>,
}

/// What cannot be written is a warning, since a full disk must not cost the model its rules.
pub fn before_prompt(event: &mut Event, cx: &Context, max_chars: usize) -> Result<Heard> {
    let rule_store = rule_store_of(event, cx);
    let scope = Scope::Session(&rule_store.session_key);
    let load = || {
        Ok((
            rule_store.load()?,
            rule_store.store.load::<TaskSnapshot>(scope)?,
        ))
    };
    let (mut book, snapshot) = load().or_else(|_: crate::Diagnostic| {
        capture::at_compaction(event, cx, None).and_then(|_| load())
    })?;
    let session = cx.session(event);
    let conversation = format!("{} {}", event.session_key, session.id.unwrap_or_default());

    let lines = hear(&rule_store, &mut book, &conversation, event, cx);
    let has_new_rule = lines.iter().flatten().any(Rule::lasts);
    let heard = Heard {
        book: book.clone(),
        lines,
    };
    book.retain(|rule| rule.fresh_in.as_ref() != Some(&conversation));

    let is_due = |snapshot: &TaskSnapshot| {
        snapshot.task_due && !event.is_upkeep() && event.session_key == rule_store.session_key
    };
    let snapshot =
        snapshot.filter(|snapshot| is_due(snapshot) && capture::continues(snapshot, event, cx));
    let held = snapshot.as_ref().map(|_| {
        rule_store
            .store
            .get::<Waiting>(scope)
            .unwrap_or_default()
            .calls(event)
    });
    let root = event.context.str("project").map_or_else(
        || cx.config().workspace_of(event),
        |project| Path::new(project).into(),
    );
    let no_task = Task::default();
    let task = snapshot
        .as_ref()
        .map_or(&no_task, |snapshot| &snapshot.task);
    let restore = restore::compose(
        &book,
        TaskText::new(task, &held.unwrap_or_default(), &root, max_chars),
        max_chars,
    );
    if session.speaker.leads() && (snapshot.is_some() || has_new_rule) {
        event
            .messages
            .extend(notice(Text::RulesCut, &restore.cut, event, cx));
    }
    if let Some(rules) = restore.rules {
        event.inject_lasting(rules);
    }
    if let Some(task) = restore.task {
        event.inject(task);
    }
    if let Some(Err(problem)) =
        snapshot.map(|snapshot| rule_store.save_snapshot(given(snapshot, event, cx)))
    {
        event.warn(format!("the task state will be given again: {problem}"));
    }
    Ok(heard)
}

/// Takes the owner's message into the book, and gives its lines. Most change nothing, and write nothing.
fn hear(
    rule_store: &RuleStore,
    book: &mut Rulebook,
    conversation: &str,
    event: &mut Event,
    cx: &Context,
) -> Option<Vec<Rule>> {
    let session = cx.session(event);
    let Some(words) = cx
        .words(event)
        .filter(|words| session.speaker.leads() && !words.starts_with("/rules"))
    else {
        return Some(Vec::new());
    };
    let from = session
        .in_group
        .then(|| redact::excerpt(event.context.str("senderName").unwrap_or("owner"), 40));
    let speech = Speech::new(&words, from, Some(event.timestamp));
    let take_in = |book: &mut Rulebook| {
        if book.withholds(&words) {
            return None;
        }
        let lines = book.hear(&speech, Some(conversation));
        book.forget_surplus();
        Some(lines)
    };
    let before = book.clone();
    let lines = take_in(book);
    let has_same_rules = book
        .rules
        .iter()
        .map(|rule| &rule.id)
        .eq(before.rules.iter().map(|rule| &rule.id));
    if (!has_same_rules || before.awaits_next_turn() || book.awaits_next_turn())
        && let Err(problem) = rule_store.update(take_in)
    {
        event.warn(format!(
            "the rules of this message were not saved: {problem}"
        ));
    }
    if lines.is_some() {
        event.messages.extend(notice(
            Text::RulesEnded,
            &book.lost_since(&before),
            event,
            cx,
        ));
    }
    lines
}

/// The snapshot once its task has gone into a prompt.
fn given(mut snapshot: TaskSnapshot, event: &Event, cx: &Context) -> TaskSnapshot {
    // A scheduled job may run under an id of its own, which says nothing about the conversation.
    if matches!(event.context.str("trigger"), None | Some("user")) {
        snapshot.session_id = cx.session(event).id.or(snapshot.session_id);
    }
    if snapshot.phase == Phase::Compacting {
        snapshot.phase = Phase::Uncompacted;
    }
    TaskSnapshot {
        task_due: false,
        ..snapshot
    }
}
