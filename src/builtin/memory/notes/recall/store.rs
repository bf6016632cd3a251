//! The SQLite file behind an index.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::Duration;

use chrono::{Datelike, NaiveDate};
use rusqlite::{Connection, Result, Transaction, TransactionBehavior, params};

use super::passage::Passage;
use crate::builtin::memory::notes::audience::Audience;

/// A passage's id is its note's id times this, plus its place in the note. So neighbours have neighbouring ids.
pub const IDS_PER_NOTE: i64 = 1 << 24;
const LOCK_WAIT: Duration = Duration::from_secs(5);

/// With the two `secure` settings, the words of a deleted note leave the file's bytes too.
const SCHEMA: &str = "
    CREATE TABLE notes (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, stamp TEXT, passages INTEGER, speakers TEXT);
    CREATE TABLE audiences (id INTEGER PRIMARY KEY, json TEXT UNIQUE);
    CREATE TABLE passages (id INTEGER PRIMARY KEY, role, speaker, listener, day, text, terms, substance, tells_time, audience);
    CREATE VIRTUAL TABLE postings USING fts5 (terms, content=passages, content_rowid=id, tokenize=ascii, detail=none, columnsize=0);
    INSERT INTO postings (postings, rank) VALUES ('secure-delete', 1);
    PRAGMA user_version = 1;";

pub struct IndexFile(Connection);

/// What every query needs to know of the whole index.
#[derive(Default)]
pub struct Totals {
    pub passages: usize,
    /// The ids of the notes, rising.
    pub notes: Vec<i64>,
    pub speakers: BTreeSet<String>,
    pub audiences: Vec<(i64, Audience)>,
}

/// The audiences whose passages may be given.
pub struct AudienceFilter {
    pub ids: HashSet<i64>,
    /// The same, to put after an FTS5 expression.
    pub condition: String,
}

impl AudienceFilter {
    pub fn new(totals: &Totals, admits: impl Fn(&Audience) -> bool) -> Self {
        let (admitted, refused): (Vec<_>, Vec<_>) = totals
            .audiences
            .iter()
            .partition(|(_, audience)| admits(audience));
        let terms = |audiences: &[&(i64, Audience)]| {
            audiences
                .iter()
                .map(|(id, _)| audience_term(*id))
                .collect::<Vec<_>>()
        };
        let condition = if refused.is_empty() {
            String::new()
        } else if refused.len() < admitted.len() {
            format!(" NOT {}", any_of(&terms(&refused)))
        } else {
            format!(" AND {}", any_of(&terms(&admitted)))
        };
        Self {
            ids: admitted.iter().map(|(id, _)| *id).collect(),
            condition,
        }
    }
}

/// An FTS5 expression. A term has no quotation mark or space in it.
pub fn any_of(terms: &[String]) -> String {
    format!("(\"{}\")", terms.join("\" OR \""))
}

/// Changes that count only once they are committed.
pub struct Update<'s>(Transaction<'s>);

impl IndexFile {
    pub fn open(path: &Path) -> Result<Self> {
        let mut db = Connection::open(path)?;
        db.busy_timeout(LOCK_WAIT)?;
        // After a power cut it can be rebuilt, so nothing waits for the disk.
        db.execute_batch(
            "PRAGMA synchronous = OFF; PRAGMA secure_delete = ON; PRAGMA cache_size = -16000;",
        )?;
        let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if transaction.pragma_query_value(None, "user_version", |row| row.get::<_, i64>(0))? == 0 {
            transaction.execute_batch(SCHEMA)?;
        }
        transaction.commit()?;
        Ok(Self(db))
    }

    pub fn update(&mut self) -> Result<Update<'_>> {
        self.0
            .transaction_with_behavior(TransactionBehavior::Immediate)
            .map(Update)
    }

    /// Until the result is dropped, all reads see the same index and share one lock.
    pub fn reading(&self) -> Result<Transaction<'_>> {
        self.0.unchecked_transaction()
    }

    pub fn totals(&self) -> Result<Totals> {
        let mut totals = Totals::default();
        let mut notes = self
            .0
            .prepare_cached("SELECT id, passages, speakers FROM notes ORDER BY id")?;
        let mut rows = notes.query([])?;
        while let Some(row) = rows.next()? {
            totals.notes.push(row.get(0)?);
            totals.passages += row.get::<_, u32>(1)? as usize;
            totals.speakers.extend(
                row.get::<_, String>(2)?
                    .split_whitespace()
                    .map(String::from),
            );
        }
        let mut audiences = self.0.prepare_cached("SELECT id, json FROM audiences")?;
        let mut rows = audiences.query([])?;
        while let Some(row) = rows.next()? {
            if let Ok(audience) = serde_json::from_str(&row.get::<_, String>(1)?) {
                totals.audiences.push((row.get(0)?, audience));
            }
        }
        Ok(totals)
    }

    /// The newest passages that match an FTS5 expression, the newest first.
    pub fn matching(&self, expression: &str, limit: usize) -> Result<Vec<i64>> {
        let mut query = self.0.prepare_cached(
            "SELECT rowid FROM postings WHERE postings MATCH ? ORDER BY rowid DESC",
        )?;
        query
            .query_map([expression], |row| row.get(0))?
            .take(limit)
            .collect()
    }

    /// The passages with these ids, each with its id and its audience's.
    pub fn passages(&self, ids: RangeInclusive<i64>) -> Result<Vec<(i64, i64, Passage)>> {
        let columns =
            "id, audience, role, speaker, listener, day, text, terms, substance, tells_time";
        let mut query = self.0.prepare_cached(&format!(
            "SELECT {columns} FROM passages WHERE id BETWEEN ? AND ?"
        ))?;
        let rows = query.query_map([ids.start(), ids.end()], |row| {
            let passage = Passage {
                role: row.get(2)?,
                speaker: row.get(3)?,
                listener: row.get(4)?,
                day: NaiveDate::from_num_days_from_ce_opt(row.get(5)?).unwrap_or_default(),
                text: row.get(6)?,
                terms: row.get(7)?,
                substance: row.get(8)?,
                tells_time: row.get(9)?,
            };
            Ok((row.get(0)?, row.get(1)?, passage))
        })?;
        rows.collect()
    }

    /// Each note's file name, by its id.
    pub fn names(&self) -> Result<HashMap<i64, String>> {
        self.0
            .prepare("SELECT id, name FROM notes")?
            .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
            .collect()
    }
}

impl Update<'_> {
    /// Each note's stamp as it was when the note was indexed.
    pub fn stamps(&self) -> Result<HashMap<String, String>> {
        self.0
            .prepare("SELECT name, stamp FROM notes")?
            .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
            .collect()
    }

    pub fn remove(&self, name: &str) -> Result<()> {
        let id: i64 = self.0.query_row(
            "DELETE FROM notes WHERE name = ? RETURNING id",
            [name],
            |row| row.get(0),
        )?;
        let ids = [id * IDS_PER_NOTE, (id + 1) * IDS_PER_NOTE - 1];
        let unindex = "INSERT INTO postings (postings, rowid, terms) SELECT 'delete', id, terms FROM passages WHERE id BETWEEN ? AND ?";
        self.0.execute(unindex, ids)?;
        self.0
            .execute("DELETE FROM passages WHERE id BETWEEN ? AND ?", ids)?;
        Ok(())
    }

    pub fn add(&self, name: &str, stamp: &str, passages: &[(Passage, Audience)]) -> Result<()> {
        let speakers: BTreeSet<_> = passages
            .iter()
            .map(|(passage, _)| passage.speaker.as_str())
            .collect();
        let mut add_note = self
            .0
            .prepare_cached("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?)")?;
        let note = add_note.insert(params![
            name,
            stamp,
            passages.len() as i64,
            Vec::from_iter(speakers).join(" ")
        ])?;
        let mut add_passage = self
            .0
            .prepare_cached("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
        let mut add_postings = self
            .0
            .prepare_cached("INSERT INTO postings (rowid, terms) VALUES (?, ?)")?;
        let mut ids = note * IDS_PER_NOTE..(note + 1) * IDS_PER_NOTE;
        for run in passages.chunk_by(|a, b| a.1 == b.1) {
            let audience = self.audience_id(&run[0].1)?;
            for ((passage, _), id) in run.iter().zip(&mut ids) {
                let Passage {
                    role,
                    speaker,
                    listener,
                    day,
                    text,
                    terms,
                    substance,
                    tells_time,
                } = passage;
                let terms = format!("{terms}{} ", audience_term(audience));
                let day = day.num_days_from_ce();
                add_passage.execute(params![
                    id, role, speaker, listener, day, text, terms, substance, tells_time, audience
                ])?;
                add_postings.execute(params![id, terms])?;
            }
        }
        Ok(())
    }

    fn audience_id(&self, audience: &Audience) -> Result<i64> {
        let json = serde_json::to_string(audience).expect("only strings");
        self.0
            .prepare_cached("INSERT OR IGNORE INTO audiences VALUES (NULL, ?)")?
            .execute([&json])?;
        self.0
            .prepare_cached("SELECT id FROM audiences WHERE json = ?")?
            .query_row([&json], |row| row.get(0))
    }

    pub fn commit(self) -> Result<()> {
        self.0.commit()
    }
}

/// The term that all the passages of one audience have.
fn audience_term(id: i64) -> String {
    format!("§for{id}")
}
