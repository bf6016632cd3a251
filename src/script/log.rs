//! What a hook prints: masked, owner-only, and bounded in rate and in size.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::program::Program;
use super::trace;
use crate::config::Places;
use crate::event::iso_time;
use crate::files::{self, stored};
use crate::{platform, redact, text};

/// At this size the log becomes `<name>.log.1`, which replaces the one before.
const MAX_BYTES: u64 = 1 << 20;
const MAX_LINE_BYTES: usize = 16 << 10;
const WINDOW: Duration = Duration::from_secs(1);
const BYTES_PER_WINDOW: usize = 128 << 10;
const TIME_BYTES: usize = "2026-01-01T00:00:00.000Z ".len();

/// Where a hook's log is.
pub fn file(places: &Places, hook: &str) -> PathBuf {
    let plain: String = hook.chars().filter(|c| c.is_alphanumeric() || matches!(c, '-' | '_')).take(50).collect();
    let stem = if plain == hook { plain } else { format!("{plain}-{}", &stored::digest(hook)[..8]) };
    places.own("logs").join(stem + ".log")
}

/// Marks the end of a log, to read later what has been added.
pub struct Tail {
    path: PathBuf,
    before: Option<std::fs::Metadata>,
}

impl Tail {
    pub fn of(places: &Places, hook: &str) -> Self {
        let path = file(places, hook);
        Self { before: path.metadata().ok(), path }
    }

    /// The new lines, without their times.
    pub fn lines(&self) -> Vec<String> {
        let added = |path: &Path, is_rotated: bool| {
            let id = platform::file_id(&path.metadata().ok()?);
            let seen = self.before.as_ref().filter(|before| platform::file_id(before) == id).map(|before| before.len());
            let start = seen.or((!is_rotated).then_some(0))?;
            Some(files::decode(files::read_bytes(path, 2 * MAX_BYTES).ok()??.get(start as usize..)?))
        };
        let text: String =
            [added(&rotated(&self.path), true), added(&self.path, false)].into_iter().flatten().collect();
        text.lines().map(|line| line.get(TIME_BYTES..).unwrap_or(line).into()).collect()
    }
}

fn rotated(path: &Path) -> PathBuf {
    path.with_added_extension("1")
}

pub struct Log {
    path: PathBuf,
    program: Arc<Program>,
    /// The line that has not ended yet.
    partial: Vec<u8>,
    window_start: Instant,
    room: usize,
    dropped: usize,
    /// The newest output, to explain a crash with.
    pub last: String,
    pub failure: Option<io::Error>,
}

impl Log {
    pub fn new(path: PathBuf, program: Arc<Program>) -> Self {
        let (window_start, room) = (Instant::now(), BYTES_PER_WINDOW);
        Self { path, program, partial: Vec::new(), window_start, room, dropped: 0, last: String::new(), failure: None }
    }

    /// Takes output as it comes. Only whole lines are masked, so that no secret is cut in two first.
    pub fn take(&mut self, bytes: &[u8]) {
        if self.window_start.elapsed() > WINDOW {
            (self.window_start, self.room) = (Instant::now(), BYTES_PER_WINDOW);
            self.tell_dropped();
        }
        let mut lines = Vec::new();
        let mut rest = bytes;
        while !rest.is_empty() && self.room > 0 {
            let end = memchr::memchr(b'\n', rest);
            let line = &rest[..end.unwrap_or(rest.len())];
            let kept = line.len().min(MAX_LINE_BYTES - self.partial.len());
            self.partial.extend(&line[..kept]);
            self.dropped += line.len() - kept;
            rest = &rest[end.map_or(rest.len(), |end| end + 1)..];
            if end.is_some() {
                self.room = self.room.saturating_sub(self.partial.len() + TIME_BYTES);
                lines.append(&mut self.partial);
                lines.push(b'\n');
            }
        }
        self.dropped += rest.len();
        self.write(&String::from_utf8_lossy(&lines));
    }

    /// Writes out a line that has no end yet.
    pub fn flush(&mut self) {
        if !self.partial.is_empty() {
            self.take(b"\n");
        }
    }

    fn tell_dropped(&mut self) {
        if let dropped @ 1.. = std::mem::take(&mut self.dropped) {
            self.write(&format!("[{dropped} bytes of output were dropped: too fast, or in too long a line]"));
        }
    }

    fn write(&mut self, lines: &str) {
        if lines.is_empty() {
            return;
        }
        self.last = redact::mask(&trace::correct(&self.program, lines)).into();
        let time = iso_time(&chrono::Utc::now());
        let stamped: String = self.last.lines().map(|line| format!("{time} {}\n", text::printable(line))).collect();
        if let Err(error) = append(&self.path, &stamped) {
            self.failure =
                Some(io::Error::other(format!("its log {} cannot be written: {error}", self.path.display())));
        }
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        self.flush();
        self.tell_dropped();
    }
}

/// Opens the file each time, because other workers and processes share it and may rotate it.
fn append(path: &Path, lines: &str) -> io::Result<()> {
    match path.metadata() {
        Ok(metadata) if metadata.len() >= MAX_BYTES => std::fs::rename(path, rotated(path))?,
        Err(error) if files::is_absent(&error) => path.parent().map_or(Ok(()), platform::create_private_dir)?,
        _ => {}
    }
    platform::private_options().append(true).create(true).open(path)?.write_all(lines.as_bytes())
}
