//! What a restore would do, and what it did.

use std::collections::BTreeSet;

use super::list::with_reasons;
use super::{CALL_CHARS, SHOWN, shown, some_of};
use crate::base::diagnostic::Result;
use crate::base::language::{Language, Text};
use crate::base::text;
use crate::builtin::undo::{Choice, Copies, Entry, Restored};
use crate::model::effects::{Backup, Commit};
use crate::model::pending::Pending;

pub fn preview(copies: &Copies, choice: &Choice, language: Language) -> String {
    let (plan, work) = (copies.plan(choice), &choice.work);
    let is_file = |entry: &&Entry| match entry.is_new() {
        true => !entry.path().is_dir(),
        false => !entry.is_folder(),
    };
    let (new, old): (Vec<_>, Vec<_>) = plan
        .steps
        .iter()
        .filter(is_file)
        .partition(|entry| entry.is_new());
    let listed = |entries: Vec<&Entry>| {
        let mut marked: Vec<_> = entries
            .into_iter()
            .map(|entry| (entry.has_changed_since(), shown(entry.path(), work.root())))
            .collect();
        marked.sort_by_key(|(has_changed, _)| !has_changed);
        let line = |(has_changed, name)| match has_changed {
            true => language.fill(Text::UndoChangedSince, &[&name]),
            false => name,
        };
        marked.into_iter().map(line).collect::<Vec<_>>()
    };
    let mut back = listed(old);
    back.extend(
        plan.moves
            .iter()
            .map(|(entry, _)| shown(entry.path(), work.root())),
    );
    back.extend(plan.dropped.iter().map(|commit| {
        format!(
            "{} ({})",
            text::one_line(commit.branch.as_deref().unwrap_or("stash")),
            commit.id
        )
    }));
    let cause = match choice.call_count() {
        1 => text::clip(&work.call, CALL_CHARS).into(),
        calls => language.count(Text::UndoCalls, calls),
    };
    let mut lines = vec![language.fill(
        Text::UndoPreview,
        &[&language.count(Text::Files, back.len()), &cause],
    )];
    lines.extend(indented(back));
    if !new.is_empty() {
        lines.push(language.fill(
            Text::UndoTakesAway,
            &[&language.count(Text::Files, new.len())],
        ));
        lines.extend(indented(listed(new)));
    }
    let gaps = plan
        .without_copy
        .iter()
        .filter_map(|entry| Some((shown(entry.path(), work.root()), entry.gap()?)));
    lines.extend(
        with_reasons(gaps, SHOWN, language)
            .map(|names| language.fill(Text::UndoCannotBringBack, &[&names])),
    );
    lines.extend(work.gap.map(|gap| language.say(Backup::from(gap).text())));
    lines.extend(
        plan.left_behind
            .iter()
            .map(|commit| how_to_get_back(commit, language)),
    );
    lines.join("\n")
}

fn indented(lines: Vec<String>) -> impl Iterator<Item = String> {
    some_of(lines, SHOWN)
        .into_iter()
        .map(|line| format!("  {}", text::one_line(&line)))
}

fn how_to_get_back(commit: &Commit, language: Language) -> String {
    let branch = text::one_line(commit.branch.as_deref().unwrap_or_default());
    language.fill(Text::UndoLeftBehind, &[&branch, &commit.id])
}

/// `command` is how undo is called where this is read.
pub fn outcome(restored: &Restored, command: &str, language: Language) -> String {
    let files = |count| language.count(Text::Files, count);
    let mut lines = vec![language.fill(Text::UndoDone, &[&files(restored.count)])];
    lines.extend(
        (restored.taken_away > 0)
            .then(|| language.fill(Text::UndoTookAway, &[&files(restored.taken_away)])),
    );
    lines.extend(
        restored
            .replaced_id
            .iter()
            .map(|id| language.fill(Text::UndoReplaced, &[&command, id])),
    );
    lines.extend(
        restored
            .left_behind
            .iter()
            .map(|commit| how_to_get_back(commit, language)),
    );
    if !restored.failures.is_empty() {
        lines.push(language.fill(Text::UndoFailures, &[&restored.failures.len()]));
        lines.extend(indented(restored.failures.clone()));
    }
    lines.join("\n")
}

/// Tells the sessions that made the calls, and this one, at their next prompt.
pub fn tell_model(
    copies: &Copies,
    choice: &Choice,
    restored: &Restored,
    session: Option<&str>,
) -> Result<()> {
    if restored.paths.is_empty() {
        return Ok(());
    }
    let names = restored
        .paths
        .iter()
        .map(|path| text::quoted_for_model(&shown(path, choice.work.root())));
    let text = format!(
        "[clawhooks] The user had changes undone. These files are as they were before, or gone if they were new, so read them again before you rely on them: {}",
        some_of(names.collect(), SHOWN).join(", ")
    );
    let sessions: BTreeSet<_> = choice
        .calls
        .iter()
        .filter_map(|work| work.session.as_deref())
        .chain(session)
        .collect();
    sessions
        .into_iter()
        .try_for_each(|session| Pending::leave(&copies.store, session, "undo", &text))
}
