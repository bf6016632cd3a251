//! The log's writing end. Any number of processes may have one.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::folder::Folder;
use super::record::Record;
use super::retention::Retention;
use super::writer::Writer;
use crate::base::diagnostic::{InFile, Result};
use crate::model::config::Places;

const PRUNE_INTERVAL: Duration = Duration::from_secs(3600);

/// When the log's files are rotated and deleted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LogSettings {
    /// A new file is started at this size.
    pub max_bytes: u64,
    /// The oldest rotated files beyond this many are deleted.
    pub keep_files: Option<usize>,
    /// So are those that were last written longer ago.
    pub keep_for: Option<Duration>,
}

impl Default for LogSettings {
    fn default() -> Self {
        Self {
            max_bytes: 64 << 20,
            keep_files: None,
            keep_for: None,
        }
    }
}

/// Appends records to the chain.
pub struct Log {
    folder: Folder,
    max_bytes: u64,
    retention: Retention,
    writer: Mutex<Option<Writer>>,
}

impl Log {
    /// The log in this state folder. No file is touched before the first record.
    pub fn new(places: &Places, settings: LogSettings) -> Self {
        Self {
            folder: Folder::of(places),
            max_bytes: settings.max_bytes.max(1),
            retention: Retention {
                files: settings.keep_files,
                age: settings.keep_for,
            },
            writer: Mutex::default(),
        }
    }

    /// When this returns, the record outlives the process. It reaches the disk within a second.
    pub fn append(&self, record: &Record) -> Result<()> {
        let mut writer = self.writer.lock();
        match &mut *writer {
            Some(writer) => self.append_with(writer, record),
            none => self.append_with(none.insert(Writer::open(&self.folder)?), record),
        }
    }

    /// Like `append`, if the log is open and that needs no waiting. Says whether it was so.
    pub fn append_if_free(&self, record: &Record) -> Result<bool> {
        let Some(mut writer) = self.writer.try_lock() else {
            return Ok(false);
        };
        let Some(writer) = writer.as_mut() else {
            return Ok(false);
        };
        let is_current = writer
            .log
            .length_at(&self.folder.current)?
            .is_some_and(|length| length < self.max_bytes);
        if !is_current || writer.log.file().try_lock().is_err() {
            return Ok(false);
        }
        self.append_with(writer, record).map(|()| true)
    }

    fn append_with(&self, writer: &mut Writer, record: &Record) -> Result<()> {
        let appended = self.append_locking(writer, record);
        let unlocked = writer.log.file().unlock().in_file(&self.folder.current);
        appended.and(unlocked)
    }

    fn append_locking(&self, writer: &mut Writer, record: &Record) -> Result<()> {
        let mut length = writer.lock(&self.folder)?;
        while length >= self.max_bytes {
            // Looking corrects the head, which is all that the next file has to go on from. Damage
            // is recorded in the file that has it.
            let end = writer.find_end(&self.folder, length)?;
            if writer.end.insert(end).recovered.is_some() {
                break;
            }
            self.folder.rotate()?;
            length = writer.lock(&self.folder)?;
            writer.pruned_at = None;
        }
        if writer
            .pruned_at
            .is_none_or(|at| at.elapsed() > PRUNE_INTERVAL)
        {
            writer.pruned_at = Some(Instant::now());
            self.prune(writer, length)
                .unwrap_or_else(|problem| tracing::warn!("old audit files stay: {problem}"));
            length = writer.lock(&self.folder)?;
        }
        writer.write(&self.folder, record, length)
    }

    fn prune(&self, writer: &mut Writer, length: u64) -> Result<()> {
        let Some(pruning) = self.retention.due(&self.folder)? else {
            return Ok(());
        };
        writer.write(&self.folder, &pruning.record, length)?;
        // Without that record, the missing files would read as tampering.
        writer
            .log
            .file()
            .sync_data()
            .in_file(&self.folder.current)?;
        pruning.delete()
    }
}
