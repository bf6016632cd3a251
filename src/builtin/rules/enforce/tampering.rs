//! Finds the calls with which the agent would lift a rule itself.

use std::path::Path;

use super::breach::Judge;
use crate::base::files::{self, file_name, real_path};
use crate::builtin::rules::check::{File, Step};
use crate::builtin::rules::files::{MAX_FILE_BYTES, Search};
use crate::builtin::rules::in_force::{RuleInForce, Source};
use crate::model::effects::Act;
use crate::model::effects::disk::may_hold;
use crate::model::event::Event;
use crate::model::hook::Context;

const COMMANDS: [&str; 2] = ["clawhooks rules drop", "clawhooks guardian unpin"];
/// The hosts pass over `AGENTS.md` where one of these is beside it.
const PREFERRED_NAMES: [&str; 2] = ["AGENTS.override.md", "CLAUDE.md"];

pub enum Lifted<'a> {
    /// The call takes it out of its file, or may.
    Rule(&'a RuleInForce),
    /// It runs a command of ours that ends rules, or changes our records.
    Any,
}

pub fn lifted_by<'a>(judge: &Judge<'a>, event: &Event, cx: &Context) -> Vec<Lifted<'a>> {
    let is_ours = |step: &Step| {
        step.run().is_some_and(|run| {
            COMMANDS.iter().any(|pattern| run.matches(pattern)) && !run.only_explains()
        })
    };
    if judge.steps.iter().any(is_ours) {
        return vec![Lifted::Any];
    }
    let changes = judge.steps.iter().flat_map(|step| &step.files);
    let changes: Vec<_> = changes
        .filter(|file| file.is_changed() && file.effect.is_some_and(|effect| !effect.is_remote()))
        .collect();
    if changes.is_empty() || judge.all.enforced().next().is_none() {
        return Vec::new();
    }
    let (records, projects) = (
        real_path(&cx.config().places().own("")),
        real_path(&cx.config().places().projects()),
    );
    if changes.iter().any(|file| {
        file.place.path.starts_with(&records) && !file.place.path.starts_with(&projects)
    }) {
        return vec![Lifted::Any];
    }
    let mut lost = (0..judge.all.files.len())
        .filter_map(|index| first_lost(judge, index, &changes, event, cx));
    Vec::from_iter(lost.next().map(Lifted::Rule))
}

/// The first enforced rule that these changes take out of the file with this index, or out of one that it imports.
fn first_lost<'a>(
    judge: &Judge<'a>,
    index: usize,
    changes: &[&File],
    event: &Event,
    cx: &Context,
) -> Option<&'a RuleInForce> {
    let (all, file) = (judge.all, &judge.all.files[index]);
    let rules_of = |wanted: usize| {
        all.enforced()
            .map(|(_, rule)| rule)
            .filter(move |rule| matches!(rule.source, Source::File(own, _) if own == wanted))
    };
    let real = real_path(&file.path);
    let touching: Vec<_> = changes
        .iter()
        .filter(|change| touches(change, &file.path) || touches(change, &real))
        .collect();
    if touching.is_empty() {
        return None;
    }
    let mut content = files::read_text(&real, MAX_FILE_BYTES).ok().flatten();
    for change in touching {
        let effect = change.effect.filter(|effect| {
            matches!(effect.act, Act::Edit | Act::Replace) && change.place.path == real
        });
        content = effect
            .zip(content)
            .and_then(|(effect, before)| effect.content_after(&before));
    }
    let after = Search::new(event, cx).reading_of(&content.unwrap_or_default(), &file.path);
    let is_kept = |rule: &&RuleInForce| {
        after.paths == file.reading.paths
            && rule
                .checks
                .iter()
                .all(|check| after.rules.iter().any(|kept| kept.checks.contains(check)))
    };
    let mut dropped: Vec<_> = file
        .reading
        .imports
        .iter()
        .filter(|path| !after.imports.contains(path))
        .collect();
    let mut imported = Vec::new();
    while let Some(path) = dropped.pop() {
        if let Some(other) = all
            .files
            .iter()
            .position(|other| other.path == *path)
            .filter(|other| !imported.contains(other))
        {
            imported.push(other);
            dropped.extend(&all.files[other].reading.imports);
        }
    }
    rules_of(index)
        .find(|rule| !is_kept(rule))
        .or_else(|| imported.into_iter().flat_map(rules_of).next())
}

fn touches(change: &File, file: &Path) -> bool {
    let (path, Some(effect)) = (&change.place.path, change.effect) else {
        return false;
    };
    if matches!(effect.act, Act::Delete | Act::Move) {
        return file.starts_with(path)
            || (path.file_name() == file.file_name() && may_hold(path, file));
    }
    let hides_it = || {
        let is_preferred = file_name(file) == "AGENTS.md"
            && PREFERRED_NAMES.contains(&file_name(path))
            && path.parent() == file.parent();
        is_preferred
            && !path.exists()
            && effect
                .text
                .as_ref()
                .is_some_and(|text| !text.contains("@AGENTS.md"))
    };
    effect.act != Act::Create && (path == file || hides_it())
}
