//! The list of what changed.

use std::path::{Path, PathBuf};

use super::{CALL_CHARS, SHOWN, shown, some_of};
use crate::base::language::{Language, Text};
use crate::base::text;
use crate::builtin::undo::{Entry, Gap, History, LostWork};
use crate::model::config::Zone;
use crate::model::effects::Backup;

const NAMES_IN_ROW: usize = 2;

/// The id, the time, the call and the changes, of one call or of so many together.
pub fn row(work: &LostWork, calls: usize, zone: &Zone, language: Language) -> Vec<String> {
    let call = match calls {
        1 => text::clip(&work.call, CALL_CHARS).into(),
        _ => language.count(Text::UndoCalls, calls),
    };
    let time = zone.local(work.time).format("%m-%d %H:%M");
    vec![
        work.id.clone(),
        time.to_string(),
        call,
        changes(work, language),
    ]
}

fn changes(work: &LostWork, language: Language) -> String {
    let kind_of = |entry: &Entry| match entry {
        _ if entry.is_new() => Text::UndoMade,
        _ if entry.gap() == Some(Gap::Moved) => Text::UndoMoved,
        _ if entry.is_deleted() => Text::UndoDeleted,
        _ => Text::UndoChanged,
    };
    let mut parts = Vec::new();
    for kind in [
        Text::UndoDeleted,
        Text::UndoChanged,
        Text::UndoMoved,
        Text::UndoMade,
    ] {
        let entries: Vec<_> = work
            .entries
            .iter()
            .filter(|entry| kind_of(entry) == kind)
            .collect();
        let is_tree = kind != Text::UndoChanged;
        let names = some_of(
            names(&entries, is_tree, work.root(), language),
            NAMES_IN_ROW,
        );
        parts.extend((!names.is_empty()).then(|| language.fill(kind, &[&names.join(", ")])));
    }
    for commit in &work.commits {
        let name = text::one_line(commit.branch.as_deref().unwrap_or("stash"));
        parts.push(language.fill(
            Text::UndoCommit,
            &[&name, &text::clip(&commit.id, 9).trim_end_matches('…')],
        ));
    }
    let without_copy = work
        .entries
        .iter()
        .filter_map(|entry| Some((entry.path(), entry.gap()?)));
    let without_copy = with_reasons(
        without_copy.map(|(path, gap)| (shown(path, work.root()), gap)),
        NAMES_IN_ROW,
        language,
    );
    parts.extend(without_copy.map(|names| language.fill(Text::UndoNoCopyOf, &[&names])));
    parts.extend(work.gap.map(|gap| language.say(Backup::from(gap).text())));
    parts.extend(
        work.is_doubtful
            .then(|| language.say(Text::UndoNotSeenToRun)),
    );
    parts.extend(work.is_undone.then(|| language.say(Text::UndoUndone)));
    parts.join("; ")
}

/// With `is_tree`, a folder stands for all that it holds.
fn names(
    entries: &[&Entry],
    is_tree: bool,
    root: Option<&Path>,
    language: Language,
) -> Vec<String> {
    let is_folder = |entry: &Entry| {
        entry.is_folder() || (entry.is_new() && entry.after.is_some_and(|after| after.is_folder()))
    };
    let (mut names, mut rest) = (Vec::new(), entries);
    while let Some((first, later)) = rest.split_first() {
        let is_inside = |entry: &&&Entry| is_tree && entry.path().starts_with(first.path());
        let inside;
        (inside, rest) = later.split_at(later.iter().take_while(is_inside).count());
        let name = shown(first.path(), root);
        names.push(
            match inside.iter().filter(|entry| !is_folder(entry)).count() {
                0 if is_folder(first) => format!("{name}/"),
                0 => name,
                files => format!("{name}/ ({})", language.count(Text::Files, files)),
            },
        );
    }
    names
}

pub(super) fn with_reasons(
    gaps: impl Iterator<Item = (String, Gap)>,
    limit: usize,
    language: Language,
) -> Option<String> {
    let with_reason = |(name, gap)| {
        let reason = match gap {
            Gap::Moved => return None,
            Gap::MadeByTools => Text::GapMadeByTools,
            Gap::Git => Text::GapGit,
            Gap::TooLarge => Text::GapTooLarge,
            Gap::NoRoom => Text::GapNoRoom,
            Gap::Private => Text::GapPrivate,
            Gap::Failed | Gap::Elsewhere => Text::GapFailed,
        };
        Some(format!("{name} ({})", language.say(reason)))
    };
    let names = some_of(gaps.filter_map(with_reason).collect(), limit);
    (!names.is_empty()).then(|| names.join(", "))
}

/// What the list does not show. `unwatched` has each path after its project's folder.
pub fn notes(
    history: &History,
    unwatched: &[(PathBuf, PathBuf, Gap)],
    language: Language,
) -> Vec<String> {
    let mut notes = Vec::from_iter(
        history
            .turns()
            .is_empty()
            .then(|| language.say(Text::UndoNothing)),
    );
    let mut unwatched: Vec<_> = unwatched.iter().collect();
    unwatched.sort_by_key(|(_, path, gap)| (*gap == Gap::MadeByTools, path.iter().count()));
    let names = unwatched
        .iter()
        .map(|(root, path, gap)| (shown(path, Some(root)), *gap));
    notes.extend(
        with_reasons(names, SHOWN, language)
            .map(|names| language.fill(Text::UndoUnwatched, &[&names])),
    );
    let doubtful = history.calls().filter(|work| work.is_doubtful).count();
    notes.extend((doubtful > 0).then(|| {
        language.fill(
            Text::UndoDoubtful,
            &[&language.count(Text::UndoCalls, doubtful)],
        )
    }));
    notes
}
