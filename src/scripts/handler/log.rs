//! What a hook prints: masked, owner-only, and bounded in rate and in size.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::base::files::{self};
use crate::base::{platform, redact, text};
use crate::model::config::Places;
use crate::model::event::iso_time;

/// At this size the log becomes `<name>.log.1`, which replaces the one before.
const MAX_BYTES: u64 = 1 << 20;
const MAX_LINE_BYTES: usize = 16 << 10;
const WINDOW: Duration = Duration::from_secs(1);
const BYTES_PER_WINDOW: usize = 128 << 10;
const TIME_BYTES: usize = "2026-01-01T00:00:00.000Z ".len();

/// Where a hook's log is.
pub fn file(places: &Places, hook: &str) -> PathBuf {
    let plain: String = hook
        .chars()
        .filter(|c| c.is_alphanumeric() || matches!(c, '-' | '_'))
        .take(50)
        .collect();
    let stem = if plain == hook {
        plain
    } else {
        format!("{plain}-{}", &text::digest(hook)[..8])
    };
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
        Self {
            before: path.metadata().ok(),
            path,
        }
    }

    /// The new lines, without their times.
    pub fn lines(&self) -> Vec<String> {
        let mut text = String::new();
        let older = rotated(&self.path);
        if let Some(seen) = self.seen_in(&older) {
            text += &text_after(&older, seen);
        }
        text += &text_after(&self.path, self.seen_in(&self.path).unwrap_or(0));
        text.lines()
            .map(|line| line.get(TIME_BYTES..).unwrap_or(line).into())
            .collect()
    }

    /// How long this file was at the mark, if it is the marked one.
    fn seen_in(&self, path: &Path) -> Option<usize> {
        let before = self.before.as_ref()?;
        let is_same = platform::file_id(before) == platform::file_id(&path.metadata().ok()?);
        is_same.then_some(before.len() as usize)
    }
}

fn text_after(path: &Path, offset: usize) -> String {
    let bytes = files::read_bytes(path, 2 * MAX_BYTES)
        .ok()
        .flatten()
        .unwrap_or_default();
    files::decode(bytes.get(offset..).unwrap_or_default())
}

fn rotated(path: &Path) -> PathBuf {
    path.with_added_extension("1")
}

/// Rewrites text before it is masked, such as the places in a stack trace.
type Correction = Arc<dyn Fn(&str) -> String + Send + Sync>;

/// Collects output until [`Log::write`].
pub struct Log {
    path: PathBuf,
    correct: Correction,
    /// Whole lines that are not written yet. Only those are masked, so that no secret is cut in two first.
    lines: Vec<u8>,
    /// The line that has not ended yet.
    partial: Vec<u8>,
    window_start: Instant,
    room: usize,
    dropped: usize,
    last_written: String,
}

impl Log {
    pub fn new(path: PathBuf, correct: impl Fn(&str) -> String + Send + Sync + 'static) -> Self {
        Self {
            path,
            correct: Arc::new(correct),
            lines: Vec::new(),
            partial: Vec::new(),
            window_start: Instant::now(),
            room: BYTES_PER_WINDOW,
            dropped: 0,
            last_written: String::new(),
        }
    }

    /// Takes output as it comes.
    pub fn take(&mut self, bytes: &[u8]) {
        if self.window_start.elapsed() > WINDOW {
            self.window_start = Instant::now();
            self.room = BYTES_PER_WINDOW;
            self.tell_dropped();
        }
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            if self.room == 0 {
                self.dropped += piece.len();
                continue;
            }
            let line = piece.strip_suffix(b"\n").unwrap_or(piece);
            let kept = line.len().min(MAX_LINE_BYTES - self.partial.len());
            self.partial.extend(&line[..kept]);
            self.dropped += line.len() - kept;
            if piece.ends_with(b"\n") {
                self.room = self.room.saturating_sub(self.partial.len() + TIME_BYTES);
                self.lines.append(&mut self.partial);
                self.lines.push(b'\n');
            }
        }
    }

    /// Ends a line that has no end yet.
    pub fn end_line(&mut self) {
        if !self.partial.is_empty() {
            self.take(b"\n");
        }
    }

    /// Notes that no more output will come.
    pub fn close(&mut self) {
        self.end_line();
        self.tell_dropped();
    }

    fn tell_dropped(&mut self) {
        let dropped = std::mem::take(&mut self.dropped);
        if dropped > 0 {
            let notice = format!(
                "[{dropped} bytes of output were dropped: too fast, or in too long a line]\n"
            );
            self.lines.extend(notice.as_bytes());
        }
    }

    /// The newest output, to explain a crash with.
    pub fn last_written(&self) -> &str {
        self.last_written.trim()
    }

    /// Masks and writes the whole lines, on another thread.
    pub async fn write(&mut self) -> io::Result<()> {
        if self.lines.is_empty() {
            return Ok(());
        }
        let lines = std::mem::take(&mut self.lines);
        let (path, correct) = (self.path.clone(), self.correct.clone());
        let (masked, written) = tokio::task::spawn_blocking(move || {
            let masked = redact::mask(&correct(&String::from_utf8_lossy(&lines))).into_owned();
            let written = append(&path, &masked);
            (masked, written)
        })
        .await?;
        self.last_written = masked;
        written.map_err(|error| {
            io::Error::other(format!(
                "its log {} cannot be written: {error}",
                self.path.display()
            ))
        })
    }
}

/// Opens the file each time, because other workers and processes share it and may rotate it.
fn append(path: &Path, lines: &str) -> io::Result<()> {
    match path.metadata() {
        Ok(metadata) if metadata.is_file() && metadata.len() >= MAX_BYTES => {
            std::fs::rename(path, rotated(path))?
        }
        Err(error) if files::is_absent(&error) => {
            path.parent().map_or(Ok(()), platform::create_private_dir)?
        }
        _ => {}
    }
    // Without `read`, opening a named pipe would wait for a reader.
    let mut file = platform::private_options()
        .read(true)
        .append(true)
        .create(true)
        .open(path)?;
    if !file.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file; remove it"));
    }
    let time = iso_time(&chrono::Utc::now());
    let stamped: String = lines
        .lines()
        .map(|line| format!("{time} {}\n", text::printable(line)))
        .collect();
    file.write_all(stamped.as_bytes())
}
