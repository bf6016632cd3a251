//! Tells whether the chain is broken without reading the whole log each time.

use std::os::unix::fs::MetadataExt;

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::snapshot::{Part, Place, Snapshot};
use super::verify::Verification;
use crate::base::diagnostic::{Diagnostic, InFile, Result};
use crate::builtin::audit::chain::Link;
use crate::model::config::Places;
use crate::model::store::{Scope, Store, Stored};

/// A log up to this size is read whole after any change.
const SMALL_LOG_BYTES: u64 = 8 << 20;
/// An edit in place that new records follow leaves no trace in a file's times, so all is read this often.
const FULL_CHECK_INTERVAL: TimeDelta = TimeDelta::days(1);

/// What the last check found, and in which files.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Checkpoint {
    is_intact: bool,
    files: Vec<FileState>,
    head_file: Option<String>,
    last_record: u64,
    last_hash: Option<String>,
    fully_checked_at: DateTime<Utc>,
}

impl Stored for Checkpoint {
    const NAME: &str = "audit-checked";
    const IS_DISPOSABLE: bool = true;
    const VERSION: u32 = 1;
}

#[derive(Serialize, Deserialize, PartialEq)]
struct FileState {
    inode: u64,
    length: u64,
    /// Unlike the time of modification, no program can set it.
    changed: (i64, i64),
}

impl FileState {
    fn of(part: &Part) -> Result<Self> {
        let metadata = part.open()?.metadata().in_file(&part.path)?;
        Ok(Self {
            inode: metadata.ino(),
            length: part.length,
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        })
    }
}

impl Snapshot {
    /// A pointer to `audit verify`, if that would fail. It reads only what is new since the last time,
    /// unless a file was touched.
    pub fn chain_problem(&self, places: &Places) -> Result<Option<Diagnostic>> {
        if self.seems_intact(places)? {
            return Ok(None);
        }
        let problem = Diagnostic::new("the audit log has been changed since it was written")
            .in_file(self.path());
        Ok(Some(problem.fix("`clawhooks audit verify` says where")))
    }

    fn seems_intact(&self, places: &Places) -> Result<bool> {
        if self.parts.is_empty() && self.head.is_none() {
            return Ok(true);
        }
        let store = Store::new(places);
        let files = self
            .parts
            .iter()
            .map(FileState::of)
            .collect::<Result<Vec<_>>>()?;
        let head_file = self.head.map(|head| head.hash.to_string());
        let mut fully_checked_at = Utc::now();
        let mut addition = None;
        if let Ok(Some(last)) = store.load::<Checkpoint>(Scope::Installation) {
            if last.files == files && last.head_file == head_file {
                return Ok(last.is_intact);
            }
            let is_recent = (Utc::now() - last.fully_checked_at).abs() < FULL_CHECK_INTERVAL;
            if is_recent && self.bytes() > SMALL_LOG_BYTES && last.has_only_grown(&files) {
                if !last.is_intact {
                    return Ok(false);
                }
                addition = Some(last.check_addition(self)?).filter(|addition| addition.ok);
                if addition.is_some() {
                    fully_checked_at = last.fully_checked_at;
                }
            }
        }
        let result = match addition {
            Some(addition) => addition,
            None => Verification::of(self, None, &|_| {})?,
        };
        let Verification {
            ok: is_intact,
            last_record,
            head: last_hash,
            ..
        } = result;
        // Someone who may only read the log gets the same answer, more slowly.
        let _ = store.save(
            Scope::Installation,
            Checkpoint {
                is_intact,
                files,
                head_file,
                last_record,
                last_hash,
                fully_checked_at,
            },
        );
        Ok(is_intact)
    }
}

impl Checkpoint {
    fn has_only_grown(&self, files: &[FileState]) -> bool {
        let (Some((then, older_then)), Some((now, older_now))) =
            (self.files.split_last(), files.split_last())
        else {
            return false;
        };
        older_then == older_now && then.inode == now.inode && then.length < now.length
    }

    fn check_addition(&self, snapshot: &Snapshot) -> Result<Verification> {
        let hash = self.last_hash.as_ref().and_then(|hash| hash.parse().ok());
        let link = hash.map_or(Link::START, |hash| Link {
            seq: self.last_record,
            hash,
        });
        let end = Place {
            offset: self.files.last().map_or(0, |file| file.length),
            ..snapshot.end()
        };
        Verification::after(snapshot, end, link)
    }
}
