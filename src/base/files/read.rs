//! Reads files of a bounded size, without ever waiting for a pipe.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::base::diagnostic::{Diagnostic, InFile, Result};
use crate::base::platform;

/// Reads a text file of at most `limit` bytes. `None` means that it does not exist.
pub fn read_text(path: &Path, limit: u64) -> Result<Option<String>> {
    Ok(read_bytes(path, limit)?.map(|bytes| decode(&bytes)))
}

/// Like [`read_text`], without decoding.
pub fn read_bytes(path: &Path, limit: u64) -> Result<Option<Vec<u8>>> {
    match platform::open_for_reading(path) {
        Err(error) if is_absent(&error) => Ok(None),
        opened => opened
            .and_then(|file| read_opened(file, limit))
            .map(Some)
            .in_file(path),
    }
}

/// Whether the file is there with exactly this content.
pub fn holds(path: &Path, content: &str) -> bool {
    read_bytes(path, content.len() as u64)
        .is_ok_and(|bytes| bytes.as_deref() == Some(content.as_bytes()))
}

/// Whether the error only says that nothing is there.
pub fn is_absent(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
    )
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
    let place = before
        .split('\n')
        .enumerate()
        .last()
        .map(|(index, line)| (index + 1, line.chars().count() + 1))?;
    let problem = Diagnostic::new("some characters are unreadable, because the file is not UTF-8")
        .in_file(path);
    Some(problem.at(place.0, place.1).fix("save it as UTF-8"))
}
