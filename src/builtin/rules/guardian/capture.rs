//! Brings the rules and the snapshot up to date with the transcript, at a compaction or a reset.

use std::path::PathBuf;

use chrono::{TimeDelta, Utc};

use super::unread::Unread;
use crate::base::diagnostic::Result;
use crate::base::language::Text;
use crate::base::text::counted;
use crate::builtin::rules::place::{notice, rule_store_of};
use crate::builtin::rules::task::{Phase, TaskSnapshot, plans};
use crate::builtin::rules::{Review, Rule, RuleStore, Rulebook, wording};
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::Scope;

/// A second `compact:after` this soon, with nothing new to tell, reports the same compaction.
const REPEAT_WINDOW: TimeDelta = TimeDelta::minutes(1);

/// Makes the review to put to the host's model, from the rules and the lines just heard.
pub type MakeReview = fn(&Rulebook, Vec<Rule>) -> Option<Review>;

/// Whether the snapshot is of the event's conversation.
pub fn continues(snapshot: &TaskSnapshot, event: &Event, cx: &Context) -> bool {
    let is_after_compaction = match snapshot.phase {
        Phase::Compacting => true,
        Phase::Compacted(_) => snapshot.task_due,
        Phase::Uncompacted => false,
    };
    snapshot.is_of(
        cx.session(event).id.as_deref(),
        is_after_compaction || event.is("session:compact:after"),
    )
}

/// The snapshot so far, or a blank one if it is of another conversation or cannot be used.
fn known(rule_store: &RuleStore, event: &mut Event, cx: &Context) -> TaskSnapshot {
    match rule_store.load().and_then(|_| {
        rule_store
            .store
            .load(Scope::Session(&rule_store.session_key))
    }) {
        Ok(known) => known
            .filter(|known| continues(known, event, cx))
            .unwrap_or_default(),
        Err(problem) => {
            event.warn(format!("starting again from the transcript: {problem}"));
            TaskSnapshot::default()
        }
    }
}

/// Both compaction events do all of this, because either of them may be missing. It gives a review once
/// for each compaction. If the rules cannot be written, the task is still kept, and the other way round.
pub fn at_compaction(
    event: &mut Event,
    cx: &Context,
    make_review: Option<MakeReview>,
) -> Result<Option<Review>> {
    let rule_store = rule_store_of(event, cx);
    let mut snapshot = known(&rule_store, event, cx);
    let is_before = event.is("session:compact:before");
    let follows_before = snapshot.phase == Phase::Compacting;
    let mut parts = Vec::new();
    if !is_before && !follows_before && event.context.contains("conversation") {
        // The event shows only what survived. The host's store, if there is one, has the rest.
        let mut stored = event.clone();
        stored.context.remove("conversation");
        parts.push(Unread::since(snapshot.bookmark.as_deref(), &mut stored, cx));
    }
    parts.push(Unread::since(snapshot.bookmark.as_deref(), event, cx));

    let task_before = snapshot.task.clone();
    parts
        .iter()
        .for_each(|part| part.read_into_task(&mut snapshot.task));
    snapshot.workspace = event
        .context
        .str("workspaceDir")
        .map(PathBuf::from)
        .or(snapshot.workspace);
    snapshot.task.plans = plans::read(
        &snapshot
            .workspace
            .clone()
            .unwrap_or_else(|| cx.config().workspace_of(event)),
        event,
    );
    let is_repeat = match snapshot.phase {
        Phase::Compacted(at) => !is_before && (event.timestamp - at).abs() < REPEAT_WINDOW,
        _ => false,
    };
    let is_news = !is_repeat || snapshot.task != task_before;
    let is_reviewed = follows_before
        && (!is_before || (snapshot.review_id.is_some() && snapshot.task == task_before));
    let make_review = make_review.filter(|_| is_news && !is_reviewed);

    let review = rule_store.update(|book| {
        let heard = parts
            .iter()
            .flat_map(|part| part.read_into_book(book))
            .collect();
        book.rules.iter_mut().for_each(|rule| rule.fresh_in = None);
        event.note(format!("keeping {}", counted(book.rules.len(), "rule")));
        make_review.and_then(|make| make(book, heard))
    });
    if let Ok(review) = &review {
        snapshot.bookmark = parts
            .iter()
            .rev()
            .find_map(Unread::bookmark)
            .or(snapshot.bookmark);
        if make_review.is_some() {
            snapshot.review_id = review.as_ref().map(Review::id);
            snapshot.review_problem = review
                .as_ref()
                .map(|_| "it had not answered in time".into());
        }
    }
    snapshot.session_id = cx.session(event).id.or(snapshot.session_id);
    snapshot.saved_at = Utc::now();
    snapshot.task_due |= is_news;
    snapshot.phase = if is_before {
        Phase::Compacting
    } else {
        Phase::Compacted(event.timestamp)
    };
    let saved = rule_store.save_snapshot(snapshot);
    review.and_then(|review| saved.map(|()| review))
}

/// `/reset` clears a session's rules. Any other end keeps them, unless the session itself is over.
/// With `may_review`, it gives the lines that no model has seen and that may hold a rule.
pub fn at_reset(event: &mut Event, cx: &Context, may_review: bool) -> Result<Option<Review>> {
    let mut rule_store = rule_store_of(event, cx);
    let mut review = None;
    let is_off = rule_store.store.notes_off(&rule_store.session_key).is_off();
    if is_off {
        // What was said in private ends here, so only what is on the disk counts.
        rule_store.store = rule_store.store.despite_notes_off();
    } else if !event.is("command:reset") {
        let mut heard = read_latest(&rule_store, event, cx)?;
        if may_review {
            heard.retain(|line| {
                !line.lasts()
                    && wording::has_rule_word(&line.text)
                    && !wording::may_be_rule(&line.text)
            });
            review = Review::for_call(&rule_store.load()?, heard);
        }
        rule_store.update(|book| book.rules.iter_mut().for_each(|rule| rule.fresh_in = None))?;
    }
    let mut own = rule_store
        .load()
        .inspect_err(|problem| event.warn(problem))
        .unwrap_or_default()
        .rules;
    own.retain(|rule| !rule.is_shared && rule.lasts());
    if event.is("command:reset") {
        event
            .messages
            .extend(notice(Text::RulesEnded, &own, event, cx));
        return rule_store.clear().map(|_| None);
    }
    if rule_store.is_scripted {
        return Ok(None);
    }
    if rule_store.in_project {
        // The session may be resumed, so its records stay.
        return notice(Text::RulesEndedWithSession, &own, event, cx)
            .map_or(Ok(None), |text| cx.tell_later(event, text).map(|()| None));
    }
    event.note(format!("keeping {}", counted(own.len(), "rule")));
    if event.is("command:new") && !own.is_empty() {
        event.tell(
            cx.language(event)
                .fill(Text::RulesKept, &[&own.len(), &cx.command("rules")]),
        );
    }
    rule_store.drop_snapshot().map(|()| review)
}

/// Takes in any rule that was said while the guardian did not hear the prompts, and gives the lines that it read.
pub fn read_latest(rule_store: &RuleStore, event: &mut Event, cx: &Context) -> Result<Vec<Rule>> {
    let bookmark = known(rule_store, event, cx).bookmark;
    let unread = Unread::since(bookmark.as_deref(), event, cx);
    rule_store.update(|book| {
        let before = book.rules.clone();
        let heard = unread.read_into_book(book);
        for rule in &mut book.rules {
            rule.fresh_in = before
                .iter()
                .find(|old| old.id == rule.id)
                .and_then(|old| old.fresh_in.clone());
        }
        heard
    })
}
