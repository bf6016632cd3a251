//! What a restore would do to the files as they are now.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::copies::Copies;
use super::databases;
use super::entry::{self, Content, Entry, Gap, Stat};
use super::history::Choice;
use crate::model::effects::Commit;

#[derive(Default)]
pub struct Plan {
    /// In order. An absent entry is taken away.
    pub steps: Vec<Entry>,
    /// What has no copy but was only moved, with where it is now.
    pub moves: Vec<(Entry, PathBuf)>,
    pub without_copy: Vec<Entry>,
    /// The files of the databases among the steps.
    pub databases: Vec<PathBuf>,
    /// Branches and stashes to make again.
    pub dropped: Vec<Commit>,
    /// Commits whose branch has moved on. It is not moved back.
    pub left_behind: Vec<Commit>,
}

impl Entry {
    /// Whether it has changes that the calls did not make.
    pub(super) fn has_changed_since(&self) -> bool {
        self.was_changed_between
            || self
                .after
                .is_some_and(|after| !after.looks_like(&Stat::of(self.path())))
    }
}

impl Copies {
    pub(super) fn plan(&self, choice: &Choice) -> Plan {
        let mut entries = choice.work.entries.clone();
        self.objects.fetch_blobs(&mut entries, None);
        for entry in entries.iter_mut().filter(|entry| !self.objects.has(entry)) {
            entry.content = Content::Missing(Gap::Failed);
        }
        let mut plan = Plan::default();
        let moved = plan.follow_moves(&entries);
        let mut links = LinkFinder::default();
        for entry in &entries {
            let path = entry.path();
            let now = if links.above(path).is_some() {
                Stat::default()
            } else {
                Stat::of(path)
            };
            let is_moved_back = plan.moves.iter().any(|(origin, place)| {
                origin.path() == path || (entry.is_new() && path.starts_with(place))
            });
            let is_left = entry.is_new() && !choice.takes_new && !moved.contains(path);
            if is_left || is_moved_back || self.objects.is_unchanged(entry, &now) {
                continue;
            }
            match entry.gap() {
                Some(_) => plan.without_copy.push(entry.clone()),
                None => plan.steps.push(entry.clone()),
            }
        }
        self.complete_databases(&mut plan, &entries);
        let missing = choice
            .work
            .commits
            .iter()
            .filter(|commit| !commit.is_there());
        (plan.left_behind, plan.dropped) = missing.cloned().partition(Commit::is_name_taken);
        plan
    }

    /// A journal that was not there before would spoil the database that comes back.
    fn complete_databases(&self, plan: &mut Plan, entries: &[Entry]) {
        let old = |path: &Path| {
            let index = entries
                .binary_search_by(|entry| entry.path().cmp(path))
                .ok()?;
            Some(&entries[index]).filter(|entry| !entry.is_new())
        };
        let mut strays = Vec::new();
        for step in plan.steps.iter().filter(|step| !step.is_folder()) {
            let files = databases::files_with(step.path());
            let copy = old(&files[0]).and_then(|entry| entry.objects().first());
            if databases::is_database(&files[0])
                || copy.is_some_and(|name| databases::is_database(&self.objects.path(name)))
            {
                let journals = files[1..]
                    .iter()
                    .filter(|file| file.exists() && old(file).is_none());
                strays.extend(journals.map(Entry::absent));
                plan.databases.extend(files);
            }
        }
        plan.steps.extend(strays);
        entry::put_in_order(&mut plan.steps);
    }
}

impl Plan {
    /// Notes the moves that must be reversed, and gives the places where moved files with a copy are now, with their folders.
    fn follow_moves<'a>(&mut self, entries: &'a [Entry]) -> HashSet<&'a Path> {
        let arrived = entries
            .iter()
            .filter_map(|entry| Some((entry.after.filter(Stat::exists)?, entry.path())));
        let places: HashMap<_, _> = arrived
            .map(|(after, path)| (after.inode, (after, path)))
            .collect();
        let mut moved = HashSet::new();
        for entry in entries.iter().filter(|entry| !entry.is_new()) {
            let Some((after, place)) = places
                .get(&entry.before.inode)
                .filter(|(_, place)| *place != entry.path())
            else {
                continue;
            };
            // A new file may get the inode of a deleted one.
            let is_same = |stat: Stat| stat.identity() == entry.before.identity();
            if entry.gap().is_some() && is_same(Stat::of(place)) {
                self.moves.push((entry.clone(), place.into()));
                moved.extend(place.ancestors());
            } else if entry.gap().is_none()
                && (is_same(*after) || (entry.is_folder() && after.is_folder()))
            {
                moved.extend(place.ancestors());
            }
        }
        moved
    }
}

/// Paths are kept with their links followed, so any link in one has appeared since.
#[derive(Default)]
pub struct LinkFinder {
    last_without: PathBuf,
}

impl LinkFinder {
    pub fn above<'a>(&mut self, path: &'a Path) -> Option<&'a Path> {
        let parent = path.parent()?;
        let mut unchecked = parent
            .ancestors()
            .take_while(|above| !self.last_without.starts_with(above));
        let link = unchecked.find(|above| above.is_symlink());
        if link.is_none() {
            self.last_without = parent.into();
        }
        link
    }
}
