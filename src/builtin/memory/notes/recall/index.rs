//! The index of one folder of notes. It follows the folder, and rebuilds itself if it is lost or damaged.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use chrono::{DateTime, NaiveDate, Utc};
use rusqlite::ErrorCode;

use super::intent::{self, Intent};
use super::pack::pack;
use super::query::{Kind, Query};
use super::rank::{Effort, Hit, Ranker};
use super::store::{AudienceFilter, IDS_PER_NOTE, IndexFile, Totals};
use super::{passage, relevance};
use crate::base::diagnostic::{Diagnostic, InFile, Result};
use crate::base::files;
use crate::base::platform::{self, FolderWatch};
use crate::builtin::memory::notes::audience::Reader;
use crate::builtin::memory::notes::folder::{index_file, is_note, remove_index};
use crate::builtin::memory::notes::found::{Recalled, SearchHit};
use crate::builtin::memory::notes::parse::{Parsed, leading_day};
use crate::model::config::Places;

/// A larger note is passed over.
const MAX_INDEXED_BYTES: u64 = 32 << 20;
/// A watch does not see what another machine writes, or an edit to the target of a link.
const RESCAN_AFTER: Duration = Duration::from_secs(60);
/// SQLite's name for a database that has no file.
const IN_MEMORY: &str = ":memory:";

const RECALL: Effort = Effort {
    postings: 400,
    candidates: 50,
};
const SEARCH: Effort = Effort {
    postings: 50_000,
    candidates: 50_000,
};

pub struct Index {
    dir: PathBuf,
    file: PathBuf,
    /// How long one call may spend on indexing. The next call goes on with what is left.
    time_limit: Duration,
    open: Option<Open>,
    /// What went wrong with single notes, until someone takes it.
    pub problems: Vec<Diagnostic>,
}

struct Open {
    store: IndexFile,
    /// Of the index and the folder, to notice that either was replaced.
    ids: [Option<(u64, u64)>; 2],
    watch: FolderWatch,
    /// `None` while there is more to index.
    scanned: Option<Instant>,
    totals: Totals,
}

impl Index {
    /// Opens nothing yet.
    pub fn new(places: &Places, dir: &Path, time_limit: Duration) -> Self {
        Self {
            dir: dir.into(),
            file: index_file(places, dir),
            time_limit,
            open: None,
            problems: Vec::new(),
        }
    }

    /// An index that lasts as long as this value, for a sandbox in which nothing may be written.
    pub fn in_memory(dir: &Path) -> Self {
        Self {
            dir: dir.into(),
            file: IN_MEMORY.into(),
            time_limit: Duration::MAX,
            open: None,
            problems: Vec::new(),
        }
    }

    /// The passages that bear on a message, if any do, without those that the model has.
    pub fn recall(
        &mut self,
        message: &str,
        reader: &Reader,
        today: NaiveDate,
        is_known: &dyn Fn(&str) -> bool,
    ) -> Result<Option<Recalled>> {
        // Most messages want nothing, whoever speaks in the notes, and then the index is not even opened.
        if intent::of(message, |_| true).0 == Intent::Nothing {
            return Ok(None);
        }
        self.with_open(|open| {
            let query_for = |text: &str| Query::new(text, &open.totals.speakers, today);
            let (intent, text) =
                intent::of(message, |sentence| !query_for(sentence).names.is_empty());
            let query = query_for(text);
            let hits = open.hits(&query, Some(reader), RECALL)?;
            Ok(if relevance::bears_on(intent, &query, &hits) {
                pack(&query, &hits, is_known)
            } else {
                None
            })
        })
    }

    /// The passages that match, the best first. Without a reader, those of every audience.
    pub fn search(
        &mut self,
        words: &str,
        reader: Option<&Reader>,
        today: NaiveDate,
    ) -> Result<Vec<SearchHit>> {
        self.with_open(|open| {
            let query = Query::new(words, &open.totals.speakers, today);
            let hits = open.hits(&query, reader, SEARCH)?;
            let names = open.store.names()?;
            let mut found = Vec::new();
            for hit in hits {
                if hit.own.iter().all(|strength| *strength == 0.0) && !query.is_question {
                    continue;
                }
                let words =
                    query.concepts.iter().zip(&hit.own).filter(|(concept, _)| {
                        !matches!(concept.kind, Kind::Date | Kind::CommonPair)
                    });
                found.push(SearchHit {
                    note: names
                        .get(&(hit.id / IDS_PER_NOTE))
                        .cloned()
                        .unwrap_or_default(),
                    has_words: words.map(|(_, strength)| *strength == 1.0).collect(),
                    answers_question: query.is_question,
                    day: hit.passage.day,
                    role: hit.passage.role,
                    text: hit.passage.text,
                    score: hit.score,
                });
            }
            Ok(found)
        })
    }

    fn with_open<T: Default>(&mut self, work: impl Fn(&Open) -> rusqlite::Result<T>) -> Result<T> {
        if !self.dir.is_dir() {
            self.open = None;
            remove_index(&self.file)?;
            return Ok(T::default());
        }
        let mut result = self.refreshed()?.and_then(&work);
        if result.as_ref().is_err_and(is_damage) {
            self.open = None;
            remove_index(&self.file)?;
            result = self.refreshed()?.and_then(&work);
        }
        result.map_err(|error| {
            Diagnostic::new(format!("the index of notes cannot be used: {error}"))
                .in_file(&self.file)
        })
    }

    /// The outer error is the file system's, and the inner one SQLite's.
    fn refreshed(&mut self) -> Result<rusqlite::Result<&Open>> {
        let id = |path: &Path| {
            path.metadata()
                .ok()
                .map(|metadata| platform::file_id(&metadata))
        };
        let mut open = match self
            .open
            .take()
            .filter(|open| open.ids == [id(&self.file), id(&self.dir)])
        {
            Some(open) => open,
            None => {
                // SQLite would make it readable for everyone.
                if !self.file.exists() && self.file != Path::new(IN_MEMORY) {
                    files::create_dir(self.file.parent().unwrap_or(&self.file))?;
                    platform::private_options()
                        .create(true)
                        .append(true)
                        .open(&self.file)
                        .in_file(&self.file)?;
                }
                let ids = [id(&self.file), id(&self.dir)];
                match IndexFile::open(&self.file) {
                    Ok(store) => Open {
                        store,
                        ids,
                        watch: FolderWatch::new(&self.dir),
                        scanned: None,
                        totals: Totals::default(),
                    },
                    Err(error) => return Ok(Err(error)),
                }
            }
        };
        if open.watch.may_have_changed(&self.dir)
            || open
                .scanned
                .is_none_or(|time| time.elapsed() > RESCAN_AFTER)
        {
            let paths = files::list_dir(&self.dir)?;
            if let Err(error) = self.scan(&mut open, &paths) {
                return Ok(Err(error));
            }
        }
        Ok(Ok(self.open.insert(open)))
    }

    /// Names start with the date, so newer notes get higher ids.
    fn scan(&mut self, open: &mut Open, paths: &[PathBuf]) -> rusqlite::Result<()> {
        let started = Instant::now();
        let update = open.store.update()?;
        let mut outdated: HashMap<String, String> = update.stamps()?;
        let mut changed = Vec::new();
        for path in paths {
            let Some(metadata) = path
                .metadata()
                .ok()
                .filter(|metadata| is_note(path, metadata))
            else {
                continue;
            };
            let name = files::file_name(path);
            let stamp = format!(
                "{:?} {:?} {}",
                platform::file_id(&metadata),
                platform::change_time(&metadata),
                metadata.len()
            );
            if outdated.get(name) == Some(&stamp) {
                outdated.remove(name);
            } else {
                changed.push((path, stamp, metadata));
            }
        }
        for name in outdated.keys() {
            update.remove(name)?;
        }
        open.scanned = Some(started);
        for (path, stamp, metadata) in changed {
            if started.elapsed() > self.time_limit {
                open.scanned = None;
                break;
            }
            let name = files::file_name(path);
            let written = metadata
                .modified()
                .map(|time| DateTime::<Utc>::from(time).date_naive());
            let text = files::read_text(path, MAX_INDEXED_BYTES).unwrap_or_else(|problem| {
                self.problems.push(problem);
                None
            });
            let day = leading_day(name).unwrap_or(written.unwrap_or_default());
            update.add(
                name,
                &stamp,
                &passage::of_note(&Parsed::of(&text.unwrap_or_default()), day),
            )?;
        }
        update.commit()?;
        open.totals = open.store.totals()?;
        Ok(())
    }
}

impl Open {
    fn hits(
        &self,
        query: &Query,
        reader: Option<&Reader>,
        effort: Effort,
    ) -> rusqlite::Result<Vec<Hit>> {
        let audiences = AudienceFilter::new(&self.totals, |audience| {
            reader.is_none_or(|reader| audience.admits(reader))
        });
        if audiences.ids.is_empty() || query.concepts.is_empty() {
            return Ok(Vec::new());
        }
        let _reading = self.store.reading()?;
        Ranker {
            store: &self.store,
            totals: &self.totals,
            query,
            audiences: &audiences,
            effort,
        }
        .hits()
    }
}

/// Whether building the index anew could help.
fn is_damage(error: &rusqlite::Error) -> bool {
    !matches!(
        error.sqlite_error_code(),
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked | ErrorCode::DiskFull)
    )
}
