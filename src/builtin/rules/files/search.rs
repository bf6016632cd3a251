//! Finds the files whose rules hold for an event. A file is read again only when it has changed.

use std::cell::OnceCell;
use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use super::learned::Learned;
use super::passages::{Passage, passages_of};
use super::reading::Reading;
use super::rules_file::{MISNAMED_RULES_FILE, RULES_FILE};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files::{self, Stamp};
use crate::builtin::rules::check::{Reach, Territory};
use crate::model::effects::disk::{NAMES, is_made_by_tools};
use crate::model::effects::git::{checkout_of, main_checkout};
use crate::model::event::Event;
use crate::model::hook::Context;
use crate::model::store::{Scope, Store, Stored};

pub const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_FILES: usize = 200;
/// How far a list looks for the instruction files of subfolders.
const MAX_DEPTH: usize = 6;
const MAX_SEARCHED: usize = 10_000;

pub struct Search<'a> {
    cx: &'a Context,
    store: Store,
    agent: String,
    /// That of the project's or the workspace's own rules.
    pub territory: Territory,
    /// The project's and the installation's.
    learned: OnceCell<[Result<Learned>; 2]>,
}

pub struct FoundFile {
    pub path: PathBuf,
    pub territory: Territory,
    pub reading: Reading,
    /// Tells it from other files, and from what it held before.
    pub stamp: String,
    /// It has just been read, and not taken from the cache.
    pub is_fresh: bool,
}

impl FoundFile {
    /// Those that it has now. The rules file has none.
    pub fn passages(&self) -> Vec<Passage> {
        if self.path.ends_with(RULES_FILE) || self.path.ends_with(MISNAMED_RULES_FILE) {
            return Vec::new();
        }
        let content = files::read_text(&self.path, MAX_FILE_BYTES).ok().flatten();
        passages_of(
            &content
                .filter(|content| !content.contains('\0'))
                .unwrap_or_default(),
        )
    }

    /// Where the checks that a model writes for it are kept.
    pub fn scope<'a>(&self, agent: &'a str) -> Scope<'a> {
        scope_of(&self.path, &self.territory, agent)
    }
}

/// A file outside the project is the person's own, and serves all their projects.
fn scope_of<'a>(file: &Path, territory: &Territory, agent: &'a str) -> Scope<'a> {
    if file.starts_with(&territory.root) {
        Scope::Agent(agent)
    } else {
        Scope::Installation
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Cache {
    /// What the readings depend on besides their files.
    basis: String,
    files: Vec<(PathBuf, String, Reading)>,
}

impl Stored for Cache {
    const NAME: &str = "rule-files";
    const VERSION: u32 = 1;
    const KEPT_FOR: Option<Duration> = Some(Duration::from_secs(30 * 24 * 3600));
    const IS_DISPOSABLE: bool = true;
}

impl<'a> Search<'a> {
    pub fn new(event: &Event, cx: &'a Context) -> Self {
        let territory = match event.context.str("project") {
            Some(project) => Territory::new(&files::real_path(project.as_ref()), Reach::Project),
            None => Territory::new(
                &files::real_path(&cx.config().workspace_of(event)),
                Reach::Everywhere,
            ),
        };
        Self {
            cx,
            store: cx.store(event),
            agent: cx.config().agent_of(event),
            territory,
            learned: OnceCell::new(),
        }
    }

    /// The files that the host has loaded, and those that hold in these further folders.
    pub fn files(&self, event: &Event, folders: &[&Path]) -> Vec<FoundFile> {
        let key = format!(
            "{} {}",
            event.context.str("host").unwrap_or_default(),
            self.territory.root.display()
        );
        let mut cache: Option<Cache> = None;
        let mut found: Vec<FoundFile> = Vec::new();
        let mut waiting = self.candidates(event, folders);
        while let Some((path, mut territory)) = waiting.pop_front() {
            let Some(stamp) = Stamp::of(&path).mark() else {
                continue;
            };
            // `CLAUDE.md` is often a link to `AGENTS.md`.
            if found.iter().any(|known| known.stamp == stamp) || !path.is_file() {
                continue;
            }
            let known = &mut cache.get_or_insert_with(|| self.cache(&key)).files;
            let cached = known
                .iter()
                .position(|(own, ..)| *own == path)
                .map(|index| known.remove(index));
            let cached = cached.filter(|(_, known, _)| *known == stamp);
            let is_fresh = cached.is_none();
            let mut reading = cached.map_or_else(|| self.read(&path), |(.., reading)| reading);
            if !reading.paths.is_empty() {
                let folder = territory
                    .paths
                    .first()
                    .map_or("", |glob| glob.trim_end_matches("**"));
                territory.paths = reading
                    .paths
                    .iter()
                    .map(|glob| format!("{folder}{glob}"))
                    .collect();
            }
            waiting.extend(
                reading
                    .imports
                    .iter()
                    .map(|import| (import.clone(), territory.clone())),
            );
            if found.len() + 1 == MAX_FILES && !waiting.is_empty() {
                let problem = Diagnostic::new(format!(
                    "the rules of the files after this one do not hold: it is number {MAX_FILES}"
                ));
                reading.problems = vec![
                    problem
                        .in_file(&path)
                        .fix("join some of the instruction files"),
                ];
                waiting.clear();
            }
            found.push(FoundFile {
                path,
                territory,
                reading,
                stamp,
                is_fresh,
            });
        }
        if let Some(cache) = cache.filter(|_| found.iter().any(|file| file.is_fresh)) {
            self.keep(&key, cache, &mut found);
        }
        found
    }

    /// Those of every folder in the project. It looks at them all, so it is not for a tool call.
    pub fn all_files(&self, event: &Event) -> Vec<FoundFile> {
        let adapter = &self.cx.0.adapter;
        let mut folders = vec![files::real_path(&adapter.folder(event, self.cx.config()))];
        if self.territory.reach == Reach::Project {
            let is_own = |entry: &DirEntry| {
                let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
                let is_left_out = || {
                    is_hidden
                        || is_made_by_tools(entry.path())
                        || NAMES.output.has(entry.file_name())
                        || entry.path().join(".git").exists()
                };
                entry.file_type().is_dir() && (entry.depth() == 0 || !is_left_out())
            };
            let walk = WalkDir::new(&self.territory.root)
                .max_depth(MAX_DEPTH)
                .sort_by_file_name();
            let all = walk
                .into_iter()
                .filter_entry(is_own)
                .flatten()
                .take(MAX_SEARCHED)
                .map(DirEntry::into_path);
            folders.extend(all.filter(|folder| {
                adapter
                    .instruction_files_in(folder, event)
                    .iter()
                    .any(|file| file.exists())
            }));
        }
        self.files(
            event,
            &folders.iter().map(PathBuf::as_path).collect::<Vec<_>>(),
        )
    }

    fn candidates(&self, event: &Event, folders: &[&Path]) -> VecDeque<(PathBuf, Territory)> {
        let (adapter, root) = (&self.cx.0.adapter, &self.territory.root);
        let mut candidates = VecDeque::from([(root.join(RULES_FILE), self.territory.clone())]);
        candidates.push_back((root.join(MISNAMED_RULES_FILE), self.territory.clone()));
        let mut instructions = adapter.instruction_files(event, self.cx.config());
        let mut seen = HashSet::new();
        for folder in folders {
            let inside = folder
                .ancestors()
                .take_while(|inner| inner.starts_with(root) && inner != root);
            for inner in inside {
                if seen.insert(inner) {
                    instructions.extend(adapter.instruction_files_in(inner, event));
                }
            }
            let other = checkout_of(folder).filter(|other| other != root);
            if let Some(other) = other.filter(|other| main_checkout(other) != main_checkout(root)) {
                candidates
                    .push_back((other.join(RULES_FILE), Territory::new(other, Reach::Inside)));
            }
        }
        candidates.extend(
            instructions
                .into_iter()
                .map(|path| (path.clone(), self.territory_of(&path))),
        );
        candidates
    }

    /// A file in a subfolder holds there. One outside the project is the person's own, and holds wherever they work.
    fn territory_of(&self, file: &Path) -> Territory {
        let Ok(relative) = file.strip_prefix(&self.territory.root) else {
            return Territory {
                reach: Reach::Everywhere,
                ..self.territory.clone()
            };
        };
        let names = relative
            .parent()
            .into_iter()
            .flatten()
            .map(|name| name.to_string_lossy());
        let folder: String = names
            .take_while(|name| name != ".claude")
            .map(|name| format!("{name}/"))
            .collect();
        let paths = Vec::from_iter((!folder.is_empty()).then(|| format!("{folder}**")));
        Territory {
            paths,
            ..self.territory.clone()
        }
    }

    fn read(&self, path: &Path) -> Reading {
        match files::read_text(path, MAX_FILE_BYTES) {
            Ok(content) => self.reading_of(&content.unwrap_or_default(), path),
            Err(problem) => Reading {
                problems: vec![problem],
                ..Reading::default()
            },
        }
    }

    /// What the file would say with this content.
    pub fn reading_of(&self, content: &str, path: &Path) -> Reading {
        let [own, shared] = self
            .learned
            .get_or_init(|| self.scopes().map(|scope| self.store.get(scope)));
        let learned = if scope_of(path, &self.territory, &self.agent) == Scope::Installation {
            shared
        } else {
            own
        };
        let nothing = Learned::default();
        let mut reading = Reading::of(
            content,
            path,
            learned.as_ref().unwrap_or(&nothing),
            &*self.cx.0.adapter,
        );
        reading.problems.extend(learned.as_ref().err().cloned());
        reading
    }

    fn scopes(&self) -> [Scope<'_>; 2] {
        [Scope::Agent(&self.agent), Scope::Installation]
    }

    fn cache(&self, key: &str) -> Cache {
        let marks = self
            .scopes()
            .map(|scope| Stamp::of(self.store.path::<Learned>(scope)).mark());
        let basis = format!("{} {marks:?}", env!("CARGO_PKG_VERSION"));
        let cache = self
            .store
            .get::<Cache>(Scope::Agent(key))
            .ok()
            .filter(|cache| cache.basis == basis);
        cache.unwrap_or(Cache {
            basis,
            files: Vec::new(),
        })
    }

    /// A cache that cannot be written only costs time.
    fn keep(&self, key: &str, mut cache: Cache, found: &mut [FoundFile]) {
        let Ok(mut record) = self.store.lock::<Cache>(Scope::Agent(key)) else {
            return;
        };
        cache.files.truncate(MAX_FILES);
        let lent = found.iter_mut().map(|file| {
            (
                file.path.clone(),
                file.stamp.clone(),
                std::mem::take(&mut file.reading),
            )
        });
        cache.files.splice(0..0, lent);
        record.value = Some(cache);
        record
            .save()
            .unwrap_or_else(|problem| tracing::warn!("{problem}"));
        for (file, (.., reading)) in found
            .iter_mut()
            .zip(record.value.take().unwrap_or_default().files)
        {
            file.reading = reading;
        }
    }
}
