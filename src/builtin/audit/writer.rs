//! The open log and head files, and where the next record goes.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::chain::{self, Link, Recovery};
use super::flush::{Flushed, Flusher};
use super::folder::{self, Folder};
use super::head;
use super::record::Record;
use crate::base::diagnostic::{Diagnostic, InFile, Result};
use crate::base::files;
use crate::base::platform::{self, AtOffset};

/// How long the head file is taken to be still in its place.
const HEAD_TRUST: Duration = Duration::from_secs(1);
const MAX_REOPENINGS: usize = 1000;

/// An open file, and what tells whether its path still leads to it.
pub struct Opened {
    shared: Arc<Flushed>,
    id: (u64, u64),
}

impl Opened {
    fn at(
        path: &Path,
        mode: fn(&mut OpenOptions, bool) -> &mut OpenOptions,
        flusher: &Flusher,
    ) -> Result<Self> {
        let dir = path.parent().unwrap_or(path);
        files::create_dir(dir)?;
        let file = mode(platform::private_options().read(true).create(true), true)
            .open(path)
            .in_file(path)?;
        if let Err(error) = platform::make_private(&file) {
            tracing::warn!("{}: cannot make it owner-only: {error}", path.display());
        }
        let metadata = file.metadata().in_file(path)?;
        if metadata.len() == 0 {
            // A new file's name is part of its folder.
            flusher.flush_soon(&Flushed::new(File::open(dir).in_file(dir)?));
        }
        Ok(Self {
            id: platform::file_id(&metadata),
            shared: Flushed::new(file),
        })
    }

    pub fn file(&self) -> &File {
        &self.shared.file
    }

    /// `None` means that the file has been renamed, replaced or deleted.
    pub fn length_at(&self, path: &Path) -> Result<Option<u64>> {
        match platform::id_and_length(path) {
            Err(error) if files::is_absent(&error) => Ok(None),
            found => found
                .map(|(id, length)| (id == self.id).then_some(length))
                .in_file(path),
        }
    }
}

/// Where the next record goes.
pub struct End {
    length: u64,
    link: Link,
    lacks_newline: bool,
    pub recovered: Option<Recovery>,
    found_at: Instant,
}

pub struct Writer {
    pub log: Opened,
    head: Opened,
    /// As we left it. While the file's length is the same, nobody else has written.
    pub end: Option<End>,
    pub pruned_at: Option<Instant>,
    line: Vec<u8>,
    flusher: Flusher,
}

impl Writer {
    pub fn open(folder: &Folder) -> Result<Self> {
        let flusher = Flusher::start()?;
        let log = Opened::at(&folder.current, OpenOptions::append, &flusher)?;
        let head = Opened::at(&folder.head, OpenOptions::write, &flusher)?;
        Ok(Self {
            log,
            head,
            end: None,
            pruned_at: None,
            line: Vec::new(),
            flusher,
        })
    }

    /// Locks the file that is now the current one, and gives its length.
    pub fn lock(&mut self, folder: &Folder) -> Result<u64> {
        for _ in 0..MAX_REOPENINGS {
            crate::base::files::lock::wait_for(self.log.file(), File::try_lock)
                .in_file(&folder.current)?;
            if let Some(length) = self.log.length_at(&folder.current)? {
                return Ok(length);
            }
            self.log.file().unlock().in_file(&folder.current)?;
            self.log = Opened::at(&folder.current, OpenOptions::append, &self.flusher)?;
            self.end = None;
        }
        Err(
            Diagnostic::new("the file is replaced each time that it is opened")
                .in_file(&folder.current),
        )
    }

    pub fn write(&mut self, folder: &Folder, record: &Record, length: u64) -> Result<()> {
        let end = match self.end.take() {
            Some(end) if end.length == length && end.found_at.elapsed() < HEAD_TRUST => end,
            _ => self.find_end(folder, length)?,
        };
        self.line.clear();
        if end.lacks_newline {
            self.line.push(b'\n');
        }
        let link = chain::seal(record, &end.link, end.recovered, &mut self.line);
        append_whole(self.log.file(), &self.line, length).map_err(|error| {
            let problem = Diagnostic::from(error).in_file(&folder.current);
            Diagnostic {
                message: format!("the audit record was not written: {}", problem.message),
                ..problem
            }
        })?;
        self.flusher.flush_soon(&self.log.shared);
        // A head that is behind the log does no harm, so it need not reach the disk as soon.
        head::write(self.head.file(), &link).in_file(&folder.head)?;
        self.end = Some(End {
            length: length + self.line.len() as u64,
            link,
            lacks_newline: false,
            recovered: None,
            ..end
        });
        Ok(())
    }

    pub fn find_end(&mut self, folder: &Folder, length: u64) -> Result<End> {
        if self.head.length_at(&folder.head)?.is_none() {
            self.head = Opened::at(&folder.head, OpenOptions::write, &self.flusher)?;
        }
        let head = head::read(self.head.file()).in_file(&folder.head)?;
        let logged = match folder::last_link(self.log.file()).in_file(&folder.current)? {
            None if head.is_none() => folder::last_link_in(&folder.rotated()?)?,
            logged => logged,
        };
        // The log is ahead after a crash between the two writes. The head is ahead when records were
        // removed, and going on from it keeps that gap in the chain.
        let link = logged
            .into_iter()
            .chain(head)
            .max_by_key(|link| link.seq)
            .unwrap_or(Link::START);
        if head != Some(link) {
            head::write(self.head.file(), &link).in_file(&folder.head)?;
            self.flusher.flush_soon(&self.head.shared);
        }
        let lacks_newline =
            folder::lacks_last_newline(self.log.file(), length).in_file(&folder.current)?;
        let lost_head = (head.is_none() && logged.is_some()).then_some(Recovery::LostHead);
        let recovered = lost_head.or(lacks_newline.then_some(Recovery::TornLine));
        Ok(End {
            length,
            link,
            lacks_newline,
            recovered,
            found_at: Instant::now(),
        })
    }
}

/// Appends all of `line` to a file of `length` bytes, or none of it.
fn append_whole(mut file: &File, line: &[u8], length: u64) -> io::Result<()> {
    file.write_all(line).inspect_err(|_| {
        // OpenClaw's logger takes no lock, so only bytes that are certainly ours are taken back.
        let mut added = vec![0; line.len()];
        if file
            .read_at(&mut added, length)
            .is_ok_and(|count| count > 0 && line.starts_with(&added[..count]))
        {
            // If this fails too, the next writer finds a torn line and goes on after it.
            let _ = file.set_len(length);
        }
    })
}
