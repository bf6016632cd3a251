//! Transcripts in OpenClaw's SQLite store, which is only ever opened read-only.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, OptionalExtension};

use super::message::{LineVisitor, MAX_ENTRY_BYTES};
use crate::base::diagnostic::{Diagnostic, InFile, Result};
use crate::hosts::openclaw::session;
use crate::model::event::Event;

const LOCK_WAIT: Duration = Duration::from_secs(2);

/// One session in an agent's store.
pub struct SessionRow {
    path: PathBuf,
    store: Connection,
    id: String,
}

impl SessionRow {
    /// The event's session, if the store has it.
    pub fn open(path: &Path, event: &Event) -> Result<Option<Self>> {
        let open = || {
            let store = connect(path)?;
            let (query, argument) = match session::transcript_id(event) {
                Some(id) => (
                    "SELECT session_id FROM transcript_events WHERE session_id = ?1 LIMIT 1",
                    id,
                ),
                // After a reset the key's newest session may be the new one, so that would be a guess.
                None if event.ends_conversation() => return Ok(None),
                None => (
                    "SELECT session_id FROM session_windows WHERE session_key = ?1 ORDER BY updated_at DESC LIMIT 1",
                    &*event.session_key,
                ),
            };
            let id = store
                .query_row(query, [argument], |row| row.get(0))
                .optional()?;
            Ok::<_, rusqlite::Error>(id.map(|id| Self {
                path: path.into(),
                store,
                id,
            }))
        };
        open().in_file(path)
    }

    pub fn read_back(&self, visit: LineVisitor) -> Result<()> {
        let mut read = || {
            // Before 2026.9.6 no row is compressed, and that column does not exist.
            let is_compressed =
                self.store
                    .column_exists(None, "transcript_events", "event_zstd")?;
            let frame = if is_compressed { "event_zstd" } else { "NULL" };
            let query = format!(
                "SELECT event_json, {frame} FROM transcript_events WHERE session_id = ?1 ORDER BY seq DESC"
            );
            let mut statement = self.store.prepare(&query)?;
            let mut rows = statement.query([&self.id])?;
            let mut decompressor = None;
            while let Some(row) = rows.next()? {
                let inflated;
                let json = match (row.get_ref(0)?, row.get_ref(1)?) {
                    (ValueRef::Text(json), _) => Some(json),
                    (_, ValueRef::Blob(frame)) => {
                        inflated =
                            inflate(decompressor.get_or_insert_with(Default::default), frame);
                        inflated.as_deref()
                    }
                    _ => None,
                };
                if visit(json.and_then(|json| str::from_utf8(json).ok())).is_break() {
                    break;
                }
            }
            Ok::<_, rusqlite::Error>(())
        };
        read().in_file(&self.path)
    }
}

/// Each session's key, id and size in bytes, oldest first.
pub fn sessions(path: &Path) -> Result<Vec<(String, String, u64)>> {
    let size = "SELECT coalesce(sum(coalesce(length(event_json), 1024)), 0) FROM transcript_events e WHERE e.session_id = w.session_id";
    let read = || -> rusqlite::Result<_> {
        let store = connect(path)?;
        let mut statement = store.prepare(&format!(
            "SELECT session_key, session_id, ({size}) FROM session_windows w ORDER BY updated_at"
        ))?;
        statement
            .query_map([], |row| {
                Ok((row.get(0)?, row.get(1)?, row.get::<_, i64>(2)? as u64))
            })?
            .collect::<rusqlite::Result<Vec<_>>>()
    };
    read().in_file(path)
}

fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let store = Connection::open_with_flags(
        path,
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX,
    )?;
    store.busy_timeout(LOCK_WAIT).map(|()| store)
}

fn inflate(decompressor: &mut zstd::bulk::Decompressor, frame: &[u8]) -> Option<Vec<u8>> {
    let stated = zstd::zstd_safe::get_frame_content_size(frame).ok()?;
    decompressor
        .decompress(
            frame,
            stated.map_or(MAX_ENTRY_BYTES, |size| MAX_ENTRY_BYTES.min(size as usize)),
        )
        .ok()
}

impl From<rusqlite::Error> for Diagnostic {
    fn from(error: rusqlite::Error) -> Self {
        let fix = match error.sqlite_error_code() {
            Some(rusqlite::ErrorCode::DatabaseBusy) => "find the program that keeps it locked",
            _ => "run `openclaw doctor`; if OpenClaw was just upgraded, upgrade clawhooks too",
        };
        Diagnostic::new(format!("cannot read the transcript store: {error}")).fix(fix)
    }
}
