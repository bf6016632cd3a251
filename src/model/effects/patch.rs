//! The patch format of `apply_patch`, which OpenClaw and Codex share.

use std::path::Path;

use serde_json::Value;

use super::act::Act;
use super::effect::Effect;
use super::shell::Site;
use super::shell::arguments::command_in;
use crate::model::conversation::Action;

/// What a patch does to one file.
#[derive(Default)]
pub struct FileChange<'p> {
    pub path: &'p str,
    pub is_new: bool,
    pub is_deleted: bool,
    pub moved_to: Option<&'p str>,
    pub added: Vec<&'p str>,
    pub removed: Vec<&'p str>,
    /// Each hunk's lines before and after.
    hunks: Vec<(Vec<&'p str>, Vec<&'p str>)>,
}

/// The patch among a tool's arguments.
pub fn in_arguments(params: &Value) -> Option<String> {
    let mut texts = ["input", "patch", "command"]
        .into_iter()
        .filter_map(|name| command_in(&params[name]));
    texts.find(|text| text.contains("*** "))
}

pub fn changes(patch: &str) -> Vec<FileChange<'_>> {
    let mut changes: Vec<FileChange> = Vec::new();
    for line in patch.lines() {
        let header = line
            .trim_start()
            .strip_prefix("*** ")
            .and_then(|header| header.split_once(": "));
        match (header, changes.last_mut()) {
            (Some(("Move to", path)), Some(change)) => change.moved_to = Some(path.trim()),
            (Some((kind, path)), _) => changes.push(FileChange {
                path: path.trim(),
                is_new: kind == "Add File",
                is_deleted: kind == "Delete File",
                ..FileChange::default()
            }),
            (None, Some(change)) => change.add_line(line),
            (None, None) => {}
        }
    }
    changes
}

pub fn actions(patch: &str) -> Vec<Action> {
    let mut actions = Vec::new();
    for change in changes(patch) {
        actions.push(action(change.is_deleted, change.path));
        actions.extend(
            change
                .moved_to
                .map(|to| Action::Move(change.path.into(), to.into())),
        );
    }
    actions
}

pub fn action(deletes: bool, path: &str) -> Action {
    if deletes {
        Action::Delete(path.into())
    } else {
        Action::Write(path.into())
    }
}

impl<'p> FileChange<'p> {
    fn add_line(&mut self, line: &'p str) {
        let (added, removed) = (line.strip_prefix('+'), line.strip_prefix('-'));
        self.added.extend(added);
        self.removed.extend(removed);
        if line.starts_with("@@") || self.hunks.is_empty() {
            self.hunks.push(Default::default());
        }
        if let Some((before, after)) = self.hunks.last_mut() {
            let kept = line.strip_prefix(' ').or(line.is_empty().then_some(""));
            before.extend(removed.or(kept));
            after.extend(added.or(kept));
        }
    }

    /// What it writes, as if the file had this path.
    pub(super) fn write(&self, path: &str, site: &Site) -> Effect {
        let act = if self.is_new { Act::Replace } else { Act::Edit };
        let joined =
            |(before, after): &(Vec<&str>, Vec<&str>)| (before.join("\n"), after.join("\n"));
        Effect {
            replacements: self.hunks.iter().map(joined).collect(),
            ..Effect::new(act, path, site).with_text(Some(&self.added.join("\n")))
        }
    }

    pub(super) fn effects(&self, site: &Site) -> Vec<Effect> {
        if self.is_deleted {
            return vec![Effect::new(Act::Delete, self.path, site)];
        }
        let mut effects = vec![self.write(self.path, site)];
        if let Some(to) = self.moved_to {
            effects.extend(Effect::copy(self.path, to, true, site));
        }
        effects
    }

    pub fn is_to(&self, path: &Path) -> bool {
        Path::new(self.path) == path || self.moved_to.is_some_and(|to| Path::new(to) == path)
    }
}
