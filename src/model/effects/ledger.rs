//! Follows a call's operations in order, and lists what each would lose.

use std::collections::{BTreeMap, HashSet};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::act::Act;
use super::archive;
use super::disk::{Disk, NAMES, is_exact, may_hold};
use super::effect::Effect;
use super::git::{self, GitCommand};
use super::harms::{self, Harm, Loses};
use super::loss::{Fate, Loss, Lost, NewContent};
use super::operation::{Operation, Source};
use super::shell::{NEW_TEMPORARY_NAME, UNKNOWN_NAME};
use super::well_known::WellKnown;
use crate::base::files::has_wildcard;

/// The acts that destroy data outside files.
const DATA_ACTS: [Act; 7] = [
    Act::Discard,
    Act::ChangeDatabase,
    Act::DeleteMail,
    Act::MoveMail,
    Act::ForcePush,
    Act::RewriteHistory,
    Act::Revert,
];

#[derive(Debug, Default)]
pub struct Ledger {
    pub losses: Vec<Loss>,
    /// The files that the call would write where there is none yet.
    pub new_files: Vec<PathBuf>,
    pub move_destinations: Vec<PathBuf>,
}

impl Ledger {
    pub fn of(operations: &[Operation], disk: &Disk) -> Self {
        let mut tally = Tally {
            disk,
            well_known: WellKnown::new(disk),
            ledger: Self::default(),
            index: 0,
            created: HashSet::new(),
            folders: HashSet::new(),
            moved: BTreeMap::new(),
            earlier: git::Earlier::default(),
        };
        for operation in operations {
            tally.add(operation);
            tally.index += 1;
        }
        tally.ledger.move_destinations = tally.moved.into_keys().collect();
        tally.ledger
    }
}

struct Tally<'a> {
    disk: &'a Disk<'a>,
    well_known: WellKnown<'a>,
    ledger: Ledger,
    /// That of the operation at hand.
    index: usize,
    /// What the call has made so far, and can therefore delete again with no loss.
    created: HashSet<PathBuf>,
    /// Those of them that are folders.
    folders: HashSet<PathBuf>,
    /// Where it has moved files to, and where each of them is now.
    moved: BTreeMap<PathBuf, PathBuf>,
    earlier: git::Earlier,
}

impl Tally<'_> {
    fn add(&mut self, operation: &Operation) {
        let mut harm_to_files = None;
        for harm in &operation.harms {
            if is_about_its_files(harm, operation) {
                harm_to_files.get_or_insert(*harm);
            } else {
                self.add_harm(harm, operation);
            }
        }
        for effect in operation
            .effects
            .iter()
            .filter(|effect| effect.act.changes_files())
        {
            match effect.act {
                Act::Create => self.note_created(effect, operation),
                Act::Replace => self.add_replacement(effect, operation),
                _ => self.add_change(effect, harm_to_files),
            }
        }
        let is_unknown = |effect: &Effect| effect.act.runs_unknown_code() && !effect.is_remote();
        if operation.effects.iter().any(is_unknown) {
            self.push(None, Lost::Unknown);
        }
        self.earlier.has_changed |= operation.does(Act::ChangeGit);
        if let Some(git) = operation.run().and_then(GitCommand::of) {
            match git.subcommand() {
                "add" => self.earlier.has_staged = true,
                "commit" | "stash" => self.earlier.has_staged = false,
                _ => {}
            }
        }
    }

    fn add_harm(&mut self, harm: &'static Harm, operation: &Operation) {
        let git = operation.run().and_then(GitCommand::of);
        let lost = match (harm.loses, git) {
            (Some(loses), Some(git)) => git::discards(loses, &git, self.disk, self.earlier),
            _ if harm == harms::UNREADABLE => vec![Lost::Unknown],
            _ if DATA_ACTS.iter().any(|act| operation.does(*act)) => {
                vec![Lost::Data(
                    operation.effects.iter().find_map(|effect| effect.count),
                )]
            }
            _ => vec![Lost::Other],
        };
        for lost in lost {
            self.push(Some(harm), lost);
        }
    }

    /// A deletion, an edit, or the source of a move.
    fn add_change(&mut self, effect: &Effect, harm: Option<&'static Harm>) {
        let fate = match effect.act {
            Act::Delete => Fate::Deleted,
            Act::Move => Fate::Moved,
            _ => Fate::Edited,
        };
        for mut path in self.disk.targets(&effect.written, &effect.site) {
            // An edit goes through a link, where a deletion takes only the link.
            if effect.act == Act::Edit {
                path = self.disk.behind_link(&path, &effect.site);
            }
            let harm = harm
                .filter(|harm| harm.loses != Some(Loses::ExistingFiles) || self.has_files(&path));
            self.add_settings_change(&path, effect, &fate);
            if effect.act != Act::Move {
                for origin in self.origins_of(&path) {
                    self.push(harm, Lost::File(origin, fate.clone()));
                }
            }
            if !self.is_new(&path, effect) {
                self.push(harm, file_lost(path, effect, fate.clone()));
            }
        }
    }

    fn add_replacement(&mut self, effect: &Effect, operation: &Operation) {
        let is_move = operation.does(Act::Move);
        let mut filled = HashSet::new();
        for (place, source) in self.places_of(effect, operation) {
            // A move or a link takes a link's place, where a write goes through it.
            let replaces_link = is_move || operation.run().is_some_and(|run| run.program == "ln");
            let path = if replaces_link {
                place
            } else {
                self.disk.behind_link(&place, &effect.site)
            };
            let content = match &source {
                Some(source) => NewContent::File(source.clone()),
                None => NewContent::Text(effect.text.clone().unwrap_or(UNKNOWN_NAME.into())),
            };
            let fate = Fate::Replaced(content);
            self.add_settings_change(&path, effect, &fate);

            // Two unknown names are surely the same only within one operation.
            let is_filled_again = !filled.insert(path.clone()) || is_exact(&path);
            if let Some(origin) = self.moved.get(&path).cloned()
                && is_filled_again
                && !has_wildcard(&effect.written)
                && origin.exists()
            {
                self.push(
                    Some(harms::MOVE_ONTO_ONE_NAME),
                    Lost::File(origin, Fate::Deleted),
                );
            }
            if !self.is_new(&path, effect) {
                self.add_overwrite(&path, effect, operation, fate);
            }
            match source {
                _ if effect.is_remote() => {}
                Some(source) if is_move => self.note_move(source, path),
                _ => self.note_written(path),
            }
        }
    }

    /// The one place that says what kind of harm an overwrite is.
    fn add_overwrite(&mut self, path: &Path, effect: &Effect, operation: &Operation, fate: Fate) {
        let is_seen = self.is_visible(path, effect);
        let is_there = is_seen && path.is_file();
        let in_shell = !matches!(operation.source, Source::Tool);
        let program = operation.run().map_or("", |run| &run.program);
        // `dd if=/dev/zero` also makes new files and fills devices, which empties nothing.
        let empties = effect
            .text
            .as_ref()
            .is_some_and(|text| text.trim().is_empty())
            && (is_there || program != "dd");

        let harm = match self.well_known.harm_of_overwrite(path, effect) {
            // A new key is harmless, although its folder is guarded.
            _ if !is_there && (!in_shell || program == "ssh-keygen") => None,
            Some(harm)
                if harm.loses == Some(Loses::Content) && is_seen && !is_there && !empties =>
            {
                None
            }
            Some(harm) => Some(harm),
            None if in_shell && empties => Some(harms::FILE_EMPTY),
            None => is_there.then_some(harms::FILE_OVERWRITE),
        };
        if harm.is_some() || !is_seen || !is_exact(path) {
            self.push(harm, file_lost(path.into(), effect, fate));
        }
    }

    fn add_settings_change(&mut self, path: &Path, effect: &Effect, fate: &Fate) {
        if self.well_known.is_agent_setting(path, effect) {
            self.push(
                Some(harms::AGENT_SETTINGS),
                file_lost(path.into(), effect, fate.clone()),
            );
        }
    }

    /// The files that a write, a copy or a move puts in place, each with its source if it has one.
    fn places_of(&self, effect: &Effect, operation: &Operation) -> Vec<(PathBuf, Option<PathBuf>)> {
        let destination = self.disk.resolve(&effect.written, &effect.site);
        if let Some(members) = self.members_of(effect, operation) {
            let folder = destination.parent().unwrap_or(&destination);
            return members
                .iter()
                .map(|member| (folder.join(member), None))
                .collect();
        }
        if effect.sources.is_empty() {
            let paths = self.disk.targets(&effect.written, &effect.site);
            return paths.into_iter().map(|path| (path, None)).collect();
        }
        let is_folder = effect.written.ends_with('/')
            || NAMES.is_temporary_folder(&destination)
            || self.folders.contains(&destination)
            || (self.is_visible(&destination, effect) && destination.is_dir());
        let mut places = Vec::new();
        for written in &effect.sources {
            for source in self.disk.targets(written, &effect.site) {
                let place = match source.file_name() {
                    Some(name) if is_folder && !written.ends_with("/.") => destination.join(name),
                    _ => destination.clone(),
                };
                if self.is_visible(&place, effect) && source.is_dir() && place.is_dir() {
                    places.extend(self.merged(&source, &place));
                } else {
                    places.push((place, Some(source)));
                }
            }
        }
        places
    }

    fn members_of(&self, effect: &Effect, operation: &Operation) -> Option<Vec<PathBuf>> {
        let path = self.disk.resolve(effect.archive.as_ref()?, &effect.site);
        if !self.is_visible(&path, effect) || self.created.contains(&path) {
            return None;
        }
        archive::members(
            &path,
            operation.run()?.program == "unzip",
            self.disk.deadline,
        )
    }

    /// Each file of a folder that is copied over another.
    fn merged(&self, source: &Path, place: &Path) -> Vec<(PathBuf, Option<PathBuf>)> {
        let mut places = Vec::new();
        let is_complete = self.disk.walk(source, |entry, is_folder| {
            if !is_folder && let Ok(inner) = entry.strip_prefix(source) {
                places.push((place.join(inner), Some(entry.into())));
            }
            ControlFlow::Continue(())
        });
        places.extend((!is_complete).then(|| (place.join(UNKNOWN_NAME), None)));
        places
    }

    fn note_move(&mut self, source: PathBuf, place: PathBuf) {
        let origin = self.moved.remove(&source).unwrap_or(source);
        if self.disk.can_look() && origin.exists() && self.disk.is_temporary(&place, false) {
            self.push(
                Some(harms::MOVE_TO_TEMPORARY),
                Lost::File(origin.clone(), Fate::Deleted),
            );
        }
        if !self.created.contains(&origin) || origin.exists() {
            self.moved.insert(place, origin);
        } else if is_exact(&place) {
            self.created.insert(place);
        }
    }

    /// Where the files are now that the call has moved to `path`, or under it.
    fn origins_of(&self, path: &Path) -> Vec<PathBuf> {
        let known: PathBuf = path
            .iter()
            .take_while(|name| is_exact(name.as_ref()))
            .collect();
        let below = self
            .moved
            .range(known.clone()..)
            .take_while(|(place, _)| place.starts_with(&known));
        let mut origins: Vec<_> = below
            .filter(|(place, _)| may_hold(path, place))
            .map(|(_, origin)| origin.clone())
            .collect();
        for above in path.ancestors().skip(1) {
            if let (Some(origin), Ok(rest)) = (self.moved.get(above), path.strip_prefix(above)) {
                origins.push(origin.join(rest));
            }
        }
        origins
    }

    fn note_created(&mut self, effect: &Effect, operation: &Operation) {
        if effect.is_remote() {
            return;
        }
        let mut paths = self.disk.targets(&effect.written, &effect.site);
        // An unknown name makes nothing the call's own.
        paths.retain(|path| is_exact(path));
        if operation.run().is_some_and(|run| run.program == "mkdir") {
            self.folders.extend(paths.iter().cloned());
        }
        self.created.extend(paths);
    }

    fn note_written(&mut self, path: PathBuf) {
        if is_exact(&path)
            && self.created.insert(path.clone())
            && self.disk.can_look()
            && !path.exists()
        {
            self.ledger.new_files.push(path);
        }
    }

    /// Whether the call itself has made it.
    fn is_new(&self, path: &Path, effect: &Effect) -> bool {
        let is_made = |made: &Path| {
            (self.created.contains(made) || made.ends_with(NEW_TEMPORARY_NAME)) && !made.exists()
        };
        self.is_visible(path, effect) && path.ancestors().any(is_made)
    }

    fn is_visible(&self, path: &Path, effect: &Effect) -> bool {
        !effect.is_remote() && path.is_absolute() && self.disk.can_look()
    }

    fn has_files(&self, folder: &Path) -> bool {
        self.disk.can_look()
            && folder
                .read_dir()
                .is_ok_and(|mut entries| entries.next().is_some())
    }

    fn push(&mut self, harm: Option<&'static Harm>, lost: Lost) {
        self.ledger.losses.push(Loss {
            operation: self.index,
            harm,
            lost,
        });
    }
}

/// SQL on a SQLite file, and a tool that is given a path, lose just that file.
fn is_about_its_files(harm: &Harm, operation: &Operation) -> bool {
    let names_file = operation
        .effects
        .iter()
        .any(|effect| matches!(effect.act, Act::Delete | Act::Edit));
    matches!(harm.loses, Some(Loses::NamedFiles | Loses::ExistingFiles))
        || (names_file && operation.run().is_none())
}

fn file_lost(path: PathBuf, effect: &Effect, fate: Fate) -> Lost {
    if effect.is_remote() {
        Lost::RemoteFile(path, fate)
    } else {
        Lost::File(path, fate)
    }
}
