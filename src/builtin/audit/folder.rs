//! The log's files: their names, their order and their lock.

use std::fs::File;
use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::chain::{self, Link, Sealed};
use crate::base::diagnostic::{InFile, Result};
use crate::base::files;
use crate::base::platform::{self, AtOffset};
use crate::model::config::Places;

const NAME: &str = "commands.log";
/// Our rotated files have this many digits, or one more, which tells them from logrotate's and from dates.
const DIGITS: usize = 6;

/// Where the log is.
#[derive(Clone)]
pub struct Folder {
    pub dir: PathBuf,
    /// The file that is being written.
    pub current: PathBuf,
    pub head: PathBuf,
}

impl Folder {
    pub fn of(places: &Places) -> Self {
        let dir = places.state().join("logs");
        Self {
            current: dir.join(NAME),
            dir,
            head: places.own("audit-head.json"),
        }
    }

    /// The files that we rotated, with their numbers, oldest first.
    pub fn rotated(&self) -> Result<Vec<(u64, PathBuf)>> {
        let mut rotated: Vec<_> = files::list_dir(&self.dir)?
            .into_iter()
            .filter_map(|path| Some((number_of(&path)?, path)))
            .collect();
        rotated.sort_unstable();
        Ok(rotated)
    }

    /// The files that another program rotated, such as `commands.log.1`, oldest first.
    pub fn rotated_by_others(&self) -> Result<Vec<PathBuf>> {
        let mut paths = files::list_dir(&self.dir)?;
        paths.retain(|path| is_others(path));
        paths.reverse();
        paths.sort_by_cached_key(|path| {
            path.metadata()
                .and_then(|metadata| metadata.modified())
                .ok()
        });
        Ok(paths)
    }

    /// Gives the current file the next number. The caller holds its lock.
    pub fn rotate(&self) -> Result<()> {
        let number = self
            .rotated()?
            .last()
            .map_or(1, |(last, _)| last.saturating_add(1));
        std::fs::rename(
            &self.current,
            self.dir.join(format!("{NAME}.{number:0DIGITS$}")),
        )
        .in_file(&self.current)
    }
}

/// Whether another program gave a log file this name.
pub fn is_others(path: &Path) -> bool {
    let suffix = files::file_name(path)
        .strip_prefix(NAME)
        .and_then(|rest| rest.strip_prefix(['.', '-']));
    suffix.is_some_and(|suffix| suffix.starts_with(|c: char| c.is_ascii_digit()))
        && number_of(path).is_none()
}

fn number_of(path: &Path) -> Option<u64> {
    let digits = files::file_name(path)
        .strip_prefix(NAME)?
        .strip_prefix('.')?;
    digits
        .parse()
        .ok()
        .filter(|_| (DIGITS..=DIGITS + 1).contains(&digits.len()))
}

/// The link of the first intact record near a file's start.
pub fn first_link(file: &File) -> io::Result<Option<Link>> {
    let mut start = vec![0; 256 << 10];
    let length = file.read_at(&mut start, 0)?;
    Ok(start[..length]
        .split(|byte| *byte == b'\n')
        .map(chain::trim)
        .find_map(Sealed::check)
        .map(|sealed| sealed.link))
}

/// The link of a file's last intact record.
pub fn last_link(file: &File) -> io::Result<Option<Link>> {
    let mut last = None;
    files::lines_back(file, chain::MAX_LINE_BYTES, |line| {
        last = line
            .map(chain::trim)
            .and_then(Sealed::check)
            .map(|sealed| sealed.link);
        if last.is_some() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    Ok(last)
}

/// The link of the last intact record in these files, which are in order of age.
pub fn last_link_in(rotated: &[(u64, PathBuf)]) -> Result<Option<Link>> {
    let last_in = |path| {
        platform::open_for_reading(path)
            .and_then(|file| last_link(&file))
            .in_file(path)
    };
    rotated
        .iter()
        .rev()
        .find_map(|(_, path)| last_in(path).transpose())
        .transpose()
}

/// Whether a file of this length ends in the middle of a line.
pub fn lacks_last_newline(file: &File, length: u64) -> io::Result<bool> {
    let mut last_byte = *b"\n";
    if length > 0 {
        file.read_at(&mut last_byte, length - 1)?;
    }
    Ok(last_byte != *b"\n")
}
