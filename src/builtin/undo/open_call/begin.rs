//! Before a call: the project's checkpoint, and copies of what the call names.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};

use super::{Ending, OpenCall, Progress};
use crate::base::diagnostic::{InFile, Result};
use crate::builtin::undo::checkpoint::{Checkpoint, Latest};
use crate::builtin::undo::copies::Copies;
use crate::builtin::undo::entry::{self, Entry, ExactPath, Gap};
use crate::builtin::undo::keeper::{Keeper, MAX_TIME, Threat};
use crate::builtin::undo::record::LostWork;
use crate::builtin::undo::targets::{self, Kept};
use crate::model::effects::disk::{Disk, is_exact};
use crate::model::effects::{Backup, Call, Loss};
use crate::model::store::Scope;

pub struct Start<'a> {
    pub call: &'a Call,
    pub key: &'a str,
    pub work: LostWork,
    /// What has changed since then is off the record.
    pub private_since: Option<DateTime<Utc>>,
}

impl Copies {
    /// Notes the call as under way, and says for each of its losses whether there is a copy.
    pub(crate) fn begin(&self, start: Start) -> Result<Vec<Backup>> {
        let Start {
            call,
            key,
            mut work,
            private_since,
        } = start;
        // The same call, tried again after a refusal.
        self.end(key, Ending::NotKnownToRun)?;
        let _lock = self.share()?;
        let disk = call.disk().lasting(MAX_TIME);
        let mut keeper = Keeper::new(&self.objects, self.limits.bytes);
        keeper.private_since = private_since;

        let shreds = shredded_by(call);
        let mut named = targets::files_of(call);
        named.retain(|(path, _)| !shreds.contains(path));
        let root = work
            .root()
            .map(PathBuf::from)
            .filter(|root| can_watch(root, &disk));
        let is_inside = |path: &Path| root.as_ref().is_some_and(|root| path.starts_with(root));
        // A folder holds other files, and a file with a second link has another name.
        let is_several = |path: &Path| {
            path.symlink_metadata()
                .is_ok_and(|found| found.is_dir() || found.nlink() > 1)
        };
        let reaches_further = named
            .iter()
            .any(|(path, _)| is_inside(path) && is_several(path));
        let watched = root
            .as_deref()
            .filter(|_| reaches_further || !targets::touches_only_named_files(call));
        let checkpoint = watched
            .map(|root| self.checkpoint(root, &work.agent, &mut keeper, &disk))
            .transpose()?;

        // Git's copies count only while git itself is safe.
        let is_git_at_stake = named
            .iter()
            .any(|(path, _)| path.iter().any(|name| name == ".git"));
        let is_covered = |(path, _): &mut (PathBuf, Threat)| {
            let covers = |(_, checkpoint): &(String, Checkpoint)| checkpoint.covers(path);
            !is_git_at_stake && is_inside(path) && checkpoint.as_ref().is_some_and(covers)
        };
        let covered: Vec<_> = named
            .extract_if(.., is_covered)
            .map(|(path, _)| path)
            .collect();
        for (path, threat) in &named {
            work.entries.extend(keeper.keep_tree(path, *threat, &disk));
        }
        let made = call
            .new_files()
            .chain(call.losses().iter().filter_map(Loss::file))
            .filter(|path| watched.is_none() && is_inside(path));
        let moved = call.move_destinations().iter().map(PathBuf::as_path);
        work.entries
            .extend(made.chain(moved).flat_map(absent_up_to));
        entry::put_in_order(&mut work.entries);
        work.commits = targets::commits_of(call);
        work.commits.retain(|commit| commit.hold(&work.id));

        let kept = Kept {
            entries: &work.entries,
            gap: keeper.gap,
            commits: &work.commits,
            watched,
            covered: &covered,
        };
        let backups = kept.backups(call);
        let is_elsewhere = call.losses().iter().any(targets::is_elsewhere);
        work.gap = keeper.gap.or(is_elsewhere.then_some(Gap::Elsewhere));
        let open = OpenCall {
            work,
            checkpoint: checkpoint.map(|(name, _)| name),
            progress: Progress::Unreported,
            shreds,
        };
        if open.checkpoint.is_some() || !open.work.is_empty() || !open.shreds.is_empty() {
            self.store.save(Scope::Agent(key), open)?;
        }
        self.note_copied(keeper.copied)?;
        Ok(backups)
    }

    /// Gives it with the name of its object.
    fn checkpoint(
        &self,
        root: &Path,
        agent: &str,
        keeper: &mut Keeper,
        disk: &Disk,
    ) -> Result<(String, Checkpoint)> {
        let key = root.to_string_lossy();
        let latest = self.store.load::<Latest>(Scope::Agent(&key)).ok().flatten();
        let name = latest.map(|latest| latest.checkpoint).unwrap_or_default();
        let last: Checkpoint = self.objects.read_json(&name).unwrap_or_default();
        let new = last.renewed(root, keeper, disk).in_file(&self.root)?;
        if new == last {
            return Ok((name, new));
        }
        let name = self.objects.add_json(&new).in_file(&self.root)?;
        let latest = Latest {
            root: ExactPath::new(root),
            agent: agent.into(),
            checkpoint: name.clone(),
        };
        self.store.save(Scope::Agent(&key), latest)?;
        Ok((name, new))
    }
}

/// A home folder is too much to watch.
fn can_watch(root: &Path, disk: &Disk) -> bool {
    let home = disk.around().home.as_deref().unwrap_or(Path::new("/"));
    root.is_dir() && !home.starts_with(root)
}

fn shredded_by(call: &Call) -> Vec<PathBuf> {
    let shreds = |loss: &&Loss| {
        call.operations()[loss.operation]
            .run()
            .is_some_and(|run| run.matches("shred|srm"))
    };
    let losses = call.losses().iter().filter(shreds);
    losses.filter_map(Loss::file).map(Into::into).collect()
}

/// The path and the folders above it, as far as they are not there.
fn absent_up_to(path: &Path) -> impl Iterator<Item = Entry> {
    let is_absent =
        |path: &&Path| path.is_absolute() && is_exact(path) && path.symlink_metadata().is_err();
    path.ancestors().take_while(is_absent).map(Entry::absent)
}
