//! Reading, replacing and locking files safely.

mod backward;
pub mod stored;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

pub use backward::lines_back;

use crate::diagnostic::{Diagnostic, InFile, Result};
use crate::platform;

/// Reads a text file of at most `limit` bytes. `None` means that it does not exist.
pub fn read_text(path: &Path, limit: u64) -> Result<Option<String>> {
    Ok(read_bytes(path, limit)?.map(|bytes| decode(&bytes)))
}

/// Like [`read_text`], without decoding.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    match platform::open_for_reading(path) {
        Err(error) if is_absent(&error) => Ok(None),
        opened => opened.and_then(|file| read_opened(file, limit)).map(Some).in_file(path),
    }
}

/// Whether the file is there with exactly this content.
pub fn holds(path: &Path, content: &str) -> bool {
    read_bytes(path, content.len() as u64).is_ok_and(|bytes| bytes.as_deref() == Some(content.as_bytes()))
}

/// Whether the error only says that nothing is there.
pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

/// Reads all of an open file, if it is a regular one of at most `limit` bytes.
pub fn read_opened(file: File, limit: u64) -> io::Result<Vec<u8>> {
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    if metadata.len() > limit {
        return Err(io::Error::other(format!(
            "{} bytes is over the limit of {limit}; make it smaller",
            metadata.len()
        )));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Bytes as text: UTF-8, or UTF-16 if a byte-order mark says so.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// The problem with a file that was saved in another encoding, such as GBK, if its `text` shows that.
pub fn garbled(path: &Path, text: &str) -> Option<Diagnostic> {
    let (before, _) = text.split_once(char::REPLACEMENT_CHARACTER)?;
    let place = before.split('\n').enumerate().last().map(|(index, line)| (index + 1, line.chars().count() + 1))?;
    let problem = Diagnostic::new("some characters are unreadable, because the file is not UTF-8").in_file(path);
    Some(problem.at(place.0, place.1).fix("save it as UTF-8"))
}

/// A folder's entries in order of name. A folder that does not exist has none.
pub fn list_dir(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = match std::fs::read_dir(dir) {
        Err(error) if is_absent(&error) => Vec::new(),
        entries => entries.and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect()).in_file(dir)?,
    };
    paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(paths)
}

/// The entry of `listing` with this name, or else with this name in another letter case.
pub fn find_named<'a>(listing: &'a [PathBuf], name: &str) -> Option<&'a PathBuf> {
    let any_case = || listing.iter().find(|path| file_name(path).eq_ignore_ascii_case(name));
    listing.iter().find(|path| file_name(path) == name).or_else(any_case)
}

/// The last part of a path, or nothing if it is not text.
pub fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Creates a folder, and any missing parents, for the owner alone.
pub fn create_dir(dir: &Path) -> Result<()> {
    platform::create_private_dir(dir).in_file(dir)
}

/// Writes an owner-only file, whole or not at all.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes, false)
}

/// Replaces the content of a user's file, whole or not at all. Its mode, and a link to it, stay.
pub fn rewrite(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(&real_path(path), bytes, true)
}

fn replace(path: &Path, bytes: &[u8], keep_mode: bool) -> Result<()> {
    path.parent().map_or(Ok(()), create_dir)?;
    let mut file = platform::replace_file(path, keep_mode).in_file(path)?;
    file.write_all(bytes).and_then(|()| file.commit()).in_file(path)
}

/// Deletes a file if it is there.
pub fn remove(path: &Path) -> Result<()> {
    match std::fs::remove_file(path) {
        Err(error) if is_absent(&error) => Ok(()),
        removed => removed.in_file(path),
    }
}

/// Waits for sole use of a folder, which is created if need be, until the result is dropped.
/// The folder carries the lock because the files in it are replaced by renaming.
pub fn lock_dir(dir: &Path) -> Result<File> {
    create_dir(dir)?;
    File::open(dir).and_then(|folder| folder.lock().map(|()| folder)).in_file(dir)
}

/// The path with links resolved, or as given if it does not exist.
pub fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

/// Resolves a path as a user wrote it: `~` is the home folder, and a relative one starts at `base`.
pub fn user_path(written: impl AsRef<Path>, base: &Path) -> PathBuf {
    let joined = match (written.as_ref().strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => base.join(written),
    };
    let mut path = PathBuf::new();
    for component in joined.components() {
        if component != Component::ParentDir || !path.pop() {
            path.push(component);
        }
    }
    path
}

/// Remembers how a path looked, to tell later whether it has changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp {
    path: PathBuf,
    state: Option<Look>,
}

/// A file's identity, change time and size.
type Look = ((u64, u64), (i64, i64), u64);

impl Stamp {
    /// Take it before reading, so that a change during the read is not missed.
    pub fn of(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self { state: Self::look(&path), path }
    }

    /// Whether the path still looks the same.
    pub fn is_current(&self) -> bool {
        self.state == Self::look(&self.path)
    }

    /// The same path as it looks now.
    pub fn renewed(&self) -> Self {
        Self::of(&self.path)
    }

    fn look(path: &Path) -> Option<Look> {
        let metadata = path.metadata().ok()?;
        Some((platform::file_id(&metadata), platform::change_time(&metadata), metadata.len()))
    }
}
