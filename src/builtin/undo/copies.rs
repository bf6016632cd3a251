//! The store of copies: keeping before a call, and settling after it.

use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::Duration;

use super::entry::{Content, Entry, Gap};
use super::keeper::{Keeper, LINKED, copy_in};
use super::record::LostWork;
use super::targets::Target;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::{files, text};
use crate::model::config::Places;

/// When copies go. The oldest go first.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Limits {
    /// How long one is kept.
    pub age: Duration,
    /// The most that all may take.
    pub bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            age: Duration::from_secs(7 * 24 * 3600),
            bytes: 20_000_000_000,
        }
    }
}

/// The copies in one state folder.
#[derive(Clone, Debug)]
pub struct Copies {
    pub(super) root: PathBuf,
    pub(super) limits: Limits,
}

impl Copies {
    /// Those in these places.
    pub fn new(places: &Places, limits: Limits) -> Self {
        let state = places.state();
        let real = Places::new(state.canonicalize().unwrap_or(state.into()));
        Self {
            root: real.own("undo"),
            limits,
        }
    }

    /// Many may keep and restore at once, but not while copies are being deleted.
    pub(super) fn lock(&self, is_deleting: bool) -> Result<File> {
        if !self.root.join("calls").is_dir() {
            for name in ["objects", "seen", "open", "calls"] {
                files::create_dir(&self.root.join(name))?;
            }
        }
        let folder = File::open(&self.root)?;
        if is_deleting {
            folder.lock()?
        } else {
            folder.lock_shared()?
        }
        Ok(folder)
    }

    pub(super) fn files_in(&self, folder: &str) -> Vec<PathBuf> {
        self.root
            .join(folder)
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
            .collect()
    }

    pub(super) fn call_file(&self, id: &str) -> PathBuf {
        self.root.join("calls").join(format!("{id}.json"))
    }

    fn open_file(&self, session: &str, call_key: &str) -> PathBuf {
        self.root.join("open").join(format!(
            "{}-{}.json",
            text::digest(session),
            text::digest(call_key)
        ))
    }

    /// Adds copies of what the call will touch, and of `others` that it might, and notes the call as under way.
    /// Gives the copies of the targets.
    pub(super) fn keep(
        &self,
        session: &str,
        call_key: &str,
        mut loss: LostWork,
        targets: &[Target],
        others: &[PathBuf],
    ) -> Result<LostWork> {
        const MAX_OTHER_BYTES: u64 = 256 << 20;
        // The same call, tried again after a refusal.
        self.settle(session, call_key, false)?;
        let _lock = self.lock(false)?;
        let mut keeper = Keeper::new(&self.root, &mut loss, self.limits.bytes);
        let mut sorted: Vec<_> = targets.iter().collect();
        sorted.sort_by_key(|target| (&target.path, target.is_only_deleted));
        sorted.dedup_by(|later, earlier| later.path.starts_with(&earlier.path));
        for target in &sorted {
            keeper.keep(&target.path, target.is_only_deleted);
        }
        let of_targets = loss.clone();
        let mut keeper = Keeper::new(
            &self.root,
            &mut loss,
            self.limits.bytes.min(MAX_OTHER_BYTES),
        );
        for path in others
            .iter()
            .filter(|path| !sorted.iter().any(|target| path.starts_with(&target.path)))
        {
            keeper.keep(path, false);
        }
        if !loss.is_empty() {
            loss.write(&self.open_file(session, call_key))?;
        }
        Ok(of_targets)
    }

    /// After a call, finds out what it did lose. Gives that, if it is anything.
    pub fn settle(&self, session: &str, call_key: &str, has_run: bool) -> Result<Option<LostWork>> {
        self.settle_file(self.open_file(session, call_key), has_run)
    }

    /// Does that for a session's calls whose end the host did not report.
    pub fn settle_session(&self, session: &str) -> Result<()> {
        let start = text::digest(session);
        for file in self
            .files_in("open")
            .into_iter()
            .filter(|file| files::file_name(file).starts_with(&start))
        {
            self.settle_file(file, false)?;
        }
        Ok(())
    }

    fn settle_file(&self, file: PathBuf, has_run: bool) -> Result<Option<LostWork>> {
        let Some(mut loss) = LostWork::read(&file)? else {
            return Ok(None);
        };
        let _lock = self.lock(false)?;
        loss.entries.retain_mut(|entry| self.settle_entry(entry));
        loss.commits.retain(|commit| !commit.is_there());
        loss.gap = loss.gap.filter(|_| has_run || !loss.entries.is_empty());
        if !loss.is_empty() {
            loss.write(&self.call_file(&loss.id))?;
        }
        let _ = std::fs::remove_file(file);
        Ok((!loss.is_empty()).then_some(loss))
    }

    /// Says whether the entry was lost. From here on, its copy shares its bytes with no other file.
    fn settle_entry(&self, entry: &mut Entry) -> bool {
        let Some(name) = entry.object().filter(|name| name.starts_with(LINKED)) else {
            return !entry.is_in_place();
        };
        let objects = self.root.join("objects");
        let link = objects.join(name);
        if !link.metadata().is_ok_and(|found| found.nlink() > 1) {
            return true;
        }
        let is_lost = !entry.is_same_inode();
        // It was moved, as into the trash, or its folder was.
        if is_lost {
            entry.content = copy_in(&link, &objects, name.replace(LINKED, ""))
                .map_or(Content::Missing(Gap::Failed), Content::Object);
        }
        let _ = std::fs::remove_file(link);
        is_lost
    }

    /// The calls that lost something, newest first. A list that cannot be read is passed to `warn`.
    pub fn list(&self, agent: Option<&str>, mut warn: impl FnMut(Diagnostic)) -> Vec<LostWork> {
        let mut read = |folder: &str| -> Vec<LostWork> {
            let files = self.files_in(folder).into_iter().filter(|file| {
                file.extension()
                    .is_some_and(|extension| extension == "json")
            });
            files
                .filter_map(|file| LostWork::read(&file).map_err(&mut warn).ok().flatten())
                .collect()
        };
        let mut losses = read("calls");
        // A call may still be running, or its host may have died.
        for mut loss in read("open") {
            loss.entries.retain(|entry| !entry.is_in_place());
            loss.commits.retain(|commit| !commit.is_there());
            losses.extend(loss.has_copy().then_some(loss));
        }
        losses.retain(|loss| agent.is_none_or(|agent| loss.agent == agent));
        losses.sort_by_key(|loss| std::cmp::Reverse(loss.time));
        losses
    }
}

impl LostWork {
    /// The one with this id, or for `last` the newest that has a copy.
    pub fn find(losses: Vec<Self>, id: &str) -> Option<Self> {
        losses.into_iter().find(|loss| {
            loss.id.eq_ignore_ascii_case(id) || (id.eq_ignore_ascii_case("last") && loss.has_copy())
        })
    }
}
