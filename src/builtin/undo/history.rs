//! The calls that changed something, by turn, and what a person's word picks among them.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::checkpoint::{Checkpoint, Latest};
use super::copies::Copies;
use super::databases;
use super::entry::{self, Entry, Gap, Stat};
use super::open_call::{Ending, OpenCall, Progress};
use super::record::LostWork;
use crate::base::diagnostic::Diagnostic;
use crate::base::files;

/// One agent's changes, or everyone's.
#[derive(Debug)]
pub struct History {
    /// Newest first.
    calls: Vec<LostWork>,
    /// The worktree that is meant where no id is given.
    root: Option<PathBuf>,
}

/// The calls between two prompts.
#[derive(Debug)]
pub struct Turn<'a> {
    /// Newest first.
    pub calls: Vec<&'a LostWork>,
}

/// What is to be put back.
#[derive(Debug)]
pub struct Choice {
    /// For a turn, this has all its changes as one.
    pub work: LostWork,
    /// The calls that it is from, newest first.
    pub(super) calls: Vec<LostWork>,
    /// Whether what they made goes away.
    pub(super) takes_new: bool,
    pub(super) is_partial: bool,
}

impl Copies {
    /// A list that cannot be read is passed to `warn`.
    pub fn history(
        &self,
        agent: Option<&str>,
        root: Option<&Path>,
        mut warn: impl FnMut(Diagnostic),
    ) -> History {
        let is_agents = |work: &LostWork| agent.is_none_or(|agent| work.agent == agent);
        let ended = self
            .records::<LostWork>()
            .filter_map(|(_, work)| work.map_err(&mut warn).ok());
        let mut calls: Vec<_> = ended.filter(is_agents).collect();
        for (_, open) in self.records::<OpenCall>() {
            let Some(open) = open
                .map_err(&mut warn)
                .ok()
                .filter(|open| is_agents(&open.work))
            else {
                continue;
            };
            let ending = match open.progress {
                Progress::Unreported => Ending::NotKnownToRun,
                Progress::InBackground => Ending::Ran(None),
                Progress::Overtaken => continue,
            };
            let _lock = self.share().map_err(&mut warn);
            let work = self.changes_of(&open, ending);
            if !work.is_empty() {
                calls.retain(|known| known.id != work.id);
                calls.push(work);
            }
        }
        calls.sort_by_key(|work| std::cmp::Reverse(work.time));
        History {
            calls,
            root: root.map(Into::into),
        }
    }

    /// What the last checkpoints of these projects have no copy of, with each project's folder. Git's own folders are not named.
    pub fn unwatched(
        &self,
        agent: Option<&str>,
        root: Option<&Path>,
    ) -> Vec<(PathBuf, PathBuf, Gap)> {
        let mut unwatched = Vec::new();
        for latest in self
            .records::<Latest>()
            .filter_map(|(_, latest)| latest.ok())
        {
            let own = latest.root.get();
            if agent.is_none_or(|agent| latest.agent == agent)
                && root.is_none_or(|root| root == own)
            {
                let checkpoint: Checkpoint = self
                    .objects
                    .read_json(&latest.checkpoint)
                    .unwrap_or_default();
                let gaps = checkpoint.gaps().filter(|(_, gap)| *gap != Gap::Git);
                unwatched.extend(gaps.map(|(path, gap)| (own.into(), path.into(), gap)));
            }
        }
        unwatched
    }
}

impl History {
    /// Those in this worktree, newest first, with the doubtful ones.
    pub fn calls(&self) -> impl Iterator<Item = &LostWork> {
        let is_here = |work: &&LostWork| {
            self.root
                .as_deref()
                .zip(work.root())
                .is_none_or(|(here, own)| here == own)
        };
        self.calls.iter().filter(is_here)
    }

    fn sure_calls(&self) -> impl Iterator<Item = &LostWork> {
        self.calls().filter(|work| !work.is_doubtful)
    }

    /// Newest first.
    pub fn turns(&self) -> Vec<Turn<'_>> {
        turns_of(self.sure_calls())
    }

    /// What `last`, `turn`, an id, a row's number or a file's name picks.
    pub fn choose(&self, word: &str, folder: &Path) -> Option<Choice> {
        let mut own_calls = self.sure_calls().filter(|work| work.undoes.is_none());
        let lower = word.to_lowercase();
        if lower == "last" {
            return own_calls
                .find(|work| !work.is_undone && work.has_copy())
                .map(Choice::of_call);
        } else if lower == "turn" {
            return turns_of(own_calls)
                .iter()
                .find(|turn| turn.can_be_undone())
                .map(Turn::choice);
        }
        if let Some(work) = self.calls.iter().find(|work| work.id == lower) {
            return Some(Choice::of_call(work));
        }
        let of_turn = self
            .calls
            .iter()
            .filter(|work| !work.is_doubtful && work.turn() == lower);
        let by_row = || {
            self.turns()
                .get(word.parse::<usize>().ok()?.checked_sub(1)?)
                .map(Turn::choice)
        };
        let by_path = |path: &str| {
            let calls = self.sure_calls().filter(|work| work.undoes.is_none());
            let mut narrowed = calls.map(|work| Choice::of_call(work).only(&[path], folder));
            narrowed.find(|choice| {
                choice
                    .work
                    .entries
                    .iter()
                    .any(|entry| !entry.is_new() && !entry.is_folder())
            })
        };
        turns_of(of_turn)
            .first()
            .map(Turn::choice)
            .or_else(by_row)
            .or_else(|| by_path(files::user_path(word, folder).to_str()?))
            .or_else(|| by_path(word))
    }
}

fn turns_of<'a>(calls: impl Iterator<Item = &'a LostWork>) -> Vec<Turn<'a>> {
    let mut turns: IndexMap<_, Vec<_>> = IndexMap::new();
    for work in calls {
        turns
            .entry((work.turn(), work.root()))
            .or_default()
            .push(work);
    }
    turns.into_values().map(|calls| Turn { calls }).collect()
}

impl Turn<'_> {
    /// All its changes as one: each path as it was before the first call, and as the last left it.
    pub fn whole(&self) -> LostWork {
        let newest = self.calls[0];
        let oldest_first = || self.calls.iter().rev();
        let mut entries: Vec<_> = oldest_first()
            .flat_map(|work| work.entries.clone())
            .collect();
        entries.sort_by(|a, b| a.path().cmp(b.path()));
        entries.dedup_by(|later, first| {
            let is_same = later.path == first.path;
            if is_same {
                first.was_changed_between |= first
                    .after
                    .is_some_and(|after| !after.looks_like(&later.before));
                first.after = later.after;
            }
            is_same
        });
        entries.retain(|entry| !entry.is_new() || entry.after.is_some_and(|after| after.exists()));
        LostWork {
            id: newest.turn().into(),
            entries,
            commits: oldest_first()
                .flat_map(|work| work.commits.clone())
                .collect(),
            gap: oldest_first().find_map(|work| work.gap),
            is_undone: !self.can_be_undone() && newest.is_undone,
            ..newest.clone()
        }
    }

    fn can_be_undone(&self) -> bool {
        let is_still_there = |entry: &Entry| entry.is_new() && Stat::of(entry.path()).exists();
        self.calls.iter().any(|work| match work.is_undone {
            false => work.has_copy() || work.entries.iter().any(Entry::is_new),
            true => !work.is_undone_whole && work.entries.iter().any(is_still_there),
        })
    }

    fn choice(&self) -> Choice {
        Choice {
            work: self.whole(),
            calls: self.calls.iter().copied().cloned().collect(),
            takes_new: true,
            is_partial: false,
        }
    }
}

impl Choice {
    fn of_call(work: &LostWork) -> Self {
        Self {
            work: work.clone(),
            calls: vec![work.clone()],
            takes_new: work.undoes.is_some(),
            is_partial: false,
        }
    }

    /// Keeps only what lies at these paths. One starts in `folder` or in the project, or else is the end of a path.
    pub fn only(mut self, paths: &[impl AsRef<str>], folder: &Path) -> Self {
        if paths.is_empty() {
            return self;
        }
        let entries = &self.work.entries;
        let mut wanted = Vec::new();
        for written in paths.iter().map(AsRef::as_ref) {
            let bases = [folder].into_iter().chain(self.work.root());
            let mut places = bases.map(|base| files::user_path(written, base));
            let is_meant = |place: &PathBuf| {
                entries.iter().any(|entry| entry.path().starts_with(place))
                    || (*place == folder.join(written) && place.exists())
            };
            match places.find(is_meant) {
                Some(place) => wanted.push(place),
                None => wanted.extend(
                    entries
                        .iter()
                        .map(Entry::path)
                        .filter(|path| path.ends_with(written))
                        .map(Into::into),
                ),
            }
        }
        let wanted: Vec<_> = wanted
            .iter()
            .flat_map(|path| databases::files_with(path))
            .collect();
        self.work.entries.retain(|entry| {
            let holds = |path: &PathBuf| entry.is_folder() && path.starts_with(entry.path());
            wanted
                .iter()
                .any(|path| entry.path().starts_with(path) || holds(path))
        });
        entry::put_in_order(&mut self.work.entries);
        self.work.commits.clear();
        self.work.gap = None;
        (self.takes_new, self.is_partial) = (true, true);
        self
    }

    /// How many calls it is from.
    pub fn call_count(&self) -> usize {
        self.calls.len()
    }
}
