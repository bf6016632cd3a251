//! Makes the copies for one call.

use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use sha2::{Digest, Sha256};

use super::entry::{Content, Entry, ExactPath, Gap};
use super::record::LostWork;
use crate::model::effects::disk::is_made_by_tools;

/// The hook's deadline must not pass.
const MAX_TIME: Duration = Duration::from_secs(8);
/// What is copied, and not linked, for one call.
const MAX_COPIED_BYTES: u64 = 2 << 30;
/// Reading a larger file twice costs more than keeping it twice.
const MAX_HASHED_BYTES: u64 = 16 << 20;
/// A file that changed within this time may change again with no change of its times.
const SETTLING: Duration = Duration::from_millis(50);
/// The start of the name of a copy that shares its bytes with the original.
pub const LINKED: &str = "linked-";

pub struct Keeper<'a> {
    pub loss: &'a mut LostWork,
    root: &'a Path,
    /// The bytes that the limit on all copies allows, and those that the disk has to spare.
    allowance: u64,
    room: u64,
    copied: u64,
    started: Instant,
}

impl<'a> Keeper<'a> {
    pub fn new(root: &'a Path, loss: &'a mut LostWork, allowance: u64) -> Self {
        let room = spare_bytes(root).max(0).unsigned_abs();
        Self {
            loss,
            root,
            allowance,
            room,
            copied: 0,
            started: Instant::now(),
        }
    }

    /// `may_link` says that nothing writes to these files before they are deleted.
    pub fn keep(&mut self, path: &Path, may_link: bool) {
        let root = self.root;
        let is_wanted = |entry: &walkdir::DirEntry| {
            !entry.path().starts_with(root)
                && (entry.depth() == 0
                    || !(entry.file_type().is_dir() && is_made_by_tools(entry.path())))
        };
        for entry in walkdir::WalkDir::new(path)
            .follow_root_links(false)
            .into_iter()
            .filter_entry(is_wanted)
        {
            if self.started.elapsed() > MAX_TIME {
                self.loss.gap = Some(Gap::TooLarge);
                return;
            }
            match entry
                .map_err(io::Error::from)
                .and_then(|entry| Ok((entry.path().symlink_metadata()?, entry.into_path())))
            {
                Ok((found, path)) => self.add(path, &found, may_link),
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(_) => self.loss.gap = Some(Gap::Failed),
            }
        }
    }

    fn add(&mut self, path: PathBuf, found: &Metadata, may_link: bool) {
        let content = if found.is_dir() {
            Content::Folder
        } else if found.is_symlink() {
            path.read_link()
                .map_or(Content::Missing(Gap::Failed), |target| {
                    Content::Link(ExactPath::new(target))
                })
        } else if found.is_file() {
            self.object_for(&path, found, may_link)
                .map_or_else(Content::Missing, Content::Object)
        } else {
            return;
        };
        self.loss.entries.push(Entry::new(path, found, content));
    }

    fn object_for(&mut self, path: &Path, found: &Metadata, may_link: bool) -> Result<String, Gap> {
        self.allowance = self
            .allowance
            .checked_sub(found.len())
            .ok_or(Gap::TooLarge)?;
        let objects = self.root.join("objects");
        let own_name = format!("{}-{}", self.loss.id, self.loss.entries.len());
        // Through another link, the bytes could still be changed.
        if may_link && found.nlink() == 1 {
            let name = format!("{LINKED}{own_name}");
            if fs::hard_link(path, objects.join(&name)).is_ok() {
                return Ok(name);
            }
        }
        let seen = self.root.join("seen").join(format!(
            "{:x}-{:x}-{:x}-{:x}-{:x}",
            found.dev(),
            found.ino(),
            found.len(),
            found.ctime(),
            found.ctime_nsec()
        ));
        if let Some(name) = seen
            .read_link()
            .ok()
            .filter(|name| objects.join(name).exists())
        {
            return Ok(name.to_string_lossy().into());
        }
        if self.copied + found.len() > MAX_COPIED_BYTES {
            return Err(Gap::TooLarge);
        } else if self.copied + found.len() > self.room {
            return Err(Gap::NoRoom);
        }
        self.copied += found.len();
        let name = copy_in(path, &objects, own_name).map_err(|error| {
            if error.kind() == io::ErrorKind::StorageFull {
                Gap::NoRoom
            } else {
                Gap::Failed
            }
        })?;
        if found
            .modified()
            .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > SETTLING))
        {
            // Without this note, the file is only read once more.
            let _ = symlink(&name, seen);
        }
        Ok(name)
    }
}

/// Gives the copy's name, which for all but large files is the digest of its content. The system clones it where it can.
pub fn copy_in(path: &Path, objects: &Path, own_name: String) -> io::Result<String> {
    let copy = objects.join(&own_name);
    let size = fs::copy(path, &copy).inspect_err(|_| drop(fs::remove_file(&copy)))?;
    File::open(&copy)?.set_permissions(Permissions::from_mode(0o600))?;
    if size > MAX_HASHED_BYTES {
        return Ok(own_name);
    }
    let name = const_hex::encode(Sha256::digest(fs::read(&copy)?));
    fs::rename(copy, objects.join(&name))?;
    Ok(name)
}

/// The free space beyond what we always leave: 2 GiB, or a tenth of a small disk.
pub fn spare_bytes(root: &Path) -> i64 {
    rustix::fs::statvfs(root).map_or(0, |disk| {
        (disk.f_bavail * disk.f_frsize) as i64
            - (disk.f_blocks * disk.f_frsize / 10).min(2 << 30) as i64
    })
}
