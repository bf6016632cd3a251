//! A SQLite database is several files, which are right only together.

use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::base::platform;

const JOURNALS: [&str; 3] = ["-wal", "-shm", "-journal"];
const HEADER: &[u8; 16] = b"SQLite format 3\0";

/// If this is a database or one of its journals, the database comes first, and then all the names that its journals can have.
pub fn files_with(path: &Path) -> Vec<PathBuf> {
    let name = path.as_os_str().as_bytes();
    let own = JOURNALS
        .iter()
        .find_map(|ending| name.strip_suffix(ending.as_bytes()));
    let with = |ending: &str| {
        let mut name = std::ffi::OsStr::from_bytes(own.unwrap_or(name)).to_owned();
        name.push(ending);
        PathBuf::from(name)
    };
    [""].into_iter().chain(JOURNALS).map(with).collect()
}

pub fn is_database(file: &Path) -> bool {
    let mut start = [0; HEADER.len()];
    let read = platform::open_for_reading(file).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == *HEADER
}
