//! The log's files as they were at one moment, cut into blocks that can be read in any order.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::diagnostic::{Diagnostic, InFile, Result};
use crate::base::files;
use crate::base::platform::{self, AtOffset};
use crate::builtin::audit::chain::Link;
use crate::builtin::audit::folder::{self, Folder};
use crate::builtin::audit::head;
use crate::model::config::Places;

/// Small enough to stay in the processor's cache between reading and searching.
const BLOCK_BYTES: u64 = 256 << 10;
const COMPRESSED: [&str; 5] = ["gz", "bz2", "xz", "zst", "zip"];

/// One of the log's files.
pub struct Part {
    pub path: PathBuf,
    pub length: u64,
    id: (u64, u64),
    /// The current file is held open, because it may be renamed at any time.
    held: Option<Arc<File>>,
}

impl Part {
    fn of(path: PathBuf, file: &File) -> Result<Self> {
        let metadata = file.metadata().in_file(&path)?;
        if !metadata.is_file() {
            return Err(Diagnostic::new("not a regular file")
                .in_file(path)
                .fix("move it out of the way"));
        }
        let mut start = [0; 2];
        file.read_at(&mut start, 0).in_file(&path)?;
        if encoding_rs::Encoding::for_bom(&start).is_some() {
            return Err(Diagnostic::new("the log has been saved as UTF-16")
                .in_file(path)
                .fix("save it as UTF-8"));
        }
        Ok(Self {
            path,
            length: metadata.len(),
            id: platform::file_id(&metadata),
            held: None,
        })
    }

    fn all(paths: impl IntoIterator<Item = PathBuf>) -> Result<Vec<Self>> {
        let open = |path: PathBuf| {
            open_if_there(&path)
                .in_file(&path)?
                .map(|file| Self::of(path, &file))
                .transpose()
        };
        paths
            .into_iter()
            .filter_map(|path| open(path).transpose())
            .collect()
    }

    pub fn open(&self) -> Result<Arc<File>> {
        self.held.clone().map_or_else(
            || {
                platform::open_for_reading(&self.path)
                    .map(Arc::new)
                    .in_file(&self.path)
            },
            Ok,
        )
    }
}

/// Puts the files that another program rotated where the chain has them. One that starts with the
/// same record as another file is a backup, and is left out.
fn with_others(ours: Vec<Part>, mut others: Vec<Part>) -> Result<Vec<Part>> {
    if others.is_empty() {
        return Ok(ours);
    }
    let with_start = |part: Part| {
        Ok((
            folder::first_link(&*part.open()?).in_file(&part.path)?,
            part,
        ))
    };
    let mut parts = ours
        .into_iter()
        .map(with_start)
        .collect::<Result<Vec<_>>>()?;
    let name_length = |part: &Part| part.path.as_os_str().len();
    others.reverse();
    for other in others {
        let (start, other) = with_start(other)?;
        let seq = start.map(|link| link.seq);
        let is_later = |(theirs, part): &(Option<Link>, Part)| {
            part.held.is_some() || theirs.map(|link| link.seq) >= seq
        };
        match parts
            .iter_mut()
            .find(|(theirs, _)| start.is_some() && *theirs == start)
        {
            // Of `commands.log.2` and `commands.log.20270102`, the one with the date is the backup.
            Some((_, same))
                if folder::is_others(&same.path) && name_length(&other) < name_length(same) =>
            {
                *same = other
            }
            Some(_) => {}
            None => parts.insert(
                parts.iter().position(is_later).unwrap_or(parts.len()),
                (start, other),
            ),
        }
    }
    Ok(parts.into_iter().map(|(_, part)| part).collect())
}

/// Where a line starts.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub part: usize,
    pub offset: u64,
}

/// The lines that start in a range of one file.
#[derive(Clone, Copy)]
pub struct Block {
    pub(super) start: Place,
    pub(super) end: u64,
}

impl Block {
    /// Its size.
    pub fn bytes(&self) -> u64 {
        self.end - self.start.offset
    }
}

/// The log's files as they were at one moment.
pub struct Snapshot {
    pub(super) folder: Folder,
    /// Oldest first.
    pub(super) parts: Vec<Part>,
    pub(super) head: Option<Link>,
    /// Files that another program rotated and compressed. They are not read.
    pub compressed: Vec<PathBuf>,
}

impl Snapshot {
    /// Notes the files and their lengths. Records that are written later are not part of it.
    pub fn take(places: &Places) -> Result<Self> {
        let folder = Folder::of(places);
        // The lock keeps writers out, so that the head and the files agree.
        let current = lock_current(&folder.current).in_file(&folder.current)?;
        let head =
            open_if_there(&folder.head).and_then(|file| file.as_ref().map_or(Ok(None), head::read));
        let head = head.in_file(&folder.head)?;
        let (compressed, others): (Vec<_>, Vec<_>) =
            folder.rotated_by_others()?.into_iter().partition(|path| {
                path.extension()
                    .is_some_and(|ending| COMPRESSED.iter().any(|known| ending == *known))
            });
        let mut parts = Part::all(folder.rotated()?.into_iter().map(|(_, path)| path))?;
        if let Some(file) = current {
            let part = Part::of(folder.current.clone(), &file)?;
            file.unlock().in_file(&part.path)?;
            parts.push(Part {
                held: Some(Arc::new(file)),
                ..part
            });
        } else if folder.current.exists() {
            // That was the middle of a rotation.
            return Self::take(places);
        }
        Ok(Self {
            folder,
            parts: with_others(parts, Part::all(others)?)?,
            head,
            compressed,
        })
    }

    /// The file that is being written, whether or not it exists.
    pub fn path(&self) -> &Path {
        &self.folder.current
    }

    /// The size of all its files.
    pub fn bytes(&self) -> u64 {
        self.parts.iter().map(|part| part.length).sum()
    }

    /// Where the next line would go.
    pub(super) fn end(&self) -> Place {
        Place {
            part: self.parts.len().saturating_sub(1),
            offset: self.parts.last().map_or(0, |part| part.length),
        }
    }

    pub(super) fn lacks_last_newline(&self) -> Result<bool> {
        let Some(last) = self.parts.last() else {
            return Ok(false);
        };
        folder::lacks_last_newline(&*last.open()?, last.length).in_file(&last.path)
    }

    /// The whole log, oldest first.
    pub fn blocks(&self) -> Vec<Block> {
        self.blocks_from(Place::default())
    }

    /// What has been added since `earlier`. `None` means that the file it ended in is gone or shorter.
    pub fn blocks_since(&self, earlier: &Self) -> Option<Vec<Block>> {
        let Some(last) = earlier.parts.last() else {
            return Some(self.blocks());
        };
        let part = self
            .parts
            .iter()
            .rposition(|part| part.id == last.id && part.length >= last.length)?;
        Some(self.blocks_from(Place {
            part,
            offset: last.length,
        }))
    }

    /// The newest file.
    pub fn newest_blocks(&self) -> Vec<Block> {
        self.blocks_from(Place {
            offset: 0,
            ..self.end()
        })
    }

    pub(super) fn blocks_from(&self, from: Place) -> Vec<Block> {
        let mut blocks = Vec::new();
        for (part, Part { length, .. }) in self.parts.iter().enumerate().skip(from.part) {
            let mut offset = if part == from.part { from.offset } else { 0 };
            // A short last block is all that a look at the newest records has to read.
            for limit in [length.saturating_sub(BLOCK_BYTES / 8), *length] {
                while offset < limit {
                    let end = limit.min(offset + BLOCK_BYTES);
                    blocks.push(Block {
                        start: Place { part, offset },
                        end,
                    });
                    offset = end;
                }
            }
        }
        blocks
    }

    /// Makes a function that gives a message its file and line. It is quickest for places in order.
    pub(super) fn locator(&self) -> impl FnMut(Place, String) -> Result<Diagnostic> {
        let mut counted = Place::default();
        let mut line = 1;
        let mut buffer = Vec::new();
        move |place, message| {
            let Some(part) = self.parts.get(place.part) else {
                return Ok(Diagnostic::new(message).in_file(self.path()));
            };
            if counted.part != place.part || counted > place {
                counted = Place { offset: 0, ..place };
                line = 1;
            }
            let file = part.open()?;
            while counted < place {
                buffer.resize(BLOCK_BYTES.min(place.offset - counted.offset) as usize, 0);
                file.read_exact_at(&mut buffer, counted.offset)
                    .in_file(&part.path)?;
                line += memchr::memchr_iter(b'\n', &buffer).count();
                counted.offset += buffer.len() as u64;
            }
            Ok(Diagnostic {
                line: Some(line),
                ..Diagnostic::new(message).in_file(&part.path)
            })
        }
    }
}

fn open_if_there(path: &Path) -> io::Result<Option<File>> {
    match platform::open_for_reading(path) {
        Err(error) if files::is_absent(&error) => Ok(None),
        opened => opened.map(Some),
    }
}

/// Opens and locks the file that the path leads to once the lock is held.
fn lock_current(path: &Path) -> io::Result<Option<File>> {
    while let Some(file) = open_if_there(path)? {
        crate::base::files::lock::wait_for(&file, File::try_lock_shared)?;
        let id = platform::file_id(&file.metadata()?);
        if path
            .metadata()
            .is_ok_and(|now| platform::file_id(&now) == id)
        {
            return Ok(Some(file));
        }
    }
    Ok(None)
}
