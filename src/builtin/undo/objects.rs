//! The folder of copied bytes. Equal pieces are stored once, under their digest.

use std::collections::HashMap;
use std::collections::hash_map::Entry as Slot;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use super::entry::{Content, Entry, Gap, Stat};
use crate::base::platform;
use crate::model::effects::git::BlobReader;

/// A change to a large file costs only the pieces that it touches.
pub const PIECE_BYTES: u64 = 1 << 20;
/// The start of the name of a copy that shares its bytes with the original.
pub const LINKED: &str = "linked-";

#[derive(Clone, Debug)]
pub struct Objects(pub PathBuf);

/// A name that no other thread or process makes up.
pub fn unique_name() -> String {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let time = chrono::Utc::now().timestamp_micros();
    let count = COUNT.fetch_add(1, Ordering::Relaxed);
    format!("{time:x}-{:x}-{count:x}", std::process::id())
}

impl Objects {
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    fn add(&self, bytes: &[u8]) -> io::Result<String> {
        let name = const_hex::encode(Sha256::digest(bytes));
        // A power cut may have left an empty one.
        if !fs::metadata(self.path(&name)).is_ok_and(|found| found.len() == bytes.len() as u64) {
            self.create(&name, |file| file.write_all(bytes))?;
        }
        Ok(name)
    }

    fn create(&self, name: &str, fill: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
        let draft = self.path(&unique_name());
        let mut file = platform::private_options()
            .write(true)
            .create_new(true)
            .open(&draft)?;
        fill(&mut file)
            .and_then(|()| fs::rename(&draft, self.path(name)))
            .inspect_err(|_| drop(fs::remove_file(&draft)))
    }

    pub fn add_pieces(&self, source: &mut dyn Read) -> io::Result<Content> {
        let (mut names, mut piece) = (Vec::new(), Vec::with_capacity(8192));
        while names.is_empty() || piece.len() as u64 == PIECE_BYTES {
            piece.clear();
            source.take(PIECE_BYTES).read_to_end(&mut piece)?;
            names.push(self.add(&piece)?);
        }
        Ok(match &names[..] {
            [only] => Content::Object(only.clone()),
            _ => Content::Pieces(names),
        })
    }

    /// For a file that is too large to read. The system clones it where it can.
    pub fn add_whole(&self, path: &Path) -> io::Result<Content> {
        let name = unique_name();
        let copy = self.path(&name);
        fs::copy(path, &copy)
            .and_then(|_| platform::make_private(&File::open(&copy)?))
            .inspect_err(|_| drop(fs::remove_file(&copy)))?;
        Ok(Content::Object(name))
    }

    pub fn add_json(&self, value: &impl Serialize) -> io::Result<String> {
        self.add(&serde_json::to_vec(value)?)
    }

    pub fn read_json<T: DeserializeOwned>(&self, name: &str) -> io::Result<T> {
        Ok(serde_json::from_slice(&fs::read(self.path(name))?)?)
    }

    /// Whether all its bytes are here.
    pub fn has(&self, entry: &Entry) -> bool {
        entry.objects().iter().all(|name| self.path(name).exists())
    }

    pub fn write(&self, entry: &Entry, to: &mut impl Write) -> io::Result<()> {
        let mut size = 0;
        for name in entry.objects() {
            size += io::copy(&mut File::open(self.path(name))?, to)?;
        }
        if size < entry.before.size {
            return Err(io::Error::other("its copy is incomplete"));
        }
        Ok(())
    }

    /// Fetches what only git holds, so that these entries no longer depend on git. Those not reached in time still do.
    pub fn fetch_blobs(&self, entries: &mut [Entry], deadline: Option<Instant>) {
        let mut readers = HashMap::new();
        for entry in entries {
            let Content::Blob(folder, id) = &entry.content else {
                continue;
            };
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                return;
            }
            let reader = match readers.entry(folder.get().to_owned()) {
                Slot::Occupied(known) => Ok(known.into_mut()),
                Slot::Vacant(new) => BlobReader::open(folder.get()).map(|it| new.insert(it)),
            };
            match reader.and_then(|git| git.read(id, |bytes| self.add_pieces(bytes))) {
                Ok(content) => entry.content = content,
                Err(error) if error.kind() == io::ErrorKind::StorageFull => return,
                Err(_) => entry.content = Content::Missing(Gap::Failed),
            }
        }
    }

    /// Whether what is at the entry's path now is what was there, in kind, mode and bytes.
    pub fn is_unchanged(&self, entry: &Entry, now: &Stat) -> bool {
        let before = &entry.before;
        match &entry.content {
            _ if before.mode != now.mode => false,
            Content::Absent | Content::Folder => true,
            Content::Link(target) => entry
                .path()
                .read_link()
                .is_ok_and(|now| now == target.get()),
            Content::Missing(_) if before.is_folder() => true,
            Content::Missing(_) | Content::Blob(..) => before.identity() == now.identity(),
            Content::Object(name) if name.starts_with(LINKED) => before.looks_like(now),
            _ => before.size == now.size && self.has_same_bytes(entry).is_ok(),
        }
    }

    fn has_same_bytes(&self, entry: &Entry) -> io::Result<()> {
        self.write(
            entry,
            &mut Comparison(platform::open_for_reading(entry.path())?),
        )
    }
}

/// Fails when it is given other bytes than the file has next.
struct Comparison(File);

impl Write for Comparison {
    fn write(&mut self, expected: &[u8]) -> io::Result<usize> {
        let mut found = vec![0; expected.len()];
        self.0.read_exact(&mut found)?;
        if found != expected {
            return Err(io::ErrorKind::InvalidData.into());
        }
        Ok(expected.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
